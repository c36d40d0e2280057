-- What a task was shown from beyond its own window: 'task ID', 'fact ID' or 'schedule ID'.
CREATE TABLE sources (source TEXT NOT NULL, task TEXT NOT NULL, PRIMARY KEY (source, task));
CREATE INDEX sources_by_task ON sources (task);

-- Format 1 kept none. The first removal works them out for the tasks that are marked here.
INSERT INTO sources SELECT DISTINCT 'unknown', task FROM events
WHERE (kind = 'Noted' AND (facts LIKE '%"recalled"%' OR words LIKE '%[This thread follows%'))
    OR (kind = 'Finished' AND (
        facts LIKE '%"recall"%' OR facts LIKE '%"remember"%'
        OR facts LIKE '%"read_result"%' OR facts LIKE '%"list_schedules"%'
    ));
