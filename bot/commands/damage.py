"""Lists or deletes the stored records that could not be read."""

from ...runner.contracts.channel import Post
from ...runner.contracts.text import counted
from ...runner.service import describe_damage
from .dispatch import Invocation, clock, listing


async def damage(use: Invocation) -> Post | str:
    if use.words == ["clear"]:
        return f"Deleted {counted(await use.runner.damage.clear(use.sender), 'damaged record')}."
    if use.text:
        raise use.misuse()
    return listing(
        [row | {"at": use.when(row["at"])} for row in await use.runner.damage.records()],
        lambda row: (
            row["id"],
            describe_damage(row["what"], row["conversation"], row["task"]),
            row["why"],
            clock(row["at"]),
        ),
        "Every stored record can be read.",
    )
