"""`schedule`, and the deferred tools that list and cancel."""

from .. import memory, schedules
from ..contracts.channel import Place
from ..contracts.tool import Context, Result, Tool, ToolError, tool
from ..journal import sources
from ..memory import scopes
from ..runtime import Runtime
from ..store import Row, Tx
from . import LONGEST_TEXT, firing

LONGEST_TIMING = 200  # characters


def schedule_tools(rt: Runtime) -> list[Tool]:
    @tool(own_space="run", idempotent=True)
    async def schedule(text: str, when: str, ctx: Context, job: bool = False) -> str:
        """Post text here later as a reminder; with job, carry it out as a request. when, in the person's \
local time: "2027-03-01 09:00", "in 20m", "every 2h" or cron "0 9 * * 1". Tell them the next run."""
        if not text.strip() or len(text) > LONGEST_TEXT or len(when) > LONGEST_TIMING:
            raise ToolError(f"text takes 1 to {LONGEST_TEXT:,} characters, and when {LONGEST_TIMING}.")
        return await rt.store.transact(lambda tx: schedules.create(rt, tx, ctx, text, when, job))

    async def here(ctx: Context) -> list[Row]:
        scope = await scopes.of_call(rt, ctx)
        place, private = Place.parse(scope.room), bool(scope.accounts)
        return await rt.store.transact(lambda tx: schedules.visible(tx, scope.person, place, private))

    @tool(risk="read", deferred=True)
    async def list_schedules(ctx: Context) -> Result:
        """List the reminders and scheduled jobs, with their ids."""
        rows = await here(ctx)
        lines = [f"{r['id']}: {r['kind']}, {r['timing']}. {schedules.status(r)} {r['text']}" for r in rows]
        shown = tuple(sources.of_schedule(row["id"]) for row in rows)
        return Result("\n".join(lines) or "There are none.", memory.outside(rows), sources=shown)

    @tool(own_space="run", idempotent=True, deferred=True)
    async def unschedule(id: str, ctx: Context) -> str:
        """Cancel one of this person's reminders or scheduled jobs, by its id."""
        own = {
            row["id"] for row in await here(ctx) if row["person"] == ctx.person.id and not row["configured"]
        }

        def run(tx: Tx) -> None:
            if tx.first_time(f"unscheduled {ctx.call_id}"):
                if id not in own:
                    raise ToolError(
                        f"This person has made no schedule {id!r} here. list_schedules shows them."
                    )
                firing.delete(tx, id)

        await rt.store.transact(run)
        return "Cancelled."

    return [schedule, list_schedules, unschedule]
