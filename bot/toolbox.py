"""Builds the runner with its tools: the built-in ones, the plugins' and the MCP servers'."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..runner.contracts.tool import Tool
from ..runner.memory.tools import memory_tools
from ..runner.runtime import stand_in  # goes with Runtime
from ..runner.schedules.tools import schedule_tools
from ..runner.service import Service, build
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
from . import plugins
from .settings import Toml


@asynccontextmanager
async def equipped(
    home: Path, toml: Toml, private: Sequence[Path] = (), **options: Any
) -> AsyncIterator[Service]:
    """`options` go to `build`. Programs that tools start see neither `private` nor the bot's own files."""
    premises = Premises(home, [*toml.other_files, *private])
    tools, hooks = plugins.load(toml.plugins, toml)
    rt = stand_in(home)  # goes with Runtime
    async with browser_tools(toml.browser, toml.web) as browser:
        built_in = [
            *_local(file_tools()),
            *_local(
                shell_tools(toml.shell, premises.private), unless=toml.shell.network or not toml.shell.sandbox
            ),
            *_local(python_tools(toml.python)),
            *web_tools(toml.web),
            *browser,
            *_local(skill_tools(toml.skills)),
            *coding_tools(toml.coding, premises),
            *_local(ask_tools()),
            *_local(delegate_tools(toml.squad)),
            *_local(memory_tools(rt, toml.memory)),
            *_local(schedule_tools(rt)),
            *_local(finder_tools(tools)),
        ]
        # A plugin's tool takes the place of a built-in one, so that a new built-in breaks no plugin.
        tools |= {tool.name: tool for tool in built_in if tool.name not in tools}
        hooks = replace(
            hooks,
            recall=rt.hooks.recall,
            read_attachment=attachment_reader(toml.attachments),
            lists_site=toml.web.on_domain_list,
        )
        async with (
            build(home, toml, tools, hooks, check=toml.check, **options) as runner,
            mcp_tools(toml.mcp, tools, premises),
        ):
            vars(rt).update(vars(runner.rt))  # goes with Runtime
            runner.check_rules()
            yield runner


def _local(tools: Iterable[Tool], unless: bool = False) -> list[Tool]:
    """Tools whose arguments never leave this machine."""
    return [tool if unless else replace(tool, service=None) for tool in tools]
