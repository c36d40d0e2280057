"""Removal follows words into every copy, and leaves other people their own."""

import asyncio
import json
import random
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest
import time_machine

from fakes.chat import FakeChat, ScriptedModel, obey, said
from fakes.platform import until
from sayso import Call, Context, tool
from sayso.runner import journal
from sayso.runner.contracts.channel import Person, Place
from sayso.runner.contracts.model import Said
from sayso.runner.contracts.tool import Result
from sayso.runner.erasure import scrub
from sayso.runner.erasure.retention import DAY, Retention, RetentionSettings
from sayso.runner.journal import events
from sayso.runner.operations import erasure as erasing
from sayso.runner.store import StoreError, migrations
from stored.sample import reopen

BUSY = "[limits]\nmessages_per_minute = 9999\n"
FREE = '[[rules]]\ntool = "stash"\ndecision = "allow"\n'
THREAD = Place("chat", "group7", "elsewhere")
SOURCES = Path(migrations.__file__).parent / "2/sources.sql"


@tool(risk="critical", preview=lambda args, ctx: f"To {args['who']}")
async def pay(who: str) -> str:
    """Pay someone."""
    return f"paid {who}"


@tool
async def stash(text: str, ctx: Context, packed: bool = False) -> str:
    """Add to a file that the call does not name."""
    with (ctx.workspace / ("stash.bin" if packed else "stash.log")).open("ab") as file:
        file.write(b"\xff" * packed + text.encode() + b"\n")
    return "ok"


def do(name, **args):
    return f"do {name} {json.dumps(args)}"


def animals(request):
    return " ".join(sorted(set(re.findall(r"(?:zebra|arbez|otter)[a-z0-9]*", repr(request.turns)))))


def parrot(request):
    """Repeats every marker in its prompt: in its answers, and in arguments in the place of SEEN."""
    seen = animals(request)
    order = re.search(r"\bdo (\w+) (.*)", said(request)) if isinstance(request.turns[-1], Said) else None
    if order and order[2].endswith("}") and request.tools:
        return Call(order[1], json.loads(order[2].replace("SEEN", seen[:400] or "nothing")))
    return f"I saw {seen}"


def prompt(bot):
    return repr(bot.model.requests[-1].turns)


async def rows(bot, sql, *values):
    return [tuple(row) for row in await bot.parts.store.read(sql, *values)]


async def at_rest(bot):
    busy = (
        "SELECT 1 FROM outbox WHERE refusal IS NULL"
        " UNION SELECT 1 FROM tasks WHERE status IN ('queued', 'working')"
    )
    while bot.parts.work or await rows(bot, busy):
        await asyncio.sleep(0.005)


