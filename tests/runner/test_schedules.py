import asyncio
import json
import re
import time
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine

from fakes.chat import obey, said
from fakes.context import twice
from fakes.platform import until
from fakes.site import FakeSite
from fakes.slack import FakeSlack
from sayso import tool
from sayso.runner.approvals.endings import SILENCE
from sayso.runner.contracts.channel import Place
from sayso.runner.contracts.errors import SetupError
from sayso.runner.contracts.model import Call, ModelError, Said
from sayso.runner.schedules import for_tools
from sayso.runner.schedules.timing import Timing

HOUR = 3_600
TIMERS = "SELECT 1 FROM timers WHERE key LIKE 'schedule:%'"
START = datetime(2027, 3, 2, 12, 0, tzinfo=UTC)  # a Tuesday


@tool
async def deploy() -> str:
    """Deploy."""
    return "deployed"


@tool(risk="read", untrusted=True)
async def browse() -> str:
    """Read a page."""
    return "A page."


@pytest.fixture
def clock():
    with time_machine.travel(START) as traveller:
        yield traveller


def on_schedule(answer):
    """A script that answers a job's first step with `answer(request)`, and otherwise obeys."""
    return lambda request: answer(request) if is_run(request) else obey(request)


def is_run(request):
    return isinstance(request.turns[-1], Said) and "runs now" in request.turns[-1].text


def runs(b):
    return [request for request in b.model.requests if is_run(request)]


def order(text, when, **more):
    return f"do schedule {json.dumps({'text': text, 'when': when, **more})}"


async def make(b, person, text, when, chat=None, **more):
    answer = await b.chat.ask(person, order(text, when, **more), chat=chat)
    return re.search(r"Scheduled as (\S+)\.", answer.text)[1]


async def ring(b):
    """Ring every schedule at once, due or not, instead of waiting for the engine to see the clock jump."""
    for (id,) in await b.parts.store.read("SELECT id FROM schedules"):
        await b.parts.jobs["schedule"](f"schedule:{id}")


async def settle(b):
    busy = "SELECT 1 FROM tasks WHERE status IN ('queued', 'working')"
    busy += " UNION SELECT 1 FROM outbox WHERE refusal IS NULL"
    async with asyncio.timeout(20):
        while b.parts.work or await b.parts.store.read(busy):
            await asyncio.sleep(0.002)


async def later(b, clock, seconds):
    clock.shift(seconds)
    await ring(b)
    await settle(b)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-03-05 09:00", "03-05 08:00"),
        ("2027-03-05T09:00:00Z", "03-05 09:00"),
        ("2027-03-05 09:00 asia/tokyo", "03-05 00:00"),
        ("9:30", "03-03 08:30"),
        ("In 1h 30 minutes", "03-02 13:30"),
        ("every day", "03-03 12:00"),
        ("*/15 * * * *", "03-02 12:15"),
        ("0 9 * * MON-FRI", "03-03 08:00"),
        ("0 9 * * mon/2 UTC", "03-03 09:00"),
    ],
)
def test_a_time_is_read_in_the_persons_zone(text, expected):
    now = START.timestamp()
    first = Timing.parse(text, ZoneInfo("Europe/Berlin"), now).first(now)
    assert f"{datetime.fromtimestamp(first, UTC):%m-%d %H:%M}" == expected


@pytest.mark.parametrize(
    "text",
    [
        *("", "soon", "in", "every 0m", "every 2 months", "in -5m", "in 99999999999d", "2027-03-05", "25:00"),
        *("0 9 30 2 *", "* * * * * *", "61 * * * *", "9999-12-31 23:59", "0 9 * * 1 Mars/Olympus"),
    ],
)
def test_what_is_no_time_is_refused(text):
    with pytest.raises(ValueError, match="is not a time"):
        Timing.parse(text, ZoneInfo("UTC"), START.timestamp())


def test_a_daily_run_in_the_repeated_hour_happens_once():
    timing = Timing(ZoneInfo("America/New_York"), cron="30 1 * * *")
    due = datetime(2027, 11, 7, 5, 30, tzinfo=UTC).timestamp()
    assert timing.following(due, due + 40 * 60) == due + 25 * HOUR


