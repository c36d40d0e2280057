"""The contract between a tool and the runner: all that a tool needs to know."""

import asyncio
import inspect
import json
import math
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, Protocol, TypedDict, Unpack, get_args, get_type_hints, overload
from urllib.parse import quote

from pydantic import ConfigDict, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from .channel import Person
from .model import Image, ToolSpec

Risk = Literal["read", "write", "critical"]
Args = dict[str, Any]


class ToolError(Exception):
    """The call failed, and its effect is known. Any other exception from a write leaves that unknown."""


class OutcomeUnknown(Exception):
    """The call broke off, and may or may not have had its effect."""


@dataclass(frozen=True)
class Result:
    """For a tool with more to return than text."""

    text: str
    untrusted_from: tuple[str, ...] = ()  # where the text came from, if others could have written it
    images: tuple[Image, ...] = ()
    reveals: tuple[str, ...] = ()  # deferred tools to offer from now on
    public: bool = False  # anyone could read it, so its words may be sent out and its links followed
    hits: tuple[str, ...] = ()  # the URLs that a search found
    sources: tuple[str, ...] = ()  # the stored tasks, facts and schedules that the text repeats


@dataclass(frozen=True)
class Question:
    """Returned by a tool to park its task. The answer becomes the call's result."""

    text: str
    choices: tuple[str, ...] = ()
    to: Literal["requester", "owners"] = "requester"


@dataclass(frozen=True)
class Delegation:
    """Returned by a tool to park its task until these child tasks have ended."""

    tasks: tuple[str, ...]
    tools: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Fact:
    id: str
    text: str
    by: Person
    created: float

    def __str__(self) -> str:
        day = datetime.fromtimestamp(self.created, UTC).date()
        return f"{self.text} (fact {self.id}, {self.by.name or self.by.id}, {day})"


@dataclass(frozen=True)
class Saved:
    id: str
    similar: Sequence[Fact]  # older facts that the new one may contradict


@dataclass(frozen=True)
class Schedule:
    id: str
    kind: str  # "reminder" or "job"
    text: str
    when: str
    status: str  # a sentence: its next run, or why there is none


class Chat(Protocol):
    def progress(self, text: str) -> None: ...
    async def post(self, text: str) -> None: ...
    async def post_file(self, name: str, data: bytes) -> None: ...


class Memory(Protocol):
    async def remember(
        self, text: str, replaces: str = "", days: float = 0, everyone: bool = False
    ) -> Saved: ...
    async def facts(self, query: str) -> Sequence[Fact]: ...
    async def exchanges(self, query: str) -> Sequence[str]: ...
    async def forget(self, id: str) -> None: ...


class Schedules(Protocol):
    async def add(self, text: str, when: str, job: bool = False) -> Schedule: ...
    async def list(self) -> Sequence[Schedule]: ...
    async def cancel(self, id: str) -> None: ...


def personal_folder(hidden_folder: Path, person: str) -> Path:
    """The part of a channel's hidden folder that is one person's alone, and is erased with them."""
    return hidden_folder / "people" / quote(person, safe="")


@dataclass(frozen=True)
class Context:
    """Given to a tool that has a parameter of this type. None of it reaches the model."""

    call_id: str  # stable across retries and restarts: use it as an idempotency key
    task_id: str
    person: Person
    conversation: str
    private: bool  # the conversation is that person's DM
    workspace: Path  # of this DM or channel
    settings: Mapping[str, Any]  # this tool's table in sayso.toml
    state: dict[str, Any]  # shared by the task's calls
    workspace_mb: int  # the most that the workspace may hold
    hidden_folder: Path  # belongs with the workspace, but is out of the model's reach; may not exist yet
    untrusted_from: Sequence[str]  # the sources of the outside text now in the prompt
    # These act with the requester's rights, and do a thing once for a call however often it is retried.
    chat: Chat = field(repr=False)
    memory: Memory = field(repr=False)
    schedules: Schedules = field(repr=False)
    spending: Callable[[str, float], AbstractAsyncContextManager[None]] = field(repr=False)  # (what, usd)
    confirm: Callable[[str, str], Awaitable[bool]] = field(repr=False)  # (action, text)

    @property
    def personal_folder(self) -> Path:
        """The hidden files here that are the requester's alone."""
        return self.hidden_folder if self.private else personal_folder(self.hidden_folder, self.person.id)


