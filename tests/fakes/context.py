"""A tool's surroundings without a runner: `await call(tool, make_context(tmp_path), path="a.txt")`."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from sayso.runner.contracts.channel import Person, Post
from sayso.runner.contracts.tool import Context


@dataclass
class FakeHost:
    hidden_folder: Path
    # What the tool is told:
    outside: list[str] = field(default_factory=list)
    returned: dict[str, list[str]] = field(default_factory=dict)
    approve: object = True  # or an async function of (action, text)
    workspace_mb: int = 2_000
    # What the tool did:
    progressed: list[str] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)
    confirmations: list[tuple[str, str]] = field(default_factory=list)

    def results(self, tool):
        return self.returned.get(tool, [])

    def progress(self, text):
        self.progressed.append(text)

    def spending(self, what, usd):
        return nullcontext()

    async def post(self, post):
        self.posts.append(post)

    async def confirm(self, action, text):
        self.confirmations.append((action, text))
        return await self.approve(action, text) if callable(self.approve) else self.approve


def make_context(folder, *, outside=(), results=None, approve=True, **fields):
    """A context whose workspace is under `folder`, and whose `_host` is a `FakeHost`."""
    workspace = Path(folder) / "workspace"
    workspace.mkdir(parents=True, exist_ok=True)
    defaults = {
        "call_id": "call-1",
        "task_id": "task-1",
        "person": Person("telegram:1001", "Tester"),
        "conversation": "telegram:1001",
        "private": True,
        "workspace": workspace,
        "settings": {},
        "state": {},
        "_host": FakeHost(Path(folder) / "hidden_folder", list(outside), results or {}, approve),
    }
    return Context(**defaults | fields)


async def call(tool, context, /, **args):
    """Validate and run, as the guard does."""
    return await tool.run(tool.check(args), context)