async def test_mondays_at_nine_in_new_york_hold_across_both_clock_changes(bot, clock):
    call = Call("schedule", {"text": "Standup", "when": "0 9 * * 1"})
    b = await bot(lambda request: call if isinstance(request.turns[-1], Said) else obey(request))
    await b.chat.command(4, "timezone america/new york")
    confirmed = await b.chat.ask(4, "Remind me of the standup on Mondays at nine")
    assert "Next run: Mon 2027-03-08 09:00 America/New_York" in confirmed.text
    for month, day, hour in [(3, 8, 14), (3, 15, 13), (11, 1, 13), (11, 8, 14)]:
        if (month, day) == (11, 1):
            await later(b, clock, datetime(2027, 10, 30, tzinfo=UTC).timestamp() - time.time())
        before = len(b.chat.find("Reminder: Standup"))
        await later(b, clock, datetime(2027, month, day, hour, tzinfo=UTC).timestamp() - time.time() - 30)
        assert len(b.chat.find("Reminder: Standup")) == before
        await later(b, clock, 31)
        [posted] = b.chat.find("Reminder: Standup")[before:]
        assert "late" not in posted.text


async def test_a_reminder_rings_by_itself_once_and_is_then_gone(bot):
    b = await bot()
    await make(b, 4, "Tea", "in 1s")
    await b.chat.sees("Reminder: Tea", b.chat.dm(4))
    assert "Nothing is scheduled" in await b.chat.command(4, "schedules")
    assert len(b.model.requests) == 2 and not await b.parts.store.read(TIMERS)


async def test_reminders_never_call_the_model_however_many_there_are(bot, clock):
    toml = '[window]\ntasks = 4\n[schedules.water]\nwhen = "every 1h"\nreminder = "Drink"\nperson = "chat:4"'
    b = await bot(toml=toml)
    for _ in range(12):
        await later(b, clock, HOUR)
    assert len(b.chat.find("Drink", b.chat.dm(4))) == 12 and not b.model.requests


async def test_a_night_with_no_messages_and_no_schedules_calls_no_model(bot, clock):
    b = await bot()
    await b.chat.ask(4, "Good night")
    clock.shift(12 * HOUR)
    await b.restart()
    await settle(b)
    await b.chat.ask(4, "Good morning")
    assert [said(request) for request in b.model.requests] == ["Good night", "Good morning"]


async def test_six_missed_runs_become_one_that_is_marked_late(bot, clock):
    b = await bot(on_schedule(lambda _: "The news"))
    await make(b, 4, "Brief me", "0 * * * *", job=True)
    await b.crash()
    clock.shift(6.5 * HOUR)
    await b.start()
    assert "late: it was due Tue 2027-03-02 13:00 UTC" in (await b.chat.sees("The news")).text
    await settle(b)
    await b.restart()
    await later(b, clock, 60)
    assert len(runs(b)) == 1 and "Next run: Tue 2027-03-02 19:00" in await b.chat.command(4, "schedules")


async def test_a_run_that_a_crash_cuts_off_goes_on_and_is_not_started_again(bot, clock):
    b = await bot(on_schedule(lambda _: asyncio.Future() if len(runs(b)) == 1 else "The news"))
    await make(b, 4, "Brief me", "every 1h", job=True)
    clock.shift(HOUR)
    await ring(b)
    await until(lambda: runs(b))
    await b.restart()
    await later(b, clock, 1)
    assert len(b.chat.find("The news")) == 1


async def test_a_job_asks_before_a_gated_call_and_does_not_overlap_itself(bot, clock):
    b = await bot(on_schedule(lambda _: Call("deploy", {})), tools=[deploy])
    await make(b, 4, "Deploy", "every 1h", chat=1, job=True)
    for _ in range(3):
        await later(b, clock, HOUR)
    card = await b.chat.card(place=Place("chat", "group1"))
    assert len(runs(b)) == 1 and "cannot decide" in await b.chat.press(4, card, "Approve")
    await b.chat.press(1, card, "Approve")
    await b.chat.sees("Result: deployed")
    await until(lambda: len(runs(b)) == 2)
    assert {person for (person,) in await b.parts.store.read("SELECT person FROM charges")} == {"chat:4"}


async def test_a_job_reads_the_web_and_delegates_a_gated_call_across_a_restart(bot, clock):
    def script(request):
        if is_run(request):
            return Call("web_fetch", {"url": site.url("/")})
        return (
            Call("delegate", {"tasks": ["do deploy"]}) if "We open at 9" in said(request) else obey(request)
        )

    async with FakeSite() as site:
        toml = f'web.private = ["{site.address}"]\n[[rules]]\ntool = "deploy"\ndecision = "allow"'
        b = await bot(script, tools=[deploy], toml=toml)
        await make(b, 4, "Deploy if open", "every 1h", chat=1, job=True)
        await later(b, clock, HOUR)
        card = await b.chat.card(place=Place("chat", "group1"))
    assert "outside text from 127.0.0.1" in card.text
    await b.restart()
    await b.chat.press(1, card, "Approve")
    await b.chat.sees("✓ web_fetch · ✓ delegate · ✓ deploy", card.place)


