"""Following removed words into their copies, and cutting them out."""

from .. import Either
from .journal import IS_OPEN
from .lists import among

TASKS = among("SELECT * FROM tasks WHERE id")
CHILDREN = among("SELECT id FROM tasks WHERE parent")
TASKS_SHOWN = among("SELECT task FROM sources WHERE source")
SOURCES_OF = "SELECT source FROM sources WHERE task = $1"
OPEN_TASKS = f"SELECT id FROM tasks WHERE {IS_OPEN}"
TASKS_SINCE = "SELECT id FROM tasks WHERE created >= $1"
TASK_SPANS = (
    "SELECT task, status, MIN(seq), MAX(seq), MAX(CASE WHEN kind = 'Prompted' THEN seq END)"
    " FROM events JOIN tasks ON id = task WHERE events.conversation = $1 GROUP BY task, status"
)
_AFRESH = "WHERE conversation = $1 AND task = '' AND facts LIKE '%\"afresh\":true%' ORDER BY seq"
FRESH_STARTS = Either(
    sqlite=f"SELECT seq FROM events INDEXED BY events_in_window {_AFRESH}",
    postgres=f"SELECT seq FROM events {_AFRESH}",
)

SUMMARIES = "SELECT * FROM events WHERE conversation = $1 AND kind = 'Shelved' ORDER BY seq"
WINDOW_SUMMARIES = (
    "SELECT * FROM events WHERE conversation = $1 AND shelved = 0 AND kind = 'Shelved' ORDER BY seq"
)
COMPACT_EVENT = "UPDATE events SET shelved = 1 WHERE conversation = $1 AND seq = $2"
REWRITE_EVENT = "UPDATE events SET facts = $3, words = $4 WHERE conversation = $1 AND seq = $2"
RESULTS_OF = "SELECT handle, text, outside FROM results WHERE task = $1"
REWRITE_RESULT = "UPDATE results SET text = $2, outside = $3 WHERE handle = $1"
REFUSED_POSTS = "SELECT id, place, parts FROM outbox WHERE refusal IS NOT NULL"
REWRITE_POSTS = "UPDATE outbox SET parts = $2 WHERE id = $1"
DAMAGED_ROWS = "SELECT id, conversation, stored FROM set_aside WHERE stored != ''"
EMPTY_DAMAGED_ROW = "UPDATE set_aside SET stored = '' WHERE id = $1"

# For tasks of format 1, which kept no sources
WITH_UNKNOWN_SOURCES = "SELECT task FROM sources WHERE source = 'unknown'"
MARK_SOURCES_KNOWN = "DELETE FROM sources WHERE source = 'unknown' AND task = $1"
TASK_OF_ANSWER = "SELECT task FROM answers WHERE room = $1 AND message = $2"
ASKED_BETWEEN = (
    "SELECT id, room, private FROM tasks WHERE created >= $1 AND created < $2"
    " AND (name = $3 OR person = $3 OR erased = 1)"
)
