"""The limit on what one workspace holds. These methods block: call them in a thread."""

import os
import shutil
import time
from contextlib import suppress

from ...runner.contracts.tool import Context, ToolError

LEAST_BYTES = 4_096  # of any file or folder, so that empty ones count too
RECOUNT_SECONDS = 5
ADVICE = "Delete some files, or ask an owner to raise limits.workspace_mb."


class Quota:
    """Counts when it is made. A workspace that is over the limit by then may shrink, but not grow."""

    def __init__(self, ctx: Context) -> None:
        self._root, self._limit = ctx.workspace, ctx.workspace_mb * 2**20
        self.name = f"{ctx.workspace_mb:,} MB for this chat's files"
        self._count()
        self._most = max(self._limit, self._used)

    @property
    def room(self) -> int:
        return max(0, self._limit - self._used)

    def require(self, path: str, growth: int) -> None:
        if growth > self.room:
            raise ToolError(f"{path} was not saved: it would pass the limit of {self.name}. {ADVICE}")

    def passed(self) -> bool:
        """Cheap to ask often: it counts again only if the disk has lost that much, or after a while."""
        lost = self._free - shutil.disk_usage(self._root).free
        if self._used + lost > self._most or time.monotonic() - self._counted > RECOUNT_SECONDS:
            self._count()
        return self._used > self._most

    def notice(self) -> str:
        """A line for a command's output, if no room is left."""
        self._count()
        return f"[The limit of {self.name} is reached. {ADVICE}]\n" if self.room < LEAST_BYTES else ""

    def _count(self) -> None:
        self._free, self._used, folders = shutil.disk_usage(self._root).free, 0, [str(self._root)]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    with suppress(OSError):  # gone since it was listed
                        self._used += max(LEAST_BYTES, entry.stat(follow_symlinks=False).st_size)
                        folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []
        self._counted = time.monotonic()
