"""The processes that the chaos command kills. Run as a script, this is the parent that forks them."""

import asyncio
import gc
import importlib
import os
import signal
import sys
from contextlib import suppress

# These take seconds, so the parent imports them once. It opens no file, socket or thread of sayso's.
IMPORTS = (
    "sayso.bot.run",
    *(f"sayso.adapters.{name}.channel" for name in ("slack", "discord", "telegram")),
    *("sayso.runner.models.providers", "pydantic_ai.models.openai", "openai.resources.chat"),
    "genai_prices.data",
)
INHERITED = ("PATH", "HOME", "TMPDIR", "PYTHONPATH")


class Forked:
    """One `sayso` command, which can be started again and again."""

    def __init__(self, folder, env, *words):
        self._folder, self._env, self._words = folder, env, words
        self.pid = None
        self.exits = []  # each time that it ended by itself

    async def __aenter__(self):
        env = {name: os.environ[name] for name in INHERITED if name in os.environ} | self._env
        pipe = asyncio.subprocess.PIPE
        with (self._folder / "log.txt").open("a") as log:
            self._parent = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", __file__, *self._words),
                cwd=self._folder,
                env=env,
                stdin=pipe,
                stdout=pipe,
                stderr=log,
            )
        await self.start()
        return self

    async def __aexit__(self, *error):
        await self.kill()
        self._parent.stdin.close()
        await self._parent.wait()

    async def start(self):
        self._parent.stdin.write(b"start\n")
        self.pid = await self._hear()

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.kill(self.pid, number)

    async def kill(self):
        if self.pid:
            self.signal(signal.SIGKILL)
            self.pid = None
            self._parent.stdin.write(b"reap\n")
            if (code := await self._hear()) != -signal.SIGKILL:
                self.exits.append(f"sayso {' '.join(self._words)} exited with {code}")

    async def _hear(self):
        if not (line := await self._parent.stdout.readline()):
            raise RuntimeError(f"The forking parent is gone. See {self._folder / 'log.txt'}")
        return int(line)


class OneProcess(Forked):
    """A deployment: an async context manager with `strike` and `exits`. This one is `sayso run` on SQLite."""

    def __init__(self, folder, env):
        super().__init__(folder, env, "run")

    async def strike(self, note_kill):
        await self.kill()
        await note_kill()
        await self.start()


def fork_on_request():
    for module in IMPORTS:
        importlib.import_module(module)
    from sayso.bot.cli import main

    gc.freeze()
    while sys.stdin.readline():
        if not (pid := os.fork()):
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(2, 1)
            main()
        print(pid, flush=True)
        # The child is reaped only on request, so until then its id can belong to no other process.
        if not sys.stdin.readline():
            os.kill(pid, signal.SIGKILL)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    fork_on_request()
