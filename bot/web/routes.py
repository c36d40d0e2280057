"""What a route is, and the one door that every request for data passes."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, TypeVar

from aiohttp import web
from pydantic import ValidationError
from pydantic_core import to_json

from ...adapters.http import place_of
from ...runner.channel import Command, Form, NotSent, Person, Post
from ...runner.decisions import Declined
from ...runner.posts.cards import clip
from ...runner.runner import Runner
from ...runner.runtime import Runtime
from ...runner.store import StoreError
from ..commands.dispatch import Commands, may_use
from ..commands.table import TABLE
from ..settings import Settings
from . import tokens
from .board import Board, Changes
from .shapes import Problem, Shape

LARGEST_BODY = 1_000_000  # bytes
S = TypeVar("S", bound=Shape)


class Refusal(Exception):
    def __init__(self, status: int, reason: str, form: Form | None = None) -> None:
        self.status, self.problem = status, Problem(error=reason, form=asdict(form) if form else None)

    @classmethod
    def for_want_of(cls, form: Form) -> "Refusal":
        return cls(422, f"This needs text: {form.label}", form)


@dataclass(frozen=True)
class Site:
    runner: Runner
    settings: Settings
    board: Board
    changes: Changes


@dataclass(frozen=True)
class Visit:
    """One request, by someone who has proved who they are."""

    site: Site
    request: web.Request
    person: Person

    @property
    def rt(self) -> Runtime:
        return self.site.runner.rt

    @property
    def id(self) -> str:
        return self.request.match_info["id"].lower()

    async def body(self, shape: type[S]) -> S:
        try:
            return shape.model_validate_json(await self.request.read())
        except ValidationError as error:
            fault = error.errors()[0]
            where = clip(".".join(map(str, fault["loc"])), 60) or "The body"
            raise Refusal(400, f"{where}: {fault['msg']}.") from None

    async def command(self, text: str, conversation: str = "") -> Post:
        """Use the command table, as this person."""
        entry = TABLE.get("".join(text.lower().split(maxsplit=1)[:1]).lstrip("/"))
        place = place_of(self.person.id, conversation)
        commands = Commands(self.site.runner, self.site.settings)
        post, _ = await commands(Command(place, "", self.person, text, private=True, discreet=True))
        post = replace(post, text=self.rt.redact(post.text), verbatim=self.rt.redact(post.verbatim))
        if post.outcome == "failed":
            raise Refusal(403 if entry and not may_use(self.rt, self.person, entry) else 409, post.text)
        return post


def bearer(request: web.Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def anyone(site: Site, request: web.Request) -> Person:
    rt = site.runner.rt
    person = await tokens.holder(rt.home, rt.store, bearer(request))
    if not person:
        raise Refusal(401, "This needs a valid token, sent as Authorization: Bearer TOKEN.")
    await rt.people.refresh()
    if not (rt.people.admits(person) or rt.people.may_approve(person)):
        raise Refusal(403, f"This token stands for {person.id}, who is not admitted.")
    return person


async def owners(site: Site, request: web.Request) -> Person:
    person = await anyone(site, request)
    if not site.runner.rt.people.is_owner(person):
        raise Refusal(403, "This is for owners alone.")
    return person


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST"]
    path: str
    handler: Callable[[Visit], Awaitable[object]]  # its docstring goes into the OpenAPI document
    gives: Any  # a type, or the media type of what is not JSON
    takes: type[Shape] | None = None
    admit: Callable[[Site, web.Request], Awaitable[Person]] = anyone
    status: int = 200
    parameters: Mapping[str, Literal["query", "header"]] = field(default_factory=dict)

    async def serve(self, site: Site, request: web.Request) -> web.StreamResponse:
        try:
            if _from_another_site(request):
                raise Refusal(403, "Requests from other sites are refused.")
            answer = await self.handler(Visit(site, request, await self.admit(site, request)))
            return answer if isinstance(answer, web.StreamResponse) else as_json(answer, self.status)
        except Refusal as refusal:
            status, problem = refusal.status, refusal.problem
        except Declined as reason:
            status, problem = 409, Problem(error=str(reason))
        except web.HTTPRequestEntityTooLarge:
            status, problem = 413, Problem(error=f"The body is over the limit of {LARGEST_BODY:,} bytes.")
        except (StoreError, NotSent) as error:
            cause = site.runner.rt.redact(str(error))
            status, problem = 503, Problem(error=f"Nothing was done ({cause}). Try again.")
        response = as_json(problem.model_dump(exclude_none=True), status)
        if status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


def as_json(value: object, status: int = 200) -> web.Response:
    return web.Response(body=to_json(value), status=status, content_type="application/json")


def _from_another_site(request: web.Request) -> bool:
    """A second fence. The first is that no cookie counts, so another site has no token to send."""
    if fetched_from := request.headers.get("Sec-Fetch-Site"):
        return fetched_from not in ("same-origin", "none")
    return "Origin" in request.headers and request.headers["Origin"].partition("://")[2] != request.host
