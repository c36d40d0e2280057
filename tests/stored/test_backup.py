"""`sayso backup` and `sayso export`, while a bot holds the home."""

import asyncio
import json
import os
import re
import shutil
import sqlite3
import stat
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path

import pytest

from fakes.chat import FakeChat
from harness import Process
from sayso import tool
from sayso.bot import data
from sayso.runner.contracts.errors import SetupError


async def run(program, *words):
    return await asyncio.to_thread(asyncio.run, program(ArgumentParser(), list(words)))


def mode(path):
    return stat.S_IMODE(os.lstat(path).st_mode)


async def test_a_restored_backup_has_its_files_and_a_card_that_still_works(bot):
    paid = []

    @tool(risk="critical")
    async def pay(who: str) -> str:
        """Pay someone."""
        paid.append(who)
        return f"paid {who}"

    bot = await bot(tools=[pay])
    place = await bot.chat.say(4, 'do pay {"who": "the baker"}', chat=7)
    card = await bot.chat.card()
    for folder in (bot.workspace(place) / "deep", bot.parts.home.hidden(place)):
        folder.mkdir(parents=True)
        (folder / "notes é.txt").write_text("kept")

    assert await run(data.backup, "copy") == 0
    await bot.stop()
    shutil.rmtree(bot.home)
    shutil.copytree("copy", bot.home)
    await bot.start()

    await bot.chat.press(1, card, "Approve")
    await bot.chat.sees("Result: paid the baker")
    assert paid == ["the baker"]
    assert (bot.workspace(place) / "deep/notes é.txt").read_text() == "kept"
    assert (bot.parts.home.hidden(place) / "notes é.txt").read_text() == "kept"


async def test_backups_taken_during_writes_are_each_one_moment(bot):
    bot = await bot()
    talk = asyncio.gather(*(bot.chat.ask(4 + n % 3, f"message {n}", chat=n) for n in range(40)))
    for n in range(3):
        await run(data.backup, f"copy{n}")
    await talk
    for n in range(3):
        with closing(sqlite3.connect(f"copy{n}/sayso.db")) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            done = db.execute("SELECT id FROM tasks WHERE status = 'done' ORDER BY 1").fetchall()
            assert done == db.execute("SELECT task FROM events WHERE kind = 'Ended' ORDER BY 1").fetchall()


async def test_a_backup_is_private_follows_no_link_and_skips_pipes(bot, tmp_path):
    bot = await bot()
    workspace = bot.workspace(bot.chat.dm(4))
    workspace.mkdir(parents=True)
    (workspace / "run.sh").touch(0o777)
    (workspace / "open.txt").touch(0o666)
    (workspace / "settings").symlink_to(tmp_path / ".env")
    (workspace / "above").symlink_to(tmp_path)
    os.mkfifo(workspace / "pipe")

    await run(data.backup, "copy")
    copied = Path("copy/workspaces", workspace.name)
    assert sorted(os.listdir("copy")) == ["sayso.db", "workspaces"]
    assert sorted(os.listdir(copied)) == ["above", "open.txt", "run.sh", "settings"]
    assert (copied / "settings").is_symlink() and (copied / "above").is_symlink()
    paths = ["copy", "copy/sayso.db", copied, copied / "open.txt", copied / "run.sh"]
    assert list(map(mode, paths)) == [0o700, 0o600, 0o700, 0o600, 0o700]


@pytest.mark.sqlite
async def test_a_backup_overwrites_nothing_and_a_failed_one_leaves_nothing(bot, tmp_path):
    bot = await bot()
    await run(data.backup, "copy")
    with pytest.raises(SetupError, match="already exists"):
        await run(data.backup, "copy")
    with pytest.raises(SetupError, match="among the files to be copied"):
        await run(data.backup, "home/workspaces/copy")

    await bot.stop()
    before = set(tmp_path.iterdir())
    (bot.home / "sayso.db").write_text("damaged" * 1_000)
    with pytest.raises(SetupError, match="not a database"):
        await run(data.backup, "other")
    (bot.home / "sayso.db").unlink()
    with pytest.raises(SetupError, match="SAYSO_HOME"):
        await run(data.backup, "other")
    assert set(tmp_path.iterdir()) == before


