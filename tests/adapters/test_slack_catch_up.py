"""Slack keeps no queue for a bot that is away, so the adapter reads history."""

import time

import pytest

from fakes.inbox import RecordingInbox, listening
from fakes.platform import until


@pytest.fixture
def inbox():
    inbox = RecordingInbox()
    inbox.saved["since"] = ago(3600)
    return inbox


def ago(seconds):
    return f"{time.time() - seconds:.6f}"


def texts(inbox):
    return [message.text for message in inbox.messages]


async def test_the_first_start_answers_nothing_old(slack):
    await slack.say(1, "last year", ts=ago(600))
    async with listening(slack.channel()) as inbox:
        await slack.say(1, "now")
        await inbox.heard("now")
    assert texts(inbox) == ["now"]


async def test_new_dms_channels_and_threads_are_caught_up_without_a_new_message(slack, inbox):
    dm = await slack.say(1, "in a DM")
    thread = await slack.say(2, "root", chat=7, mention=False)
    await slack.say(3, "reply", place=thread)
    async with listening(slack.channel(), inbox):
        await until(lambda: len(inbox.messages) == 3)
    assert {(m.text, m.place, m.addressed) for m in inbox.messages} == {
        ("in a DM", dm, True),
        ("root", thread, False),
        ("reply", thread, True),
    }


async def test_pages_of_missed_messages_precede_a_new_one_despite_rate_limits(slack, inbox):
    for number in range(450):
        await slack.say(1, str(number))
    slack.errors["conversations.history"] = ["ratelimited", None, "internal_error"]
    async with listening(slack.channel(), inbox):
        await slack.say(1, "450")
        await inbox.heard("450")
    assert texts(inbox) == [str(number) for number in range(451)]


async def test_a_page_shorter_than_was_asked_for_is_not_the_last(slack, inbox):
    slack.page_size = 15
    for number in range(40):
        await slack.say(1, str(number))
    async with listening(slack.channel(), inbox):
        await inbox.heard("39")
    assert texts(inbox) == [str(number) for number in range(40)]


@pytest.mark.slow
async def test_many_threads_are_each_read_once_however_often_slack_says_wait(slack, inbox):
    old = await slack.say(1, "before the gap", chat=7, ts=ago(9000))
    for thread in [old] + [await slack.say(1, "root", chat=7) for _ in range(210)]:
        await slack.say(2, "reply", place=thread)
    slack.errors["conversations.replies"] = ([None] * 50 + ["ratelimited"]) * 4
    async with listening(slack.channel(), inbox):
        await until(lambda: texts(inbox).count("reply") == 211)
    assert slack.calls["conversations.replies"] <= 211 + 4 + 1  # the waits, and the old thread's beginning


async def test_a_restart_resumes_from_the_cursor_with_one_call_for_a_quiet_chat(slack, inbox):
    for number in range(5):
        await slack.say(1, f"old {number}", chat=7, ts=ago(100 - number))
    async with listening(slack.channel(), inbox):
        await until(lambda: len(inbox.messages) == 5 and "chat:C00000007" in inbox.saved)
    slack.calls.clear()
    async with listening(slack.channel(), inbox):
        await slack.say(1, "new", chat=7)
        await inbox.heard("new")
    assert len(inbox.deliveries) == 6
    assert (slack.calls["conversations.history"], slack.calls["conversations.replies"]) == (1, 0)


async def test_a_thread_with_the_bot_is_caught_up_however_far_back_its_root(slack, inbox):
    thread = await slack.say(1, "root", chat=7, ts=ago(900))
    for number in range(250):
        await slack.say(2, f"chatter {number}", chat=7, mention=False, ts=ago(800 - number))
    async with listening(slack.channel(), inbox):
        await inbox.heard("chatter 249")
    await slack.say(1, "missed", place=thread)
    async with listening(slack.channel(), inbox):
        assert (await inbox.heard("missed")).place == thread


async def test_catching_up_is_bounded_and_tells_the_owners(slack, inbox, monkeypatch):
    monkeypatch.setattr("sayso.adapters.slack.history.MISSED_MESSAGES", 3)
    for number in range(5):
        await slack.say(1, str(number))
    async with listening(slack.channel(), inbox):
        await inbox.heard("4")
    assert texts(inbox) == ["2", "3", "4"]
    assert ["slack:D00000001" in warning for warning in inbox.warnings] == [True]


async def test_owners_are_told_of_an_absence_longer_than_is_caught_up(slack, inbox):
    inbox.saved["last-online"] = ago(8 * 86_400)
    async with listening(slack.channel(), inbox):
        assert "seven days" in (await until(lambda: inbox.warnings))[0]


