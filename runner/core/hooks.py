"""The functions by which the bot, a plugin or a program steers the runner."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from yarl import URL

from ..contracts.control import PrepareStep, StopCondition
from ..contracts.tool import Context, Result
from ..journal.tasks import Task


@dataclass(frozen=True)
class Hooks:
    stop_when: Sequence[StopCondition] = ()
    prepare_step: PrepareStep | None = None
    # Given the would-be answer, a reason to send the model back.
    check: Callable[[Task, str], Awaitable[str | None]] | None = None
    # Given a new task's text, what the model should know first.
    recall: Callable[[str, Context], Awaitable[Result | None]] | None = None
    read_attachment: Callable[[str, str, bytes, Context], Awaitable[Result]] | None = None
    lists_site: Callable[[URL], bool] = lambda url: False  # whether the settings name it as safe to open