class Options(TypedDict, total=False):
    risk: Risk
    idempotent: bool
    untrusted: bool
    timeout: float | None
    cost_usd: float
    preview: Callable[[Args, Context], str] | None
    own_space: Literal["confirm", "run"] | None
    caution: Callable[[Args, Context], str | None] | None
    service: str | None
    deferred: bool
    background: bool


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Mapping[str, Any]
    check: Callable[[Args], Args]  # returns the arguments as they will run, or raises ToolError
    run: Callable[[Args, Context], Awaitable[Any]]
    risk: Risk = "write"
    idempotent: bool = False  # running it again with the same call_id does no harm
    untrusted: bool = False  # its results are outside text
    timeout: float | None = None
    cost_usd: float = 0.0
    preview: Callable[[Args, Context], str] | None = None  # shown on the card, such as a diff
    own_space: Literal["confirm", "run"] | None = None  # touches only the requester's own things
    caution: Callable[[Args, Context], str | None] | None = None  # a reason to ask before a read
    service: str | None = "elsewhere"  # who gets its arguments; None where they stay on this machine
    deferred: bool = False  # kept out of the prompt until the model searches for it
    background: bool = False  # its task is parked while it runs

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", self.name):
            raise ValueError(
                f"{self.name!r}: models take as a name up to 64 ASCII letters, digits, _ or -, no digit first"
            )
        if self.risk not in get_args(Risk):
            raise ValueError(f"{self.name}: risk must be read, write or critical, not {self.risk!r}")
        if self.own_space not in (None, "confirm", "run"):
            raise ValueError(f"{self.name}: own_space must be confirm or run, not {self.own_space!r}")
        if not 0 <= self.cost_usd < math.inf or not (self.timeout is None or self.timeout > 0):
            raise ValueError(f"{self.name}: cost_usd cannot be below 0, and timeout must be above it")
        if inspect.iscoroutinefunction(self.preview) or inspect.iscoroutinefunction(self.caution):
            raise ValueError(f"{self.name}: preview and caution must be plain functions, not async ones")

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self.schema)

    @property
    def repeatable(self) -> bool:
        return self.risk == "read" or self.idempotent


@overload
def tool(function: Callable[..., Any], /, **options: Unpack[Options]) -> Tool: ...
@overload
def tool(**options: Unpack[Options]) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Unpack[Options]) -> Any:
    """Make a tool of a function. Its docstring and type hints are what the model sees."""
    if function is None:
        return lambda function: tool(function, **options)

    hints = get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    if any(p.kind not in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters.values()):
        raise ValueError(
            f"{function.__name__}: a model gives arguments by name, so /, *args and **kwargs cannot work"
        )
    contexts = [name for name in parameters if hints.get(name) in (Context, Context | None)]
    # Fields are numbered and aliased, so that a parameter may be called `json`, `copy` or `schema`.
    names = {f"field{n}": name for n, name in enumerate(parameters) if name not in contexts}
    fields: dict[str, Any] = {
        key: (
            hints.get(name, Any),
            ... if (given := parameters[name].default) is inspect.Parameter.empty else given,
        )
        for key, name in names.items()
    }
    config = ConfigDict(extra="forbid", alias_generator=names.__getitem__, allow_inf_nan=False)
    arguments = create_model(function.__name__, __config__=config, **fields)

    def check(args: Args) -> Args:
        try:
            return dict(
                arguments.model_validate_json(json.dumps(args)).model_dump(mode="json", by_alias=True)
            )
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
            raise ToolError(f"Invalid arguments. {'; '.join(faults)}") from None

    async def run(args: Args, context: Context) -> Any:
        values = {names[key]: value for key, value in arguments.model_validate_json(json.dumps(args))}
        values |= dict.fromkeys(contexts, context)
        if inspect.iscoroutinefunction(function):
            return await function(**values)
        return await asyncio.to_thread(function, **values)

    schema = arguments.model_json_schema(schema_generator=_Untitled)
    del schema["title"], schema["additionalProperties"]
    options.setdefault("service", function.__module__)
    return Tool(function.__name__, inspect.getdoc(function) or "", schema, check, run, **options)


class _Untitled(GenerateJsonSchema):
    """Titles only repeat the names, and are paid for on every call."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False
