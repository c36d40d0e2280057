"""API tokens, idempotency keys, and the web chat's messages."""

TOKENS = "SELECT id, created, person, label FROM api_tokens ORDER BY created"
TOKEN_HOLDER = "SELECT person FROM api_tokens WHERE digest = $1"
REVOKE_TOKEN = "DELETE FROM api_tokens WHERE id = $1 RETURNING person"
EARLIER_REQUEST = "SELECT digest, task FROM api_requests WHERE key = $1"
REQUESTER = "SELECT person FROM tasks WHERE id = $1 AND EXISTS (SELECT 1 FROM events WHERE task = $1)"
KEEP_POST = """
    INSERT INTO web_posts (message, conversation, person, at, task, card, post, file)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
    ON CONFLICT (message) DO UPDATE SET task = excluded.task, post = excluded.post
"""
REMOVE_POST = "DELETE FROM web_posts WHERE message = $1"
LATEST_POSTS = "SELECT message, post FROM web_posts WHERE conversation = $1 ORDER BY id DESC LIMIT $2"
FILE = "SELECT file FROM web_posts WHERE message = $1 AND person = COALESCE($2, person) AND file IS NOT NULL"