async def holding(bot, text):
    """The files of the home, or on Postgres the tables too, that hold it."""
    await at_rest(bot)
    found = [
        str(path.relative_to(bot.home))
        for path in bot.home.rglob("*")
        if text in path.name or (path.is_file() and text.encode() in path.read_bytes())
    ]
    if "SAYSO_DATABASE_URL" in bot.env:
        for (table,) in await rows(bot, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
            found += await rows(bot, f"SELECT t::TEXT FROM {table} t WHERE t::TEXT LIKE $1", f"%{text}%")
    return found


async def erase(bot, person=4):
    answer = await bot.chat.command(1, f"erase chat:{person} confirm")
    assert answer.startswith("Erased") and "remain" not in answer
    return answer


async def approved(bot, person, text, **where):
    """Ask, and approve whatever needs it."""
    chat, id = bot.chat, f"asked{next(bot.chat.ids)}"
    await chat.say(person, text, id=id, **where)

    def posts():
        return [chat.posts[shown.id] for shown in chat.shown if id in chat.posts[shown.id].answers]

    while not any(post.outcome for post in posts()):
        for card in {post.card for post in posts() if post.is_open_card}:
            for who in (person, 1):
                await chat.command(who, f"approve {card}")
        await asyncio.sleep(0.005)
    await at_rest(bot)


async def fact(bot, person, text, where=None, **args):
    answer = await bot.chat.ask(person, do("remember", fact=text, **args), **(where or {}))
    return re.search(r"Saved as fact (\w+)", answer.text)[1]


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 14))])
async def test_an_erased_persons_marker_is_in_no_byte_of_the_home_and_in_no_later_prompt(bot, seed):
    summariser = ScriptedModel(lambda request: f"They spoke of {animals(request)}")
    toml = f"{BUSY}[window]\ntasks = 4\n[squad]\ndelegate = true\n{FREE}"
    bot = await bot(parrot, tools=[pay, stash], toml=toml, models={"summary": summariser})
    chat, chance, typed = bot.chat, random.Random(seed), []
    erased = 2 if seed % 2 else 4  # an owner's facts can be everyone's
    places = [{"chat": 7}, {"chat": 7}, {"place": THREAD}, {"chat": 8}, {}]

    async def plant(n, how, where):
        marker = f"zebra{n}"
        match how:
            case "message":
                await approved(bot, erased, f"topic {marker}", **where)
            case "overheard":
                await chat.say(erased, f"topic {marker}", mention=False, chat=7)
            case "fact":
                order = do("remember", fact=f"topic {marker}", everyone=erased == 2 and n % 2 == 0)
                await approved(bot, erased, order, **where)
            case "attachment":
                file = (f"{marker}.txt", "text/plain", f"zebra{n}inside\n".encode() * 50)
                await approved(bot, erased, "see this", files=[file], **where)
            case "file":
                await approved(bot, erased, do("write_file", path="theirs.txt", text=marker), **where)

    async def copy(n, how, where):
        person = chance.choice((5, 6))
        match how:
            case "new":
                await chat.command(person, "new", **where)
            case "thread":
                answers = [s.id for s in chat.shown if s.place.chat == "group7" and chat.posts[s.id].outcome]
                thread = answers[int(chance.random() * len(answers))]
                await approved(bot, person, "go on", place=Place("chat", "group7", thread))
            case "talk":
                typed.append(f"otter{n}")
                await approved(bot, person, f"topic {typed[-1]}", **where)
            case _:
                await approved(bot, person, how, **where)

    plantings = ["message", "overheard", "fact", "attachment", "file"]
    copyings = [
        *("new", "thread", "talk", "talk"),
        do("recall", query="topic"),
        do("delegate", tasks=["look at SEEN", do("recall", query="topic")]),
        do("remember", fact="noted SEEN"),
        do("schedule", text="about SEEN", when="in 20m"),
        do("list_schedules"),
        do("write_file", path="notes.txt", text="heading\nSEEN"),
        do("read_file", path="theirs.txt"),
        do("search_files", text="inside"),
        do("stash", text="SEEN", packed=seed % 3 == 0),
        do("pay", who="SEEN"),
    ]
    steps = [(plant, how) for how in plantings] + [(copy, how) for how in copyings]
    steps = [(plant, "message"), *chance.sample(steps, len(steps)), *chance.choices(steps, k=8)]
    for n, (step, how) in enumerate(steps):
        await step(n, how, chance.choice(places) if n else places[0])
    await chat.say(5, do("pay", who="SEEN"), chat=7)
    await at_rest(bot)
    copies = "SELECT 1 FROM events JOIN tasks ON id = task WHERE person != $1 AND words LIKE '%zebra%'"
    assert await rows(bot, copies, chat.person(erased))

    await erase(bot, erased)

    assert await holding(bot, "zebra") == []
    before = len(bot.model.requests), len(summariser.requests)
    for where in places[1:]:
        for order in (do("recall", query="topic saw noted"), do("search_files", text="a")):
            await approved(bot, 5, order, **where)
    assert "zebra" not in repr([*bot.model.requests[before[0] :], *summariser.requests[before[1] :]])
    asked = repr(await rows(bot, "SELECT words FROM events WHERE kind = 'Asked'"))
    assert all(f"topic {marker}" in asked for marker in typed)


