"""Finding rows that cannot be read, and setting them aside."""

from .. import Either

# A track is the events of one task, or with an empty task those of the conversation itself.
TRACKS = "SELECT DISTINCT conversation, task FROM events"
NEWEST_TRACKS = (
    f"SELECT track.* FROM ({TRACKS}) AS track LEFT JOIN tasks ON id = task ORDER BY created DESC NULLS FIRST"
)
_OF_TRACK = "WHERE conversation = $1 AND task = $2 ORDER BY seq"
OWN_EVENTS = f"SELECT * FROM events {_OF_TRACK}"
TASK_EVENTS = Either(
    sqlite=f"SELECT * FROM events INDEXED BY events_by_task {_OF_TRACK}", postgres=OWN_EVENTS
)
DELETE_EVENT = "DELETE FROM events WHERE conversation = $1 AND seq = $2"
IS_PARTLY_COMPACTED = "SELECT COUNT(DISTINCT shelved) > 1 FROM events WHERE task = $1"
SET_COMPACTED = "UPDATE events SET shelved = $3 WHERE conversation = $1 AND task = $2"

TASK_IN = "SELECT * FROM tasks WHERE conversation = $1 AND id = $2"
OLDEST_WORDS = "SELECT MIN(created) FROM tasks WHERE conversation = $1 AND erased = 0"
RESERVED_CHARGES = "SELECT id FROM charges WHERE task = $1 AND status = 'reserved'"
CARDS_OF = "SELECT id, created, verdict FROM cards WHERE task = $1 ORDER BY created"
TASK_OF_CARD = "SELECT task FROM cards WHERE id = $1"
PLACES_SHOWN = "SELECT place FROM shown WHERE slot = $1"

OUTBOX_IDS = "SELECT id FROM outbox"
OUTBOX_ROW = "SELECT * FROM outbox WHERE id = $1"
DELETE_OUTBOX_ROW = "DELETE FROM outbox WHERE id = $1"
SLOT_IS_QUEUED = "SELECT 1 FROM outbox WHERE place = $1 AND slot = $2"
SCHEDULES = "SELECT * FROM schedules"

SET_ASIDE = "SELECT id, at, what, conversation, task, why FROM set_aside ORDER BY id DESC"
EMPTY_OLDER = "UPDATE set_aside SET stored = '' WHERE stored != '' AND written <= $1 RETURNING 1"
CLEAR = "DELETE FROM set_aside RETURNING 1"
