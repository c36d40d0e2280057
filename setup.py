"""Picks what a wheel or an sdist holds, since a working clone also has its owner's settings and plugins."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

ROOMS = ("adapters", "bot", "runner", "tools")
AT_THE_TOP = ("__init__.py", "__main__.py", "py.typed")
FOR_BUILDING = ("LICENSE", "README.md", "pyproject.toml", "setup.py")


def product() -> list[str]:
    """What git tracks of the package. An sdist has no git, and nothing else."""
    paths = []
    if Path(".git").exists():
        listing = ["git", "-c", "safe.directory=*", "ls-files", "-z", *ROOMS]
        paths = [
            Path(name) for name in subprocess.check_output(listing, encoding="utf-8").split("\0") if name
        ]
    paths = paths or [path for room in ROOMS for path in Path(room).rglob("*")]
    return [*AT_THE_TOP, *sorted(path.as_posix() for path in paths if belongs(path))]


def belongs(path: Path) -> bool:
    hidden = any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    return path.is_file() and not hidden and path.name != "sayso.toml"


class BuildProduct(build_py):
    def run(self) -> None:
        for name in [] if self.editable_mode else product():
            target = Path(self.build_lib, "sayso", name)
            target.parent.mkdir(parents=True, exist_ok=True)
            self.copy_file(name, str(target))


class PackProduct(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, [*FOR_BUILDING, *product()])


with TemporaryDirectory() as fresh:  # whatever an earlier build left in build/ would be packed again
    setup(cmdclass={"build_py": BuildProduct, "sdist": PackProduct}, options={"build": {"build_base": fresh}})