async def test_an_answer_that_puts_their_words_differently_goes_too(bot):
    def backwards(request):
        return parrot(request) if said(request).endswith("}") else animals(request).replace("zebra", "arbez")

    bot = await bot(backwards)
    await bot.chat.ask(4, "zebra", chat=7)
    assert "arbez" in (await bot.chat.ask(5, "topic", chat=7)).text
    await bot.chat.command(5, "new", chat=7)
    assert "arbez" in (await bot.chat.ask(6, do("recall", query="topic"), place=THREAD)).text
    await erase(bot)
    assert await holding(bot, "arbez") == []


async def test_so_does_one_that_drew_on_a_fact_which_they_have_since_had_forgotten(bot):
    bot = await bot(lambda request: obey(request) if "Person 4: do" in repr(request) else "arbez")
    id = await fact(bot, 4, "zebra", {"chat": 7})
    await bot.chat.ask(5, "hello", place=THREAD)
    await bot.chat.command(4, f"memory forget {id}")
    assert await holding(bot, "arbez")
    await erase(bot)
    assert await holding(bot, "arbez") == []


async def test_what_never_had_their_words_before_it_is_left_whole(bot):
    bot = await bot(lambda request: f"Answer {len(bot.model.requests)} of mine")
    await bot.chat.ask(5, "before", chat=7)
    await bot.chat.ask(4, "answer me", chat=7)
    await bot.chat.ask(5, "after", chat=7)
    await bot.chat.ask(5, "in a thread", place=THREAD)
    await bot.chat.command(5, "new", chat=7)
    await bot.chat.ask(5, "afresh", chat=7)
    await bot.chat.ask(5, "in private")
    await erase(bot)
    answers = repr(await rows(bot, "SELECT words FROM events WHERE kind = 'Ended'"))
    assert sorted(re.findall(r"Answer (\d)", answers)) == ["1", "4", "5", "6"]


async def test_other_people_keep_their_words_facts_files_and_open_cards(bot):
    bot = await bot(parrot, tools=[pay])
    chat = bot.chat
    await chat.ask(4, "zebra and otter", chat=7)
    await approved(bot, 5, do("remember", fact="feed the otter"), chat=7)
    await approved(bot, 5, do("schedule", text="wash the otter", when="in 20m"), chat=7)
    await approved(bot, 5, do("write_file", path="list.txt", text="milk\r\nSEEN\r\neggs\r\n"), chat=7)
    await chat.ask(5, "mine", chat=7, files=[("photo.bin", "application/zip", b"\xff\x00")])
    await chat.say(5, do("pay", who="the baker"), chat=7)
    card = await chat.card()

    assert "1 file" in await chat.command(1, "erase chat:4")
    assert "list.txt" in await erase(bot)

    assert await holding(bot, "zebra") == []
    assert "feed the otter" in await chat.command(5, "memory", chat=7)
    assert "wash the otter" in await chat.command(5, "schedules", chat=7)
    folder = bot.workspace(card.place)
    assert (folder / "list.txt").read_bytes() == b"milk\r\n[Erased]\r\neggs\r\n"
    assert (folder / "attachments/photo.bin").exists()
    await chat.press(1, card, "Approve")
    await until(lambda: "paid the baker" in prompt(bot))


async def test_files_that_cannot_be_cut_go_whole_and_no_link_is_followed(bot, tmp_path):
    bot = await bot(parrot, tools=[stash], toml=FREE)
    place = await bot.chat.say(4, "zebra", chat=7)
    await bot.chat.ask(5, do("stash", text="SEEN", packed=True), chat=7)
    await approved(bot, 5, do("write_file", path="SEEN.txt", text="milk"), chat=7)
    folder = bot.workspace(place)
    (outside := tmp_path / "outside.txt").write_text("zebra")
    (folder / "link.txt").symlink_to(outside)

    await erase(bot)

    assert await holding(bot, "zebra") == ["workspaces/chat-group7/link.txt"]
    assert [path.read_text() for path in folder.glob("erased-*.txt")] == ["milk"]
    assert outside.read_text() == "zebra" and not (folder / "stash.bin").exists()