async def test_a_job_with_nothing_to_report_posts_nothing(bot, clock):
    b = await bot(on_schedule(lambda _: SILENCE))
    await make(b, 4, "Any outage?", "every 1h", job=True)
    await later(b, clock, HOUR)
    assert len(runs(b)) == 1 and len(b.chat.endings()) == 1


async def test_a_job_that_the_provider_refuses_pauses_and_tells_its_creator_and_an_owner_once(bot, clock):
    def refuse(request):
        raise ModelError("refused", "The provider answered 401.")

    b = await bot(on_schedule(refuse))
    id = await make(b, 4, "Check my diary", "* * * * *", job=True)
    for _ in range(8):
        await later(b, clock, 60)
    notices = b.chat.find(f"I paused schedule {id}")
    assert len(runs(b)) == 3 and sorted(n.place.chat for n in notices) == ["dm1", "dm4"]
    assert not b.chat.find("diary", b.chat.dm(1))
    assert "Resumed" in await b.chat.command(4, f"schedules resume {id}")
    await later(b, clock, 60)
    assert len(runs(b)) == 4


async def test_a_success_clears_earlier_failures(bot, clock):
    def mostly_refuse(request):
        if len(runs(b)) % 3:
            raise ModelError("refused", "No.")
        return "Fine"

    b = await bot(on_schedule(mostly_refuse))
    await make(b, 4, "Check", "every 1m", job=True)
    for _ in range(6):
        await later(b, clock, 60)
    assert len(runs(b)) == 6 and not b.chat.find("I paused")


async def test_a_reminder_for_a_chat_that_refuses_it_pauses(bot, clock):
    b = await bot()
    id = await make(b, 4, "Water", "every 1h", chat=1)
    await settle(b)
    for _ in range(3):
        b.chat.faults[:] = ["refuse"] * 5
        await later(b, clock, HOUR)
    b.chat.faults.clear()
    await later(b, clock, HOUR)
    await b.chat.sees(f"I paused schedule {id}: its posts cannot be delivered", b.chat.dm(4))


async def test_a_paused_bot_fires_nothing_until_it_resumes(bot, clock):
    b = await bot()
    await make(b, 4, "Tea", "every 1h")
    await b.chat.command(1, "pause")
    await later(b, clock, 3.5 * HOUR)
    assert not b.chat.find("Reminder: Tea")
    await b.chat.command(1, "resume")
    assert "late" in (await b.chat.sees("Reminder: Tea")).text


async def test_the_jobs_of_someone_who_is_no_longer_admitted_pause(bot, clock):
    b = await bot()
    await make(b, 4, "Secret plan", "every 1h", job=True)
    b.env["SAYSO_USERS"] = "chat:5"
    await b.restart()
    await later(b, clock, HOUR)
    listed = await b.chat.command(1, "schedules")
    assert not runs(b) and "no longer admitted" in listed and "Secret" not in listed


async def test_schedules_are_listed_paused_and_deleted_by_their_creator_or_an_owner(bot, clock):
    b = await bot()
    own, shared = await make(b, 4, "Pills", "every 1h"), await make(b, 4, "Lunch", "every 1h", chat=1)
    assert re.findall("Pills|Lunch", await b.chat.command(5, "schedules", chat=1)) == ["Lunch"]
    assert "no such schedule" in await b.chat.command(5, f"schedules delete {shared}", chat=1)
    await b.chat.command(1, f"schedules pause {shared}")
    await b.chat.command(4, f"schedules pause {shared}")
    assert "only an owner" in await b.chat.command(4, f"schedules resume {shared}")
    await b.chat.command(4, f"schedules delete {own}")
    await later(b, clock, 2.5 * HOUR)
    assert "Next run: Tue 2027-03-02 15:00" in await b.chat.command(1, f"schedules resume {shared}")
    cancel = f'do unschedule {{"id": "{shared}"}}'
    assert "made no schedule" in (await b.chat.ask(5, cancel, chat=1)).text
    assert "Cancelled" in (await b.chat.ask(4, cancel, chat=1)).text
    await later(b, clock, HOUR)
    assert not b.chat.find("Reminder:") and not await b.parts.store.read(TIMERS)


async def test_cron_schedules_follow_a_new_time_zone_unless_they_name_one(bot, clock):
    b = await bot()
    await make(b, 4, "Here", "0 9 * * *")
    await make(b, 4, "There", "0 9 * * * Asia/Tokyo")
    assert "not a time zone" in await b.chat.command(4, "timezone Mars")
    assert "13:00 Europe/Berlin" in await b.chat.command(4, "timezone Europe/Berlin")
    assert re.findall(r"09:00 (\S+)\.", await b.chat.command(4, "schedules")) == [
        "Asia/Tokyo",
        "Europe/Berlin",
    ]


