"""What a running tool needs."""

STORED_RESULT = "SELECT text, outside, task FROM results WHERE handle = $1 AND conversation = $2"
