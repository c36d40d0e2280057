import tomllib
from pathlib import Path

import sayso

ROOT = Path(__file__).parents[1]


def test_every_subpackage_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    rooms = ("adapters", "bot", "runner", "tools")
    folders = {file.parent for room in rooms for file in (ROOT / room).rglob("*.py")}
    assert set(listed) == {
        "sayso",
        *(".".join(["sayso", *folder.relative_to(ROOT).parts]) for folder in folders),
    }


def test_every_export_can_be_imported():
    assert [getattr(sayso, name).__name__ for name in sayso.__all__] == sayso.__all__
