"""What a confined program may reach, whichever mechanism holds it to that."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os.path import exists, islink, realpath
from pathlib import Path, PurePath

SYSTEM = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")))


@dataclass(frozen=True)
class Reach:
    folder: Path  # where it starts
    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    private: Sequence[Path] = ()  # left out of those, though something listed inside one is shown
    network: bool = False
    alias: PurePath | None = None  # where `folder` appears instead, if the mechanism can move it
    scratch_mb: int | None = None

    def grants(self) -> dict[Path, bool]:
        """Real paths, outermost first, and whether each is writable. A link grants nothing of its target."""
        private = [Path(realpath(path)) for path in self.private]
        found: dict[Path, bool] = {}
        for paths, writable in ((self.readable, False), (self.writable, True)):
            for path in filter(exists, paths):
                found |= dict.fromkeys(_links(path.absolute()), False)
                found |= dict.fromkeys(without(path.resolve(), private), writable)
        return {
            path: writable
            for path, writable in sorted(found.items())
            if not any(outer in found and found[outer] >= writable for outer in path.parents)
        }

    def in_pieces(self) -> dict[Path, list[Path]]:
        """The listed folders that cannot be shown whole, outermost first, each with what it hides."""
        private = [Path(realpath(path)) for path in self.private]
        listed = sorted({Path(realpath(path)) for path in (*self.readable, *self.writable)})
        hidden = {folder: [path for path in private if folder in path.parents] for folder in listed}
        return {folder: paths for folder, paths in hidden.items() if paths and folder.is_dir()}


def without(path: Path, left_out: Collection[Path]) -> Iterator[Path]:
    """The largest pieces of a real path that hold none of `left_out`.

    Landlock can only allow. Bubblewrap could cover a file, but an editor that saves it anew lifts the cover.
    """
    if path in left_out:
        return
    if islink(path) or not any(other.is_relative_to(path) for other in left_out):
        yield path
        return
    with suppress(OSError):  # a folder that we cannot list
        for entry in path.iterdir():
            yield from without(entry, left_out)


def _links(path: Path) -> Iterator[Path]:
    """Those on the way to what the path names."""
    for step in filter(islink, (path, *path.parents)):
        link = step.parent.resolve() / step.name
        yield link
        yield from _links(link.parent / link.readlink())
