CREATE TABLE events (
    conversation TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task TEXT NOT NULL,
    kind TEXT NOT NULL,
    facts TEXT NOT NULL,
    words TEXT NOT NULL,
    shelved BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (conversation, seq)
);
CREATE INDEX events_in_window ON events (conversation, shelved, seq);
CREATE INDEX events_by_task ON events (task, seq);

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    room TEXT NOT NULL,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    private BIGINT NOT NULL,
    status TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    parent TEXT,
    accepted BIGINT, -- a thumb up or down
    erased BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX tasks_by_parent ON tasks (parent) WHERE parent IS NOT NULL;
CREATE INDEX tasks_by_status ON tasks (status, room);
CREATE INDEX tasks_by_person ON tasks (person, created);
CREATE INDEX tasks_by_time ON tasks (created);
CREATE INDEX tasks_with_words ON tasks (created) WHERE erased = 0;

CREATE TABLE cards (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    task TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    verdict TEXT
);
CREATE INDEX cards_open ON cards (created) WHERE verdict IS NULL;

CREATE TABLE results (
    handle TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    task TEXT NOT NULL,
    outside TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX results_by_task ON results (task);

CREATE TABLE grants (
    id TEXT PRIMARY KEY,
    tool TEXT NOT NULL,
    person TEXT NOT NULL,
    conversation TEXT NOT NULL,
    task TEXT,
    expires DOUBLE PRECISION,
    given_by TEXT NOT NULL,
    after_outside BIGINT NOT NULL -- it was given with outside text in the prompt, so it holds despite that
);
CREATE INDEX grants_by_conversation ON grants (conversation);

CREATE TABLE charges (
    id INTEGER PRIMARY KEY,
    task TEXT NOT NULL,
    person TEXT NOT NULL,
    day TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    purpose TEXT NOT NULL,
    model TEXT NOT NULL,
    tool TEXT NOT NULL,
    status TEXT NOT NULL,
    input BIGINT NOT NULL,
    output BIGINT NOT NULL,
    cached BIGINT NOT NULL DEFAULT 0,
    cache_write BIGINT NOT NULL DEFAULT 0,
    usd DOUBLE PRECISION NOT NULL
);
CREATE INDEX charges_by_task ON charges (task);
CREATE INDEX charges_by_day ON charges (day);
CREATE INDEX charges_reserved ON charges (day) WHERE status = 'reserved';

CREATE TABLE spending (
    day TEXT NOT NULL,
    person TEXT NOT NULL,
    usd DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (day, person)
);

CREATE TABLE shown (
    slot TEXT NOT NULL,
    place TEXT NOT NULL,
    message TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (slot, place)
);

CREATE TABLE overheard (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    admitted BIGINT NOT NULL,
    text TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL
);
CREATE INDEX overheard_by_conversation ON overheard (conversation, id);

-- By conversation, or by a job's key such as schedule:ID.
CREATE TABLE timers (key TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
CREATE INDEX timers_by_time ON timers (at);

CREATE TABLE seen (key TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL);
CREATE INDEX seen_by_time ON seen (at);

CREATE TABLE notes (
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (topic, key)
);

-- Which task each of our answers belongs to, for replies and reactions to it.
CREATE TABLE answers (
    room TEXT NOT NULL,
    message TEXT NOT NULL,
    task TEXT NOT NULL,
    PRIMARY KEY (room, message)
);
