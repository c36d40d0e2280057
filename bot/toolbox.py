"""Builds the runner with its tools: the built-in ones, the plugins' and the MCP servers'."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..runner.service import Service, build
from ..tools.ask import ask_tools
from ..tools.browser.tools import browser_tools
from ..tools.coding.tools import coding_tools
from ..tools.delegate import delegate_tools
from ..tools.files.attachments import attachment_reader
from ..tools.files.tools import file_tools
from ..tools.finder import finder_tools
from ..tools.mcp.tools import mcp_tools
from ..tools.memory import memory_tools
from ..tools.python import python_tools
from ..tools.sandbox import Premises
from ..tools.schedules import schedule_tools
from ..tools.shell.tools import shell_tools
from ..tools.skills import skill_tools
from ..tools.web.tools import web_tools
from . import plugins
from .settings import Toml


@asynccontextmanager
async def equipped(
    home: Path, toml: Toml, private: Sequence[Path] = (), **options: Any
) -> AsyncIterator[Service]:
    """`options` go to `build`. Programs that tools start see neither `private` nor the bot's own files."""
    premises = Premises(home, [*toml.other_files, *private])
    tools, hooks = plugins.load(toml.plugins, toml)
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
            *(memory_tools() if toml.memory.enabled else ()),
            *schedule_tools(),
            *finder_tools(tools),
        ]
        # A plugin's tool takes the place of a built-in one, so that a new built-in breaks no plugin.
        tools |= {tool.name: tool for tool in built_in if tool.name not in tools}
        reader = attachment_reader(toml.attachments)
        hooks = replace(hooks, read_attachment=reader, lists_site=toml.web.on_domain_list)
        async with (
            build(home, toml, tools, hooks, check=toml.check, memory=toml.memory, **options) as runner,
            mcp_tools(toml.mcp, tools, premises),
        ):
            runner.check_rules()
            yield runner
