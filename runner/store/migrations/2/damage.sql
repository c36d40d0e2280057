-- Rows that could not be read, moved here from the journal, the outbox or the schedules.
CREATE TABLE set_aside (
    id INTEGER PRIMARY KEY,
    at DOUBLE PRECISION NOT NULL,
    what TEXT NOT NULL, -- 'step', 'summary', 'message' or 'schedule'
    conversation TEXT NOT NULL,
    task TEXT NOT NULL,
    why TEXT NOT NULL,
    written DOUBLE PRECISION NOT NULL, -- no word in it is older, which retention goes by
    stored TEXT NOT NULL -- the whole row as JSON, or empty once it is erased
);
