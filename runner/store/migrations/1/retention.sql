ALTER TABLE tasks ADD COLUMN erased INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_with_words ON tasks (created) WHERE erased = 0;
CREATE INDEX seen_by_time ON seen (at);
