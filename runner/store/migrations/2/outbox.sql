-- An open card that a platform refused goes back into its slot, where the decided card will replace it.
UPDATE outbox SET mode = 'update', taken = 0, slot = COALESCE(
    (SELECT MIN(id) FROM cards WHERE verdict IS NULL AND parts LIKE '%"card":"' || cards.id || '"%'),
    (SELECT 'admit:' || MIN(id) FROM admit_cards
        WHERE verdict IS NULL AND parts LIKE '%"id":"admit:' || admit_cards.id || '"%'),
    ''
) WHERE refusal IS NOT NULL AND parts LIKE '%"buttons":[{%' AND (parts LIKE '%"title":%' OR parts LIKE '%"stop:%');

-- The rest are cards that have been decided since, and pieces of a streamed reply.
DELETE FROM outbox WHERE refusal IS NOT NULL AND mode = 'update' AND slot = '';