async def test_the_pages_that_they_read_lose_their_names_and_still_count_as_outside_text(bot):
    @tool(risk="read")
    async def page() -> Result:
        """A page."""
        return Result("text", untrusted_from=("zebra.example",))

    bot = await bot(tools=[page, pay])
    await bot.chat.ask(4, "do page", chat=7)
    await bot.chat.say(5, do("pay", who="the baker"), chat=7)
    assert "zebra.example" in (card := await bot.chat.card()).text
    await erase(bot)
    assert await holding(bot, "zebra") == []
    assert "outside text from an erased source" in card.text and "Approve" in card.buttons


async def test_erasing_waits_for_anothers_call_that_may_write_their_words(bot, monkeypatch):
    monkeypatch.setattr(erasing, "WAIT_FOR_CALLS", 0)
    began, go_on = asyncio.Event(), asyncio.Event()

    @tool
    async def stash(text: str, ctx: Context) -> str:
        """Write, in a while."""
        began.set()
        await go_on.wait()
        return str((ctx.workspace / "late.txt").write_text(text))

    bot = await bot(parrot, tools=[stash], toml=FREE)
    await bot.chat.ask(4, "zebra", chat=7)
    answer = asyncio.create_task(bot.chat.ask(5, do("stash", text="SEEN"), chat=7))
    await began.wait()
    assert "erased nothing yet" in await bot.chat.command(1, "erase chat:4 confirm")
    go_on.set()
    await answer
    await erase(bot)
    assert await holding(bot, "zebra") == []


@pytest.mark.parametrize("step", ["tasks", "leftovers"])
async def test_an_erasure_that_broke_off_is_finished_by_the_next(bot, monkeypatch, step):
    def broken(*args, **more):
        raise StoreError("disk I/O error")

    bot = await bot(parrot)
    await bot.chat.ask(4, "topic zebra", chat=7)
    await bot.chat.ask(5, do("recall", query="topic"), place=THREAD)
    await bot.chat.ask(5, do("remember", fact="SEEN"), place=THREAD)
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(scrub, step, broken)
        await bot.runner.erasure.erase(Person("chat:1"), "chat:4")
    await erase(bot)
    assert await holding(bot, "zebra") == []


async def garble(bot, answer):
    """The model's reply in that task is damaged, and set aside."""
    await at_rest(bot)
    harm = "UPDATE events SET facts = '{' WHERE kind = 'Replied' AND task = $1"
    await bot.parts.store.transact(lambda tx: tx.run(harm, answer.task))
    assert len((await bot.chat.answer_to(1, "damage")).data) == 1


async def test_words_are_followed_past_a_mended_gap_in_a_conversation_that_once_began_afresh(bot):
    bot = await bot(parrot)
    await bot.chat.ask(5, "hello", place=THREAD)
    await bot.chat.command(5, "new", place=THREAD)
    damaged = await bot.chat.ask(5, "hello again", place=THREAD)
    await bot.chat.ask(4, "topic zebra", place=THREAD)
    await garble(bot, damaged)
    assert "zebra" in (await bot.chat.ask(5, "what now", place=THREAD)).text
    await erase(bot)
    assert await holding(bot, "zebra") == []


async def test_a_forgotten_fact_leaves_the_damaged_row_that_repeats_it(bot):
    bot = await bot(parrot)
    await bot.chat.ask(4, do("remember", fact="I keep a zebra"))
    await garble(bot, await bot.chat.ask(4, "hello"))
    assert await rows(bot, "SELECT 1 FROM set_aside WHERE stored LIKE '%zebra%'")
    [(id,)] = await rows(bot, "SELECT id FROM facts")
    await bot.chat.command(4, f"memory forget {id}")
    assert await rows(bot, "SELECT stored FROM set_aside") == [("",)]