@pytest.mark.parametrize("interrupted", [False, True])
async def test_a_mention_in_an_old_thread_that_the_bot_never_joined_is_caught_up(slack, inbox, interrupted):
    thread = await slack.say(1, "root", chat=7, mention=False, ts=ago(90_000))
    for number in range(250):
        await slack.say(2, "chatter", chat=7, mention=False, ts=ago(80_000 - number))
    await slack.say(1, "missed", place=thread, ts=ago(1_000))
    await slack.say(2, "later", chat=7, ts=ago(500))
    if interrupted:
        slack.errors["conversations.replies"] = ["ratelimited"] * 9_999
        async with listening(slack.channel(), inbox):
            await until(lambda: slack.calls["conversations.replies"])
        slack.errors.clear()
    async with listening(slack.channel(), inbox):
        assert (await inbox.heard("missed")).addressed


async def test_the_model_is_told_when_a_threads_earlier_messages_cannot_be_read(slack, inbox):
    thread = await slack.say(1, "tea?", chat=7, mention=False, ts=ago(9000))
    async with listening(slack.channel(), inbox):
        await slack.say(1, "caught up", chat=7)
        await inbox.heard("caught up")
        slack.errors["conversations.replies"] = ["ratelimited"]
        await slack.say(1, "sum this up", place=thread)
        assert "could not be read" in (await inbox.heard("sum this up")).text


async def test_a_first_mention_brings_the_threads_earlier_messages_as_overheard(slack, inbox):
    thread = await slack.say(1, "tea?", chat=7, mention=False, ts=ago(9000))
    await slack.say(2, "coffee", place=thread, mention=False, ts=ago(8000))
    await slack.say(3, "/stop", place=thread, ts=ago(7000))
    async with listening(slack.channel(), inbox):
        await slack.say(1, "sum this up", place=thread)
        await inbox.heard("sum this up")
    assert [(m.sender.name, m.text, m.addressed) for m in inbox.messages] == [
        ("Person 1", "tea?", False),
        ("Person 2", "coffee", False),
        ("Person 3", "/stop", False),
        ("Person 1", "sum this up", True),
    ]
    assert inbox.commanded == []


@pytest.mark.parametrize("joining", [False, True])
async def test_a_message_soon_after_another_costs_a_save_only_to_join_a_thread(
    slack, inbox, joining, monkeypatch
):
    monkeypatch.setattr("sayso.adapters.slack.delivery.SAVE_SECONDS", 600)
    thread = await slack.say(1, "tea?", chat=7, mention=False, ts=ago(9000))
    async with listening(slack.channel(), inbox):
        await slack.say(2, "caught up", chat=7, mention=False, ts=ago(100))
        await until(lambda: inbox.messages and not slack.unacknowledged)
        saves, save = [], inbox.save
        inbox.save = lambda key, value: saves.append(key) or save(key, value)
        await slack.say(1, "sum this up", chat=7, place=thread if joining else None)
        await inbox.heard("sum this up")
        await until(lambda: not slack.unacknowledged)
    assert saves.count("chat:C00000007") == joining


async def test_a_thread_heard_from_its_start_is_not_read_again(slack, inbox):
    async with listening(slack.channel(), inbox):
        await until(lambda: slack.calls["users.conversations"])
        thread = await slack.say(1, "tea?", chat=7, mention=False)
        await inbox.heard("tea?")
        await slack.say(2, "sum this up", place=thread)
        await inbox.heard("sum this up")
    assert slack.calls["conversations.replies"] == 0


async def test_a_chat_that_cannot_store_waits_unacknowledged_and_delays_no_other(slack, inbox):
    receive, stuck = inbox.receive, {"D00000001"}

    async def failing(message):
        if message.place.chat in stuck:
            raise OSError("No space left on device")
        await receive(message)

    inbox.receive = failing
    async with listening(slack.channel(), inbox):
        await slack.say(1, "first")
        await slack.say(1, "second")
        await slack.say(2, "elsewhere")
        await until(lambda: inbox.messages and len(slack.unacknowledged) == 2)
        assert "chat:D00000001" not in inbox.saved
        stuck.clear()
        await until(lambda: not slack.unacknowledged)
    assert texts(inbox) == ["elsewhere", "first", "second"]


async def test_a_silent_socket_is_noticed_and_the_gap_delivered_once(slack, inbox, monkeypatch):
    monkeypatch.setattr("sayso.adapters.slack.listeners.PING_SECONDS", 0.1)
    async with listening(slack.channel(), inbox):
        await slack.say(1, "before")
        await inbox.heard("before")
        slack.deaf = True
        await slack.say(1, "first")
        await slack.say(1, "second")
        await until(lambda: inbox.outages and inbox.online)
        await inbox.heard("second")
    assert [message.text for message in inbox.deliveries] == ["before", "first", "second"]


@pytest.mark.parametrize("reason", ["warning", "refresh_requested"])
async def test_a_planned_refresh_is_caught_up_and_is_no_outage(slack, inbox, reason):
    async with listening(slack.channel(), inbox):
        await slack.say(1, "before")
        await inbox.heard("before")
        await slack.write({"type": "disconnect", "reason": reason})
        slack.deaf = True  # until the next connection
        await slack.say(1, "in the gap")
        await inbox.heard("in the gap")
    assert (slack.calls["apps.connections.open"], inbox.errors, inbox.outages) == (2, [], [])
