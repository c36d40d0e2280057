-- Each admit card becomes an ordinary card with the same id, so that its posted buttons still work.
CREATE TEMP TABLE knocks AS
SELECT *, 'knock-' || id AS task, substr(person, 1, instr(person, ':')) || '~' || person AS conversation,
    substr(place, instr(place, ':') + 1) AS address, strftime('%s', 'now') + 30 * 86400.0 AS expires
FROM admit_cards WHERE id NOT IN (SELECT id FROM cards);

INSERT INTO events (conversation, seq, task, kind, facts, words)
SELECT conversation, 1, task, 'Asked', json_object(
    'task', task, 'at', created, 'role', 'knock', 'person', json_object('id', person, 'name', name),
    'message', '', 'private', json('true'), 'clock', '', 'place', json_object(
        'platform', substr(place, 1, instr(place, ':') - 1),
        'chat', substr(address, 1, instr(address || '/', '/') - 1),
        'thread', substr(address, instr(address || '/', '/') + 1))
), '{}' FROM knocks
UNION ALL SELECT conversation, 2, task, 'Opened', json_object(
    'task', task, 'at', created, 'card', id, 'kind', 'admission', 'expires', expires,
    'terms', json('{"approvers":["owners"]}'), 'copies', json((
        SELECT json_group_array(json_object(
            'platform', substr(value, 1, instr(value, ':') - 1), 'chat', substr(value, instr(value, ':') + 1)))
        FROM json_each('[' || replace(json_quote(copies), '\n', '","') || ']')))
), json_object('text', name) FROM knocks
UNION ALL SELECT conversation, 3, task, 'Decided', json_object(
    'task', task, 'at', created, 'card', id, 'choice', lower(substr(verdict, 1, 5)) -- admit or block
), '{}' FROM knocks WHERE verdict IS NOT NULL
UNION ALL SELECT conversation, 4, task, 'Ended', json_object('task', task, 'at', created, 'outcome', 'done'), '{}'
FROM knocks WHERE verdict IS NOT NULL;

INSERT INTO cards SELECT id, conversation, task, created, verdict FROM knocks;
INSERT INTO timers SELECT conversation, expires FROM knocks WHERE verdict IS NULL;
UPDATE shown SET slot = substr(slot, 7) WHERE slot IN (SELECT 'admit:' || id FROM knocks);
UPDATE outbox SET slot = substr(slot, 7) WHERE slot IN (SELECT 'admit:' || id FROM knocks);
DROP TABLE knocks;
DROP TABLE admit_cards;
