"""`policy check`: what the policy on disk would do with one call, or would have done with past ones."""

import re
from pathlib import Path

from ...runner.contracts.channel import Person, Place, Post
from ...runner.contracts.errors import CannotDo, SetupError
from ...runner.contracts.text import counted
from ...runner.service import PolicyDraft
from ..settings import load
from .dispatch import Fields, Invocation, account, listing

OPTIONS = "--as PERSON, --in CONVERSATION, --private, --unattended, --outside, --file TOML"


async def policy(use: Invocation) -> Post:
    arguments = re.search(r"\{.*\}", use.text, re.DOTALL)
    text = use.text.replace(arguments[0], " ") if arguments else use.text
    option = r"--(as|in|file)[ =]+(\S+)|--(unattended|outside|private)\b"
    options = {name or flag: value for name, value, flag in re.findall(option, text)}
    words = re.sub(option, " ", text).split()
    if words[:1] != ["check"] or len(words) > 2:
        raise CannotDo(f"{use.misuse()}\nOptions: {OPTIONS}")
    person = Person(account(options["as"])) if "as" in options else use.sender
    place = Place.parse(options["in"]) if "in" in options else use.place
    try:
        draft = _load(options.get("file"))
        if len(words) == 1:
            return _changes(await use.runner.policy.replay(draft))
        call = arguments[0] if arguments else "{}"
        ruling = await use.runner.policy.check(draft, words[1], call, person, place, set(options))
        return listing([ruling], _ruling, "")
    except SetupError as error:
        raise CannotDo(str(error)) from None


def _ruling(row: Fields) -> list[str]:
    parts = [f"{row['id']} ({row['risk']})", f"{row['decision']}: {row['why']}"]
    if row["decision"] == "ask":
        parts.append(f"needs {counted(row['quorum'], 'approval')} from {', '.join(row['approvers'])}")
        parts.append("not the requester's" if row["not_requester"] else "")
    return parts


def _load(file: str | None) -> PolicyDraft:
    if file and not Path(file).is_file():
        raise CannotDo(f"There is no file {file}.")
    settings = load(Path(file or "sayso.toml"))
    return PolicyDraft(settings.toml, settings.env.sayso_owners, settings.env.sayso_users)


def _changes(replayed: list[Fields]) -> Post:
    rows = [row for row in replayed if row["was"] != row["now"]]
    return listing(
        rows,
        lambda row: (row["id"], row["tool"], f"was {row['was']}, now {row['now']}", row["why"]),
        "Nothing would change.",
        f"Replayed {counted(len(replayed), 'call')}; {len(rows)} would change.",
    )
