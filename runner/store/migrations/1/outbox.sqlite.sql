CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    place TEXT NOT NULL,
    slot TEXT NOT NULL,
    mode TEXT NOT NULL,
    key TEXT NOT NULL,
    parts TEXT NOT NULL,
    created REAL NOT NULL,
    taken INTEGER NOT NULL DEFAULT 0,
    sent INTEGER NOT NULL DEFAULT 0,
    sending_since REAL,
    doubts INTEGER NOT NULL DEFAULT 0,
    refusal TEXT
);
CREATE INDEX outbox_by_place ON outbox (place, id);
