"""What the API takes and gives. The OpenAPI document is made from these."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from ...runner.channel import Post

CONVERSATION = r"[A-Za-z0-9_-]{1,64}"
Conversation = Annotated[str, Field(pattern=f"^{CONVERSATION}$")]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class NewTask(Shape):
    text: str = Field(pattern=r"\S")
    conversation: Conversation | None = Field(None, description="Tasks in one share its history.")
    join: bool = Field(False, description="Become part of a running task there, as a chat message would.")


class Decision(Shape):
    action: str = Field(description="One of the card's actions, such as approve, deny or edit.")
    text: str | None = Field(None, description="The reason, the answer, or the new arguments as JSON.")


class Pressed(Shape):
    button: str
    text: str | None = Field(None, description="What was typed into the button's form.")


class Typed(Shape):
    text: str = Field(description='A command as in chat, such as "cost model 7".')
    conversation: Conversation | None = None


class Choice(Shape):
    id: str
    label: str
    style: str


def buttons(post: Post) -> list[Choice]:
    return [Choice(id=button.id, label=button.label, style=button.style) for button in post.buttons]


class Approval(Shape):
    id: str
    kind: str
    tool: str
    args: dict[str, Any]
    requester: str
    task: str
    opened: float
    expires: float
    title: str
    body: str = Field(description="The arguments and any preview, with invisible characters spelt out.")
    notes: list[str]
    actions: list[Choice] = Field(description="Empty if the caller cannot decide this card.")


class CallState(Shape):
    tool: str
    status: str


class TaskState(Shape):
    id: str
    status: str = Field(
        description="queued, working, background or waiting; then done, stopped, expired, limit, failed "
        "or joined."
    )
    over: bool
    person: str
    conversation: str
    created: float
    usd: float
    hidden: bool = Field(description="It is someone else's private task, so its content is left out.")
    calls: list[CallState]
    approvals: list[Approval]
    answer: str | None
    joined: str | None = Field(description="The task that this one became part of.")


class Shown(Shape):
    id: str
    mine: bool = False
    text: str = ""
    html: str = Field("", description="The text, where it is Markdown.")
    title: str = ""
    verbatim: str = ""
    notes: tuple[str, ...] = ()
    buttons: list[Choice] = Field(default_factory=list)
    file: str = Field("", description="The name of what /api/files/{id} gives.")
    task: str = ""


class Answer(Shape):
    text: str
    html: str = Field("", description="The text, where it is Markdown.")
    notes: tuple[str, ...] = ()
    rows: tuple[dict[str, Any], ...] | None = None


class Decided(Shape):
    text: str
    verdict: str | None = Field(description="Null while the card is still open, as for a quorum.")


class Accepted(Shape):
    id: str


class Changed(Shape):
    count: int


class Deed(Shape):
    time: str
    person: str
    action: str
    detail: str


class Problem(Shape):
    error: str
    form: dict[str, str] | None = Field(None, description="What to ask for, where an action needs text.")
