import sqlite3
from argparse import ArgumentParser
from contextlib import closing

import pytest

from fakes.platform import until
from fakes.shop import Shop
from sayso import SetupError
from sayso.bot import data, settings
from sayso.bot.setup import home_checks
from sayso.runner.store.postgres.moving import copy_out

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]


async def move(monkeypatch, url):
    monkeypatch.setenv("SAYSO_DATABASE_URL", url)
    return await data.move(ArgumentParser(), [])


async def test_a_home_moves_in_and_out_with_its_cards_memory_and_running_tasks(bot, url, monkeypatch):
    shop = Shop()
    running = await bot(tools=shop.tools)
    chat = running.chat
    await chat.ask(4, 'do remember {"fact": "I keep three zebras"}')
    await chat.say(1, 'do refund {"cents": 5}')
    await chat.say(2, 'do refund {"cents": 6}')
    first, second = await chat.card(place=chat.dm(1)), await chat.card(place=chat.dm(2))
    await chat.say(5, 'do look {"wait": true}')
    await until(lambda: shop.ran)
    with pytest.raises(SetupError, match="already running"):
        await move(monkeypatch, url)
    await running.crash()
    with pytest.raises(SetupError, match="sayso move"):
        await running.start()

    assert await move(monkeypatch, url) == 0
    shop.release.set()
    await running.start()
    await chat.sees("✓ look")
    await chat.press(1, first, "Approve")
    await chat.sees("Result: refund 5")
    assert "three zebras" in (await chat.ask(4, 'do recall {"query": "zebra"}')).text
    await running.stop()

    monkeypatch.delenv("SAYSO_DATABASE_URL")
    with pytest.raises(SetupError, match="moved into Postgres"):
        await running.start()
    copy_out(url, running.home / "sayso.db")
    await running.start()
    await chat.press(2, second, "Approve")
    await chat.sees("Result: refund 6")
    assert "three zebras" in (await chat.ask(4, 'do recall {"query": "keeping"}')).text


@pytest.mark.parametrize("harm", ["CAST(x'7bff' AS TEXT)", "x'7bff'"])
async def test_a_damaged_record_moves_with_the_rest_and_is_set_aside_there(bot, url, monkeypatch, harm):
    running = await bot()
    await running.chat.ask(4, "hi")
    await running.stop()
    with closing(sqlite3.connect(running.home / "sayso.db")) as db, db:
        db.execute(f"UPDATE events SET words = {harm} WHERE kind = 'Replied'")

    assert await move(monkeypatch, url) == 0
    await running.start()
    assert [row["what"] for row in (await running.chat.answer_to(1, "damage")).data] == ["step"]
    assert (await running.chat.ask(4, "again")).text == "Heard: again"


async def test_a_database_in_use_is_not_moved_into(bot, url, monkeypatch):
    running = await bot()
    await running.chat.ask(4, "hi")
    await running.stop()
    await move(monkeypatch, url)
    (running.home / "sayso.db.moved").rename(running.home / "sayso.db")
    with pytest.raises(SetupError, match="already holds"):
        await move(monkeypatch, url)
    assert (running.home / "sayso.db").exists()


async def test_doctor_tells_whether_the_home_is_the_gateways(bot, url, monkeypatch, tmp_path):
    def status():
        return {finding.id: finding.status for finding in home_checks.check(settings.load())}

    running = await bot(env={"SAYSO_DATABASE_URL": url})
    assert status() == {"database": "ok", "workspaces": "ok"}
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path / "elsewhere"))
    assert status()["workspaces"] == "fault"
    await running.stop()
    assert status()["workspaces"] == "warning"
    monkeypatch.setenv("SAYSO_DATABASE_URL", url + "absent")
    assert status() == {"database": "fault"}
