"""Turns what one MCP server lists into our tools, and keeps them in the toolbox."""

import hashlib
import json
import logging
import re
from collections import Counter
from collections.abc import Mapping, MutableMapping
from typing import Self

from jsonschema import SchemaError
from mcp import types

from ...runner.contracts.tool import Args, Context, Result, Risk, Tool, ToolError
from ..sandbox import Premises
from .arguments import checker
from .connection import ServerClient
from .results import result_of
from .settings import McpServer

log = logging.getLogger(__name__)

PROMPT_BYTES = 2_000  # for all servers, in equal shares
DESCRIPTION_CHARACTERS = 2_000
NAME_CHARACTERS = 64


class Shelf:
    """One server's part of the toolbox. Its tools stay while it is down, so that calls get a clear error."""

    def __init__(
        self,
        name: str,
        servers: Mapping[str, McpServer],
        toolbox: MutableMapping[str, Tool],
        premises: Premises,
    ) -> None:
        self._name, self._server, self._toolbox = name, servers[name], toolbox
        self._share = PROMPT_BYTES // len(servers)
        self._prefix = _prefix(name)
        # Servers "a" and "a_b" could both make "a_b_c". Which one gets it must not depend on who is first.
        others = (_prefix(other) for other in servers if other != name)
        self._rivals = tuple(prefix for prefix in others if prefix.startswith(self._prefix))
        self._listing: dict[str, types.Tool] = {}
        self._ours: list[Tool] = []
        self.connection = ServerClient(name, self._server, premises, self._stock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stock([])

    def _stock(self, tools: list[types.Tool]) -> None:
        listing = {listed.name: listed for listed in tools}
        if listing == self._listing:
            return
        self._listing = listing
        while self._ours:
            old = self._ours.pop()
            if self._toolbox.get(old.name) is old:
                del self._toolbox[old.name]

        size = sum(len(json.dumps([each.name, each.description, each.input_schema])) for each in tools)
        deferred = size > self._share if self._server.deferred is None else self._server.deferred
        spellings = Counter(map(_safe, listing))
        for original, listed in sorted(listing.items()):
            name = self._prefix + _safe(original)
            ambiguous = name.startswith(self._rivals) or (
                spellings[_safe(original)] > 1 and _safe(original) != original
            )
            if ambiguous or len(name) > NAME_CHARACTERS or name in self._toolbox:
                digest = hashlib.sha256(json.dumps([self._name, original]).encode()).hexdigest()[:8]
                name = f"{name[: NAME_CHARACTERS - 9]}_{digest}"
            if name in self._toolbox:
                log.warning("MCP tool %s is left out: its name is taken", name)
                continue
            try:
                self._toolbox[name] = self._tool(name, listed, deferred)
                self._ours.append(self._toolbox[name])
            except (SchemaError, TypeError, ValueError, RecursionError):
                log.warning("MCP tool %s is left out: its schema is invalid", name)

    def _tool(self, name: str, listed: types.Tool, deferred: bool) -> Tool:
        risk = self._risk(listed)

        async def run(args: Args, context: Context) -> Result:
            client = await self.connection.ready()
            now = self._listing.get(listed.name)
            if now is None or self._risk(now) != risk:
                raise ToolError(f"The server has changed or withdrawn {name}. Nothing was sent.")
            return result_of(await self.connection.call(client, listed.name, args))

        hints = listed.annotations or types.ToolAnnotations()
        return Tool(
            name,
            (listed.description or listed.title or hints.title or "")[:DESCRIPTION_CHARACTERS],
            {"properties": {}} | listed.input_schema,
            checker(listed.input_schema),
            run,
            risk=risk,
            untrusted=not self._server.trust_text,
            timeout=self._server.seconds,
            service=f"MCP server {self._name}",
            deferred=deferred,
        )

    def _risk(self, listed: types.Tool) -> Risk:
        """Any server may raise a tool's risk; only a trusted one may lower it.

        MCP takes an unstated `destructiveHint` for true. Here that would put most tools beyond every rule.
        """
        hints = listed.annotations or types.ToolAnnotations()
        if hints.read_only_hint:
            return "read" if self._server.trust_annotations else "write"
        return "critical" if hints.destructive_hint else "write"


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def _prefix(server: str) -> str:
    """Some providers want a tool's name to start with a letter."""
    return f"{_safe(server)}_" if _safe(server)[:1].isalpha() else f"mcp_{_safe(server)}_"
