"""The command table, for programs."""

from .routes import Route, WebRequest
from .shapes import CommandResult, NewCommand


async def run_command(visit: WebRequest) -> CommandResult:
    """Use any command that the caller could use in chat."""
    new = await visit.body(NewCommand)
    post = await visit.command(new.text, new.conversation or "")
    return CommandResult(
        text="\n".join(filter(None, [post.text, post.title, post.verbatim, *post.notes])),
        rows=None if post.data is None else list(post.data),
        **post.paging or dict.fromkeys(("total", "page", "pages")),
    )


ROUTES = [Route("POST", "/api/commands", run_command, takes=NewCommand, gives=CommandResult)]
