"""Erases a person's words, once the owner has seen what that would take."""

from ...runner.erasure.person import erase_person
from ...runner.errors import Declined
from ...runner.journal.tasks import IS_OPEN
from ...runner.text import counted
from .dispatch import Use, account


async def erase(use: Use) -> str:
    if not use.words or use.words[1:] not in ([], ["confirm"]):
        raise use.misuse()
    person = account(use.words[0].strip("`"))
    if not use.words[1:]:
        return await _preview(use, person)
    await use.rt.store.transact(use.audit)
    erased = await erase_person(use.rt, use.sender, person)
    done = (
        f"Erased the words of {person}, with {counted(erased.tasks, 'task')}. Costs and decisions are kept."
    )
    if erased.left:
        where = ", ".join(map(str, erased.left))
        raise Declined(
            f"{done} But some may remain in {where}, which is in use or cannot be written. "
            "Put that right, then erase again."
        )
    return done


async def _preview(use: Use, person: str) -> str:
    [(tasks, open)] = await use.rt.store.read(
        f"SELECT COUNT(*), COUNT(CASE WHEN {IS_OPEN} THEN 1 END) FROM tasks WHERE person = ? AND erased = 0",
        person,
    )
    stopping = f" ({open} still open, which I would stop)" if open else ""
    return (
        f"This erases the words of {person}: {counted(tasks, 'task')}{stopping}, "
        "what they said in other people's tasks, their memories and schedules, and their DM's files. "
        "Costs and who approved what are kept. It cannot be undone.\n"
        f"To go ahead: {use.spelt(f'erase {person} confirm')}"
    )