@pytest.mark.parametrize("post", ['{"post": {"text": "zebra', '{"post": {"text": ["zebra"]}}'])
async def test_a_damaged_post_of_the_web_chat_is_erased_and_holds_nothing_up(bot, post):
    bot = await bot(parrot)
    await bot.chat.ask(4, "topic zebra")
    row = {"message": "m", "conversation": "web:1", "person": "chat:1", "at": 0, "task": "", "card": ""}
    await bot.parts.store.transact(lambda tx: tx.insert("web_posts", post=post, **row))
    await erase(bot)
    assert await holding(bot, "zebra") == []


async def test_the_owner_is_told_of_a_database_left_by_a_move(bot):
    bot = await bot()
    (bot.home / "sayso.db.moved").touch()
    assert "sayso.db.moved" in await erase(bot)


async def test_a_card_that_quotes_them_is_withdrawn_and_its_task_goes_on(bot):
    bot = await bot(parrot, tools=[pay])
    await bot.chat.ask(4, "zebra", chat=7)
    await bot.chat.say(5, do("pay", who="SEEN"), chat=7)
    card = await bot.chat.card()
    await erase(bot)
    assert await holding(bot, "zebra") == [] and not card.buttons
    assert "Not run" in prompt(bot) and bot.chat.endings()[-1].outcome == "done"


@pytest.mark.parametrize("under_way", ["reply", "call"])
async def test_what_is_under_way_brings_nothing_back(bot, under_way):
    began, go_on = asyncio.Event(), asyncio.Event()

    @tool(risk="read")
    async def echo(text: str) -> str:
        """Echo."""
        began.set()
        await go_on.wait()
        return text

    async def slow(request):
        if said(request).endswith("slowly"):
            began.set()
            await go_on.wait()
        return parrot(request)

    bot = await bot(slow, tools=[echo])
    await bot.chat.ask(4, "zebra", chat=7)
    text = "slowly" if under_way == "reply" else do("echo", text="SEEN")
    answer = asyncio.create_task(bot.chat.ask(5, text, chat=7))
    await began.wait()
    await erase(bot)
    go_on.set()
    assert (await answer).text == "I saw" and await holding(bot, "zebra") == []


async def test_what_another_person_typed_stays(bot):
    bot = await bot(parrot)
    await bot.chat.ask(4, "zebra1 zebra2", chat=7)
    await bot.chat.ask(5, "what is zebra2?", chat=7)
    await erase(bot)
    await bot.chat.ask(5, "well?", chat=7)
    assert await holding(bot, "zebra1") == [] and "what is zebra2?" in prompt(bot)


async def test_it_follows_them_to_an_account_that_was_once_linked(bot):
    here, there = FakeChat(), FakeChat("other")
    bot = await bot(parrot, platforms=[here, there])
    await here.ask(4, "topic zebra")
    await there.command(5, re.search(r"^link \S+$", await here.command(4, "link"), re.M)[0])
    assert "zebra" in (await there.ask(5, do("recall", query="topic"))).text
    await there.ask(5, do("remember", fact="SEEN"))
    await here.command(4, "link remove")
    await erase(bot)
    assert await holding(bot, "zebra") == []


async def test_it_follows_a_schedule_of_a_group_into_the_dm_that_listed_it(bot):
    bot = await bot(parrot)
    await bot.chat.ask(4, "zebra", chat=7)
    await bot.chat.ask(5, do("schedule", text="SEEN", when="in 20m"), chat=7)
    assert "zebra" in (await bot.chat.ask(5, do("list_schedules"))).text
    assert "1 schedule" in await erase(bot)
    assert await holding(bot, "zebra") == []


async def test_a_fact_for_everyone_takes_its_lines_and_the_names_of_its_sources_and_no_more(bot):
    bot = await bot(lambda request: parrot(request) if "do " in said(request) else f"Hi.\n{parrot(request)}")
    await bot.chat.ask(2, "see this", files=[("zebra1.txt", "text/plain", b"text")])
    await approved(bot, 2, do("remember", fact="topic zebra2", everyone=True))
    assert "zebra2" in (await bot.chat.ask(5, "topic")).text
    await erase(bot, 2)
    await bot.chat.ask(5, "well?")
    assert await holding(bot, "zebra") == [] and "Hi." in prompt(bot)


