-- What the journal does not hold: owners' commands, and looks into private conversations.
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at DOUBLE PRECISION NOT NULL,
    person TEXT NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL
);

CREATE TABLE api_tokens (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    person TEXT NOT NULL,
    label TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL
);

-- Idempotency keys, and a digest of what was first sent with each.
CREATE TABLE api_requests (key TEXT PRIMARY KEY, digest TEXT NOT NULL, task TEXT NOT NULL, at DOUBLE PRECISION NOT NULL);

-- Web conversations have no platform to keep their messages.
CREATE TABLE web_posts (
    id INTEGER PRIMARY KEY,
    message TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    person TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    task TEXT NOT NULL, -- as in the post, for erasure; so is the next
    card TEXT NOT NULL,
    post TEXT NOT NULL,
    file TEXT
);
CREATE INDEX web_posts_by_conversation ON web_posts (conversation, id);
CREATE INDEX web_posts_by_task ON web_posts (task);
