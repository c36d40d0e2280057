-- Each admit card becomes an ordinary card with the same id, so that its posted buttons still work.
CREATE TEMP TABLE knocks AS
SELECT *, 'knock-' || id AS task, split_part(person, ':', 1) || ':~' || person AS conversation,
    regexp_match(place, '^([^:]*):([^/]*)/{0,1}(.*)') AS address, extract(epoch FROM now()) + 30 * 86400 AS expires
FROM admit_cards WHERE id NOT IN (SELECT id FROM cards);

INSERT INTO events (conversation, seq, task, kind, facts, words)
SELECT conversation, 1, task, 'Asked', json_build_object(
    'task', task, 'at', created, 'role', 'knock', 'person', json_build_object('id', person, 'name', name),
    'message', '', 'private', true, 'clock', '',
    'place', json_build_object('platform', address[1], 'chat', address[2], 'thread', address[3])
)::text, '{}' FROM knocks
UNION ALL SELECT conversation, 2, task, 'Opened', json_build_object(
    'task', task, 'at', created, 'card', id, 'kind', 'admission', 'expires', expires,
    'terms', '{"approvers":["owners"]}'::json, 'copies', (
        SELECT json_agg(json_build_object('platform', split_part(dm, ':', 1), 'chat', split_part(dm, ':', 2)))
        FROM unnest(string_to_array(copies, chr(10))) AS dm)
)::text, json_build_object('text', name)::text FROM knocks
UNION ALL SELECT conversation, 3, task, 'Decided', json_build_object(
    'task', task, 'at', created, 'card', id, 'choice', lower(substr(verdict, 1, 5)) -- admit or block
)::text, '{}' FROM knocks WHERE verdict IS NOT NULL
UNION ALL SELECT conversation, 4, task, 'Ended', json_build_object('task', task, 'at', created, 'outcome', 'done')::text, '{}'
FROM knocks WHERE verdict IS NOT NULL;

INSERT INTO cards SELECT id, conversation, task, created, verdict FROM knocks;
INSERT INTO timers SELECT conversation, expires FROM knocks WHERE verdict IS NULL;
UPDATE shown SET slot = substr(slot, 7) WHERE slot IN (SELECT 'admit:' || id FROM knocks);
UPDATE outbox SET slot = substr(slot, 7) WHERE slot IN (SELECT 'admit:' || id FROM knocks);
DROP TABLE knocks;
DROP TABLE admit_cards;
