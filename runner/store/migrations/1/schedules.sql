CREATE TABLE schedules (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL, -- its creator, as whom it runs
    name TEXT NOT NULL,
    guest BIGINT NOT NULL,
    conversation TEXT NOT NULL,
    private BIGINT NOT NULL,
    kind TEXT NOT NULL, -- 'reminder' or 'job'
    text TEXT NOT NULL,
    outside TEXT NOT NULL, -- JSON: the sources of outside text in the prompt when it was made
    timing TEXT NOT NULL, -- as written: '0 9 * * 1', 'every 2h', '2027-03-01 09:00'
    timezone TEXT NOT NULL,
    configured BIGINT NOT NULL DEFAULT 0, -- it comes from sayso.toml
    since DOUBLE PRECISION NOT NULL, -- when it was made, or last resumed
    due DOUBLE PRECISION, -- NULL once there is no further run
    paused TEXT, -- why
    paused_by TEXT, -- the person, unless sayso paused it
    running TEXT, -- the task of the last run, until its outcome is counted
    failures BIGINT NOT NULL DEFAULT 0 -- in a row
);
CREATE INDEX schedules_by_person ON schedules (person);
