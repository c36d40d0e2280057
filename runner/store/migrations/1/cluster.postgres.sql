-- Every process has a row in procrastinate_workers. The rows below that name one go when it does.
CREATE TABLE gateway (process BIGINT NOT NULL REFERENCES procrastinate_workers ON DELETE CASCADE);

-- What a worker needs from a platform, which only the gateway can reach.
CREATE TABLE errands (
    id INTEGER PRIMARY KEY,
    process BIGINT NOT NULL REFERENCES procrastinate_workers ON DELETE CASCADE,
    gateway BIGINT NOT NULL REFERENCES procrastinate_workers ON DELETE CASCADE,
    request TEXT NOT NULL,
    outcome TEXT,
    answer BYTEA
);

-- NOTIFY is lost with a connection, so it only says that there is something to read here.
CREATE TABLE signals (
    id INTEGER PRIMARY KEY,
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    at TIMESTAMPTZ NOT NULL DEFAULT now()
);
CREATE INDEX signals_by_time ON signals (at);

-- Who wrote it, to tell a live process's calls and reservations from a dead one's.
ALTER TABLE events ADD COLUMN process BIGINT DEFAULT current_setting('sayso.process', true)::BIGINT;
ALTER TABLE charges ADD COLUMN process BIGINT DEFAULT current_setting('sayso.process', true)::BIGINT;

CREATE INDEX jobs_by_lock ON procrastinate_jobs (lock, status);
