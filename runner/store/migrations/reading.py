"""AREA.sql is for both databases. AREA.sqlite.sql or AREA.postgres.sql follows those, on that one alone.

Write numbers as BIGINT and DOUBLE PRECISION: on Postgres, INTEGER and REAL have only 32 bits.
"""

from pathlib import Path
from typing import Literal


def scripts(database: Literal["sqlite", "postgres"] = "sqlite") -> list[str]:
    """One for each version, in order."""
    versions = sorted(Path(__file__).parent.glob("[0-9]*"), key=lambda folder: int(folder.name))
    return ["\n".join(file.read_text() for file in _files(folder, database)) for folder in versions]


def _files(folder: Path, database: str) -> list[Path]:
    shared = (file for file in folder.glob("*.sql") if "." not in file.stem)
    return [*sorted(shared), *sorted(folder.glob(f"*.{database}.sql"))]