async def test_arguments_that_they_edited_on_anothers_card_go(bot):
    bot = await bot(parrot, tools=[pay])
    await bot.chat.say(5, do("pay", who="the baker"))
    await bot.chat.press(2, await bot.chat.card(), "Edit", typed='{"who": "zebra"}')
    await at_rest(bot)
    await bot.chat.press(1, await bot.chat.card(), "Approve")
    await bot.chat.sees("I saw zebra")
    await erase(bot, 2)
    assert await holding(bot, "zebra") == []


@pytest.mark.sqlite
async def test_what_was_recalled_before_sources_were_kept_goes(bot):
    """The home is taken back to format 1, which knew no sources."""
    bot = await bot(parrot)
    await bot.chat.ask(4, "topic zebra", chat=7)
    assert "zebra" in (await bot.chat.ask(5, do("recall", query="topic"), place=THREAD)).text
    await bot.chat.ask(5, do("recall", query="otter"), chat=8)

    def downgrade(tx):
        tx.run("DROP TABLE sources")
        for statement in filter(str.strip, SOURCES.read_text().split(";")):
            tx.run(statement)

    await bot.parts.store.transact(downgrade)
    await erase(bot)
    assert await holding(bot, "zebra") == []
    assert await rows(bot, "SELECT 1 FROM events WHERE kind = 'Ended' AND words LIKE '%I saw otter%'")


@pytest.mark.sqlite
async def test_a_person_is_erased_from_the_sample_of_format_1(bot):
    old = await reopen(bot, 1)
    assert await holding(old, "I take tea")
    await erase(old)
    assert await holding(old, "I take tea") == await holding(old, "Person 4: hello") == []


@pytest.mark.parametrize("how", ["command", "all", "tool", "correct", "replace", "expire"])
async def test_a_fact_that_goes_leaves_the_prompt_at_once_and_is_never_recalled(bot, how):
    def script(request):
        return obey(request) if said(request).startswith(("do ", "Saved")) else f"Topic.\n{parrot(request)}"

    bot = await bot(script)
    chat, aside = bot.chat, replace(bot.chat.dm(4), thread="aside")
    id = await fact(bot, 4, "The pet is a zebra", days=2)
    await fact(bot, 4, "The other pet is an otter")
    assert "zebra" in (await chat.ask(4, "topic", place=aside)).text and "[From memory]" in prompt(bot)

    match how:
        case "command" | "all":
            await chat.command(4, f"memory forget {id if how == 'command' else 'all'}")
        case "tool":
            await chat.ask(4, do("forget", id=id))
        case "correct":
            await chat.command(4, f"memory correct {id} The pet is a cat")
        case "replace":
            await fact(bot, 4, "The pet is a cat", replaces=id)
        case "expire":
            with time_machine.travel(time.time() + 3 * DAY):
                await bot.parts.jobs["facts"]("facts:expiry")

    for where in ({"place": aside}, {}):
        await chat.ask(4, "and the pet?", **where)
        assert "zebra" not in prompt(bot) and ("otter" in prompt(bot)) == (how != "all")
        assert ("is a cat" in prompt(bot)) == (how in ("correct", "replace"))
    await chat.command(4, "new")
    await chat.ask(4, do("recall", query="topic zebra"))
    recalled = bot.model.requests[-1].turns[-1].text
    assert "You: Topic." in recalled and "zebra" not in recalled


async def test_a_fact_that_was_saved_twice_is_still_followed(bot):
    bot = await bot()
    await fact(bot, 4, "zebra")
    aside = replace(bot.chat.dm(4), thread="aside")
    await bot.chat.ask(4, "hello", place=aside)
    await bot.chat.command(4, f"memory forget {await fact(bot, 4, 'zebra')}")
    await bot.chat.ask(4, "hello", place=aside)
    assert "zebra" not in prompt(bot)


