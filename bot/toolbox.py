"""Gives the runner its tools: the built-in ones, the plugins' and the MCP servers'."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from ..runner.memory.tools import memory_tools
from ..runner.runtime import Runtime
from ..runner.schedules.tools import schedule_tools
from ..tools.ask import ask_tools
from ..tools.browser import browser_tools
from ..tools.coding import coding_tools
from ..tools.delegate import delegate_tools
from ..tools.files import file_tools
from ..tools.files.attachments import attachment_reader
from ..tools.finder import finder_tools
from ..tools.mcp import mcp_tools
from ..tools.python import python_tools
from ..tools.sandbox import Premises
from ..tools.shell import shell_tools
from ..tools.skills import skill_tools
from ..tools.web import web_tools
from . import completion, plugins
from .settings import Toml


@asynccontextmanager
async def equipped(rt: Runtime, toml: Toml, private: Sequence[Path] = ()) -> AsyncIterator[None]:
    """`private` is hidden from the programs that tools start, as the bot's own files are."""
    premises = Premises(rt.home, [*toml.other_files, *private])
    async with browser_tools(toml.browser, toml.web) as browser:
        built_in = [
            *file_tools(),
            *shell_tools(toml.shell, premises.private),
            *python_tools(toml.python),
            *web_tools(toml.web),
            *browser,
            *skill_tools(toml.skills),
            *coding_tools(toml.coding, premises),
            *ask_tools(),
            *delegate_tools(toml.squad),
            *memory_tools(rt, toml.memory),
            *schedule_tools(rt),
            *finder_tools(rt.tools),
        ]
        plugins.install(rt, toml.plugins)
        # A plugin's tool takes the place of a built-in one, so that a new built-in breaks no plugin.
        rt.tools.update({tool.name: tool for tool in built_in if tool.name not in rt.tools})
        rt.hooks.read_attachment = attachment_reader(toml.attachments)
        completion.install(rt, toml.check)
        async with mcp_tools(toml.mcp, rt.tools, premises):
            yield
