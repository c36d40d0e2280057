"""Tools that record what really ran."""

import asyncio

from sayso import Context, ToolError, tool


class Shop:
    def __init__(self):
        self.ran, self.call_ids = [], []
        self.release = asyncio.Event()  # a call with `wait` hangs until this is set

        async def act(name, value, wait, ctx):
            self.ran.append((name, value))
            self.call_ids.append(ctx.call_id)
            if wait:
                await self.release.wait()
            return f"{name} {value}"

        @tool(risk="read")
        async def look(ctx: Context, item: str = "", wait: bool = False) -> str:
            """Look."""
            return await act("look", item, wait, ctx)

        @tool
        async def ship(ctx: Context, item: str = "", wait: bool = False) -> str:
            """Ship."""
            return await act("ship", item, wait, ctx)

        @tool(idempotent=True)
        async def label(ctx: Context, item: str = "", wait: bool = False) -> str:
            """Label."""
            return await act("label", item, wait, ctx)

        @tool(risk="critical")
        async def refund(ctx: Context, cents: int, wait: bool = False) -> str:
            """Refund."""
            return await act("refund", cents, wait, ctx)

        @tool(risk="read", untrusted=True)
        async def review(text: str = "Lovely.") -> str:
            """A customer's review."""
            return text

        @tool(risk="read")
        async def broken(item: str = "") -> str:
            """Fails."""
            raise ToolError("out of order")

        self.tools = [look, ship, label, refund, review, broken]