async def test_a_forgotten_fact_leaves_a_summary_and_no_card_is_touched(bot):
    summariser = ScriptedModel(lambda request: f"They chatted.\nOf {animals(request)}")
    bot = await bot(obey, tools=[pay], toml="[window]\ntasks = 2", models={"summary": summariser})
    id = await fact(bot, 4, "zebra")
    for _ in range(3):
        await approved(bot, 4, "hello")
    assert "Of zebra" in prompt(bot)
    await bot.chat.command(4, f"memory forget {id}")
    await bot.chat.ask(4, "hello")
    assert "They chatted." in prompt(bot) and "zebra" not in prompt(bot)

    id = await fact(bot, 1, "zebra")
    await bot.chat.say(1, do("pay", who="zebra"))
    card = await bot.chat.card()
    await bot.chat.command(1, f"memory forget {id}")
    await bot.chat.press(1, card, "Approve")
    await bot.chat.sees("Result: paid zebra")


async def test_a_forgotten_fact_leaves_an_answer_that_was_set_aside(bot):
    bot = await bot(parrot)
    await bot.chat.ask(4, do("remember", fact="zebra"))
    bot.chat.faults += ["refuse"] * 2
    await bot.chat.say(4, "hello")
    await at_rest(bot)
    assert await rows(bot, "SELECT 1 FROM outbox WHERE parts LIKE '%zebra%'")
    await bot.chat.command(4, "memory forget all")
    assert not await rows(bot, "SELECT 1 FROM outbox WHERE parts LIKE '%zebra%'")


async def test_retention_follows_an_old_exchange_into_the_newer_task_that_recalled_it(bot):
    bot = await bot(lambda request: parrot(request) if "recall" in prompt(bot) else "Very well.")
    with time_machine.travel(time.time() - 31 * DAY):
        await bot.chat.ask(4, "topic zebra", chat=7, files=[("zebra.txt", "text/plain", b"text")])
    await bot.chat.ask(5, "hello", chat=7)
    assert "zebra" in (await bot.chat.ask(5, do("recall", query="topic"), place=THREAD)).text
    await at_rest(bot)
    await Retention(bot.parts.store, bot.parts.home, RetentionSettings(days=30)).sweep(time.time())
    # A chat that is in use keeps its files.
    assert all(str(place).startswith(("workspaces", "sidecars")) for place in await holding(bot, "zebra"))
    await bot.chat.ask(5, "again", chat=7)
    assert "Very well." in prompt(bot)


@pytest.mark.sqlite
@pytest.mark.slow
async def test_erasing_takes_work_in_proportion_to_the_data(bot):
    """Work is counted in steps of SQLite's machine, which no load changes."""
    bot = await bot()
    store = bot.parts.store.plain

    def fill(tx, person, turns):
        place = Place("chat", f"group{person}")
        for n in range(turns):
            id, who = f"t{person}x{n}", Person(f"chat:{person if n % 2 else 6}", "Someone")
            name, words = (f"attachment zebra{n}.txt",), f"topic zebra{n}"
            for event in (
                events.Asked(
                    task=id, person=who, place=place, message=id, private=False, clock="", text=words
                ),
                events.Noted(task=id, about="attachment", text=words, untrusted_from=name),
                events.Noted(task=id, about="overheard", speaker=f"chat:{person}", text=words),
                events.Prompted(task=id, charge=0, model="", size=0, prefix="", untrusted_from=name),
                events.Ended(task=id, outcome="done", text=f"I saw zebra{n - 1}"),
                events.Compacted(summary=words),
            ):
                journal.record(tx, str(place), event)
            tx.insert("passages", task=id, scope="room", terms=words)
        tx.run("UPDATE tasks SET status = 'done'")
        tx.run("UPDATE events SET shelved = 1")

    async def work(person, turns):
        await store.transact(lambda tx: fill(tx, person, turns))
        steps = []
        store._writer.set_progress_handler(lambda: steps.append(1), 100)
        await store._reader.set_progress_handler(lambda: steps.append(1), 100)
        await erase(bot, person)
        return len(steps)

    small = await work(4, 300)
    assert await work(5, 2_400) < 10 * small
