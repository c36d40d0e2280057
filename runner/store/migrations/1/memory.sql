CREATE TABLE facts (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL, -- 'person slack:U1', 'room slack:C1' or 'everyone'
    person TEXT NOT NULL, -- who said it
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    outside TEXT NOT NULL, -- JSON: the sources of outside text in the prompt when it was saved
    created DOUBLE PRECISION NOT NULL,
    expires DOUBLE PRECISION,
    task TEXT NOT NULL,
    call_id TEXT UNIQUE,
    terms TEXT NOT NULL, -- derived from the text, for search; as are the next two
    embedded_by TEXT,
    embedding TEXT
);
CREATE INDEX facts_by_scope ON facts (scope, number);
CREATE INDEX facts_by_person ON facts (person);
CREATE INDEX facts_by_expiry ON facts (expires) WHERE expires IS NOT NULL;

-- Search terms of finished tasks. The text that recall shows is read from their events.
CREATE TABLE passages (
    number INTEGER PRIMARY KEY,
    task TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    terms TEXT NOT NULL
);

-- Accounts in one circle share their personal memory.
CREATE TABLE links (account TEXT PRIMARY KEY, circle TEXT NOT NULL);
CREATE INDEX links_by_circle ON links (circle);

CREATE TABLE link_codes (digest TEXT PRIMARY KEY, account TEXT NOT NULL, expires DOUBLE PRECISION NOT NULL);
