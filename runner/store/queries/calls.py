"""What a running tool needs."""

STORED_RESULT = "SELECT text, outside, task FROM results WHERE handle = $1 AND conversation = $2"
UNDECIDED_CARD = "SELECT 1 FROM cards WHERE id = $1 AND verdict IS NULL"
