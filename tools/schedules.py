"""`schedule`, and the deferred tools that list and cancel."""

from ..runner.contracts.tool import Context, Tool, tool


def schedule_tools() -> list[Tool]:
    return [schedule, list_schedules, unschedule]


@tool(own_space="run", idempotent=True, service=None)
async def schedule(text: str, when: str, ctx: Context, job: bool = False) -> str:
    """Post text here later as a reminder; with job, carry it out as a request. when, in the person's \
local time: "2027-03-01 09:00", "in 20m", "every 2h" or cron "0 9 * * 1". Tell them the next run."""
    made = await ctx.schedules.add(text, when, job)
    return f"Scheduled as {made.id}. {made.status}"


@tool(risk="read", deferred=True, service=None)
async def list_schedules(ctx: Context) -> str:
    """List the reminders and scheduled jobs, with their ids."""
    lines = [f"{s.id}: {s.kind}, {s.when}. {s.status} {s.text}" for s in await ctx.schedules.list()]
    return "\n".join(lines) or "There are none."


@tool(own_space="run", idempotent=True, deferred=True, service=None)
async def unschedule(id: str, ctx: Context) -> str:
    """Cancel one of this person's reminders or scheduled jobs, by its id."""
    await ctx.schedules.cancel(id)
    return "Cancelled."