async def test_a_mistake_in_sayso_toml_does_not_prevent_a_backup(bot):
    await bot()
    Path("sayso.toml").write_text("[limits")
    assert await run(data.backup, "copy") == 0


RECORDS = {
    "task": "id conversation person name private status created parent accepted erased",
    "event": "conversation seq task kind facts words",
    "result": "call task text",
    "charge": "id task person at day purpose model tool status input_tokens output_tokens cached_tokens"
    " cache_write_tokens usd",
    "memory": "id scope person name task created expires text",
    "schedule": "id conversation person name kind timing timezone due paused text",
}


async def test_export_has_the_promised_records_and_can_leave_out_their_words(bot, capsys):
    @tool(risk="read")
    async def long() -> str:
        """Return a lot."""
        return "zebra " * 20_000

    async def exported(*words):
        await run(data.export, *words)
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    def shapes(records):
        return {(record["type"], " ".join(list(record)[1:])) for record in records}

    bot = await bot(tools=[long])
    await bot.chat.ask(4, 'do remember {"fact": "Likes a zebra"}')
    await bot.chat.ask(4, 'do schedule {"text": "Feed the zebra", "when": "every 2h"}')
    await bot.chat.ask(4, "do long")
    await bot.chat.ask(4, "see this", files=[("zebra.txt", "text/plain", b"hi")])
    await bot.chat.ask(5, "hello")

    theirs, bare = await exported("--person", "chat:4"), await exported("--no-words")
    assert shapes(theirs) == shapes(bare) == RECORDS.items()
    last = {record["type"]: record for record in theirs}
    assert (last["memory"]["text"], last["schedule"]["text"]) == ("Likes a zebra", "Feed the zebra")
    assert last["task"]["private"] is True and last["schedule"]["paused"] is False
    assert "zebra" not in str(bare) + str(await exported("--person", "chat:5"))

    manual = (Path(__file__).parents[2] / "docs/data.md").read_text()
    for type, fields in RECORDS.items():
        [row] = re.findall(rf"^\| `{type}` \|.*", manual, re.M)
        assert all(f"`{field}`" in row for field in fields.split()), type


async def test_export_writes_one_json_object_a_line(bot, capsys):
    bot = await bot()
    awkward = 'two\nlines\u2028and "quotes", é 🙂'
    await bot.chat.ask(4, awkward)
    await bot.chat.ask(5, "something else")

    async def lines(*words):
        await run(data.export, *words)
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    def asked(lines):
        return [line["words"].get("text") for line in lines if line.get("kind") == "Asked"]

    everything = await lines()
    assert asked(everything) == [awkward, "something else"]
    assert [
        (line["input_tokens"], line["output_tokens"]) for line in everything if line["type"] == "charge"
    ] == [(100, 10)] * 2
    assert asked(await lines("--person", "CHAT:5")) == ["something else"]
    assert "something else" not in str(bare := await lines("--no-words")) and len(bare) == len(everything)

    await run(data.export, "all.jsonl")
    assert list(map(json.loads, Path("all.jsonl").read_text().splitlines())) == everything
    assert mode("all.jsonl") == 0o600
    with pytest.raises(SetupError, match="File exists"):
        await run(data.export, "all.jsonl")


@pytest.mark.slow
async def test_both_work_from_another_process(bot, tmp_path):
    bot = await bot()
    await bot.chat.ask(4, "hello")
    sayso = Process(tmp_path, [FakeChat()], None)

    assert (await sayso.cli("backup"))[0] == 0
    [copy] = tmp_path.glob("sayso-backup-*")
    live = await sayso.cli("export")
    sayso.env["SAYSO_HOME"] = str(copy)
    assert await sayso.cli("export") == live
    assert live[0] == 0 and "Heard: hello" in live[1]
