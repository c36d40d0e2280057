"""Admitting and blocking people and channels."""

import re

from pydantic import TypeAdapter, ValidationError

from ...runner.approvals.people import is_group
from ...runner.contracts.channel import Post
from ...runner.contracts.config import Selector
from ...runner.contracts.errors import CannotDo
from ...runner.store import Tx
from ..environment import TOKENS
from .dispatch import Invocation, listing

PLATFORMS = (*TOKENS, "email")  # the terminal's commands may run with none connected
LONGEST_ID = 300


async def allow(use: Invocation) -> Post | str:
    if not use.text:
        return await _everyone(use)
    id, is_channel = _target(use)

    def run(tx: Tx) -> str:
        if is_channel or tx.one("SELECT 1 FROM tasks WHERE room = ? AND private = 0 LIMIT 1", id):
            use.rt.people.set_standing(tx, id, None, use.sender.id)
            use.audit(tx)
            return f"{id} is open to people who are admitted."
        return use.rt.admission.admit(tx, use.sender, id)

    answer = await use.rt.store.transact(run)
    await use.rt.people.refresh()
    return answer


async def block(use: Invocation) -> str:
    id, _ = _target(use)
    answer = await use.rt.store.transact(lambda tx: use.rt.admission.block(tx, use.sender, id))
    await use.rt.people.refresh()
    return answer


def _target(use: Invocation) -> tuple[str, bool]:
    """The id, and whether it is certainly a channel's."""
    if len(use.words) != 1 or len(use.text) > LONGEST_ID:
        raise use.misuse()
    if use.words == ["here"]:
        if use.private:
            raise CannotDo("This is not a channel. Name a person or a channel, as in telegram:1001.")
        return use.place.room, True
    if mention := re.fullmatch(r"<(@!?|#)(\d+)>", use.text):  # as Discord writes one
        return f"{use.place.platform}:{mention[2]}", mention[1] == "#"
    try:
        id: str = TypeAdapter(Selector).validate_python(use.text.strip("`"))
    except ValidationError:
        id = ""
    if id.partition(":")[0] not in (*PLATFORMS, *use.rt.channels):
        raise CannotDo("Give an id such as telegram:1001 or slack:C012AB, or in a channel the word here.")
    if is_group(id) or id.endswith("*"):
        raise CannotDo("Name one person or channel. Groups and whole platforms go in SAYSO_USERS.")
    return id, False


async def _everyone(use: Invocation) -> Post:
    env = use.settings.env
    stored = await use.rt.store.read("SELECT id, standing, given_by FROM admissions ORDER BY at")
    waiting = await use.rt.store.read("SELECT person FROM admit_cards WHERE verdict IS NULL ORDER BY created")
    # For the same id, the later of these holds.
    rows = {person: ("waiting", "") for (person,) in waiting}
    rows |= dict.fromkeys(env.sayso_users, ("admitted", "SAYSO_USERS"))
    rows |= {id: (standing, by) for id, standing, by in stored}
    rows |= dict.fromkeys(env.sayso_owners, ("owner", "SAYSO_OWNERS"))
    order = ["owner", "admitted", "blocked", "waiting"]
    ranked = sorted(rows.items(), key=lambda row: order.index(row[1][0]))
    return listing(
        [{"id": id, "standing": standing, "given_by": by} for id, (standing, by) in ranked],
        lambda row: (row["id"], row["standing"], row["given_by"] and f"by {row['given_by']}"),
        "Nobody is admitted but the terminal.",
    )
