"""A list of values is passed as one JSON array, in $1."""

from ..interface import Either

ROWS = Either("json_each($1)", "json_array_elements_text($1::json)")  # their column is `value`


def among(start: str, end: str = "") -> Either:
    """The query whose `start` ends with a column that must be in the list."""
    return Either(
        sqlite=f"{start} IN (SELECT value FROM {ROWS.sqlite}) {end}",
        postgres=f"{start} = ANY(ARRAY(SELECT {ROWS.postgres})) {end}",
    )
