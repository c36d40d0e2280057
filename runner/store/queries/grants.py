"""Approvals given ahead."""

COVERING = (
    "SELECT id, given_by FROM grants WHERE conversation = $1 AND person = $2 AND tool = $3"
    " AND (task = $4 OR expires > $5) AND after_outside >= $6"
)