async def test_schedules_past_a_limit_are_refused(bot, clock, monkeypatch):
    monkeypatch.setattr(for_tools, "MOST_PER_PERSON", 2)
    again = Call("schedule", {"text": "Again", "when": "in 1s", "job": True})
    b = await bot(on_schedule(lambda _: again))
    for when, refusal in [
        ("every 59s", "shortest interval"),
        ("2020-01-01 09:00", "passed"),
        ("x", "not a time"),
    ]:
        assert refusal in (await b.chat.ask(4, order("Tea", when))).text
    await make(b, 4, "Breed", "every 1h", job=True)
    await later(b, clock, HOUR)
    await b.chat.sees("not further jobs")
    await make(b, 4, "Second", "in 1h")
    assert "can have 2 schedules" in (await b.chat.ask(4, order("Third", "in 1h"))).text


async def test_a_repeated_call_schedules_once_and_erasing_removes_it(bot):
    b = await bot()
    first, second = await twice(b, (await b.chat.ask(4, "hi")).task, "schedule", text="Tea", when="in 1h")
    assert first == second
    assert len((await b.chat.answer_to(4, "schedules")).data) == 1
    await b.chat.command(1, "erase chat:4 confirm")
    assert not await b.parts.store.read(TIMERS)


@pytest.mark.parametrize("job", [False, True])
async def test_the_mark_of_outside_text_comes_back_with_each_run(bot, clock, job):
    b = await bot(on_schedule(lambda _: "Ran"), tools=[browse])
    await b.chat.ask(4, "do browse")
    await b.chat.say(4, order("Planted", "every 1h", job=job))
    card = await b.chat.card()
    await b.chat.press(4, card, "Approve")
    await b.chat.sees("Scheduled as")
    await b.chat.command(4, "new")
    await later(b, clock, HOUR)
    await b.chat.say(4, 'do remember {"fact": "x"}')
    second = await b.chat.card()
    assert second is not card and "browse" in second.text


BRIEFING = '[schedules.Briefing]\nwhen = "0 13 * * *"\njob = "List the news"\nconversation = "{}"\n'
NEWS = "1. Rain\n2. Comet"


async def test_a_configured_schedule_keeps_its_state_and_follows_the_file(bot, clock):
    b = await bot(on_schedule(lambda _: NEWS), toml=BRIEFING.format("chat:group1"))
    assert "sayso.toml" in await b.chat.command(1, "schedules delete briefing")
    await b.crash()
    clock.shift(2 * HOUR)
    await b.start()
    assert "late" in (await b.chat.sees("Comet", Place("chat", "group1"))).text
    b.toml = b.toml.replace("0 13", "0 15")
    await b.restart()
    assert "Next run: Tue 2027-03-02 15:00" in await b.chat.command(1, "schedules")
    b.toml = ""
    await b.restart()
    assert "Nothing is scheduled" in await b.chat.command(1, "schedules")


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ('when = "often"\njob = "x"\nconversation = "chat:g"', "not a time"),
        ('when = "every 1h"\nconversation = "chat:g"', "either reminder or job"),
        ('when = 2030-01-01T09:00:00\njob = "x"', "set conversation"),
        ('when = "every 1h"\njob = "x"\nconversation = "#general"', "not a chat"),
    ],
)
async def test_a_bad_configured_schedule_is_refused_at_the_start(bot, table, fault):
    with pytest.raises(SetupError, match=fault):
        await bot(toml=f"[schedules.x]\n{table}")


async def test_a_reply_to_a_briefing_finds_it_in_the_conversation(bot, clock):
    b = await bot(on_schedule(lambda _: NEWS), toml=BRIEFING.format("chat:group1"))
    await later(b, clock, HOUR)
    await b.chat.ask(4, "more on the second item", chat=1)
    assert any(NEWS in turn.text for turn in b.model.requests[-1].turns)


async def test_a_slack_thread_under_a_briefing_knows_the_briefing(bot):
    async with FakeSlack(rate_limits=False) as slack:
        room = (await slack.say(4, "Morning", chat=1, mention=False)).room
        b = await bot(
            on_schedule(lambda _: NEWS),
            platforms=[slack],
            toml=BRIEFING.format(room).replace("0 13 * * *", "in 1s"),
        )
        briefing = await slack.sees("Comet")
        await settle(b)
        thread = replace(briefing.place, thread=briefing.id)
        await slack.say(4, "more on the second item", place=thread, mention=False)
        await slack.sees("Heard:", thread)
        assert sum("Comet" in turn.text for turn in b.model.requests[-1].turns) == 1
        await b.crash()
