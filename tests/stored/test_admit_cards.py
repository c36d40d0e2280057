"""Format 1 kept strangers' cards in a table of their own."""

import itertools
import shutil
import sqlite3
from contextlib import closing

import pytest

from fakes.chat import FakeChat
from fakes.platform import Shown, until
from sayso.runner.contracts.channel import Place
from stored.sample import SETTINGS, Tools, folder_of

# One card was posted to the first owner, and is still on its way to the second.
OLD_CARDS = """
INSERT INTO admit_cards VALUES
    ('aaaaaa', 'chat:20', 'Zoë "Z" \\n', 'chat:group1/t/1', 'chat:@1\nchat:@2', 1000.5, NULL),
    ('bbbbbb', 'chat:21', 'Person 21', 'chat:dm21', 'chat:@1', 2000, NULL),
    ('cccccc', 'chat:22', 'Person 22', 'chat:dm22', 'chat:@1', 3000, 'Blocked by Person 3');
INSERT INTO shown VALUES ('admit:aaaaaa', 'chat:@1', 'posted', 1001);
INSERT INTO outbox (id, place, slot, mode, key, parts, created)
VALUES (900, 'chat:@2', 'admit:aaaaaa', 'update', 'k',
    '[{"title":"Admit chat:20?","buttons":[{"id":"admit:aaaaaa","label":"Admit"}]}]', 1001);
"""


async def decide_old_cards(start, env=None):
    chat = FakeChat()
    chat.ids = itertools.count(1_000)  # the sample has seen the first ones
    chat.shown.append(posted := Shown(chat.dm(1), "posted", "Admit chat:20?", {"Admit": "admit:aaaaaa"}))
    await start(tools=Tools().all, toml=SETTINGS, platforms=[chat, FakeChat("other")], env=env)
    late = await chat.card("Admit", chat.dm(2))
    listed = (await chat.answer_to(1, "allow")).data
    assert [row["id"] for row in listed if row["standing"] == "waiting"] == ["chat:20", "chat:21"]
    assert "I have asked them" in await chat.command(21, "help")

    assert await chat.press(1, posted, "Admit") == "chat:20 is admitted."
    await until(lambda: all("Admitted by Person 1" in c.text and not c.buttons for c in (posted, late)))
    await chat.sees('Zoë "Z" \\n, an owner has admitted you', Place("chat", "group1", "t/1"))
    assert await chat.command(1, "deny bbbbbb") == "chat:21 is blocked."
    assert await chat.command(1, "approve cccccc") == "Already decided. Blocked by Person 3."
    await chat.command(1, "erase chat:22 confirm")  # which first reads every stored event
    assert (await chat.answer_to(1, "damage")).data == ()


@pytest.mark.sqlite
async def test_the_admit_cards_of_format_1_still_work(bot):
    shutil.copytree(folder_of(1), "home")
    with closing(sqlite3.connect("home/sayso.db")) as db:
        db.executescript(OLD_CARDS)
    await decide_old_cards(bot)
