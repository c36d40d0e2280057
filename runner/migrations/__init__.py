"""The stored format. Each numbered folder is one version: add a folder, and never change a released one."""

from pathlib import Path


def scripts() -> list[str]:
    """One for each version, in order."""
    versions = sorted(Path(__file__).parent.glob("[0-9]*"), key=lambda folder: int(folder.name))
    return ["\n".join(file.read_text() for file in sorted(folder.glob("*.sql"))) for folder in versions]
