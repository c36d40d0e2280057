"""What the bot reads in a Slack message beside its text: shares, blocks and attachments."""

import pytest

from fakes.inbox import listening
from fakes.platform import until


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}, **more}


def rich(*runs):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": runs}]}


ALERT = [
    {"type": "header", "text": {"type": "plain_text", "text": "Job <7> failed"}},
    {"type": "divider"},
    section("See <https://ci.example|the log>", fields=[{"type": "mrkdwn", "text": "Branch: main"}]),
    {"type": "context", "elements": [{"type": "mrkdwn", "text": "By <@U00000002>"}]},
    {"type": "actions", "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Rerun"}}]},
]
ALERT_READ = "Job <7> failed\nSee the log (https://ci.example)\nBranch: main\nBy @Person 2"
LEGACY = {
    "fallback": "Alert",
    "title": "Disk full",
    "text": "91%",
    "fields": [{"title": "cores", "value": 4}],
}
UNFURLS = [
    {"from_url": "https://example.com", "original_url": "https://example.com", "text": "A page"},
    {"is_msg_unfurl": True, "from_url": "https://fake.slack.com/archives/C1/p1", "text": "A message"},
    {"is_app_unfurl": True, "blocks": [section("A ticket")]},
]


@pytest.fixture
async def inbox(slack):
    async with listening(slack.channel()) as inbox:
        yield inbox


@pytest.mark.parametrize(
    ("text", "fields", "read"),
    [
        ("", {"blocks": ALERT}, ALERT_READ),
        ("CI news", {"blocks": ALERT}, f"CI news\n{ALERT_READ}"),
        ("Once", {"blocks": [section("Once")]}, "Once"),
        ("*Once*", {"blocks": [rich({"type": "text", "text": "Once"})]}, "*Once*"),
        (
            "",
            {"blocks": [rich({"text": "At "}, {"type": "link", "url": "https://a.example"})]},
            "At https://a.example",
        ),
        ("", {"attachments": [LEGACY]}, "Disk full\n91%\ncores: 4"),
        (
            "",
            {"attachments": [{"blocks": ALERT}, {"fallback": "A graph"}, {"odd": 0}]},
            f"{ALERT_READ}\nA graph",
        ),
    ],
)
async def test_what_an_app_shows_is_read_once(slack, inbox, text, fields, read):
    await slack.say(9, text, bot=True, **fields)
    assert (await inbox.heard("")).text == read


@pytest.mark.parametrize("bot", [False, True])
async def test_an_unfurl_is_not_read(slack, inbox, bot):
    await slack.say(1, "look", bot=bot, attachments=UNFURLS)
    message = await inbox.heard("look")
    assert (message.text, message.forwarded) == ("look", False)


async def test_a_shared_alert_is_read_from_its_blocks(slack, inbox):
    await slack.forward(1, "", message_blocks=[{"message": {"blocks": [section("Disk full")]}}])
    assert (await inbox.heard("")).text == "[Forwarded from Person 2]\n> Disk full"


async def test_only_the_sharers_own_words_address_the_bot(slack, inbox):
    share = {"is_share": True, "text": f"<@{slack.me}> ask <@{slack.user(3)}>"}
    await slack.say(1, "funny", chat=7, mention=False, attachments=[share])
    await slack.say(1, "help", chat=7, attachments=[share])
    await inbox.heard("help")
    assert [(message.text, message.addressed) for message in inbox.messages] == [
        ("funny\n\n[Forwarded]\n> ask @Person 3", False),
        ("help\n\n[Forwarded]\n> ask @Person 3", True),
    ]


LEDGER = {
    "type": "table",
    "rows": [
        [{"type": "raw_text", "text": text} for text in ("Item", "Debit", "Credit")],
        [rich({"type": "text", "text": "R&D |\n<misc>"}), None, {"type": "raw_number", "value": 5}],
        [rich({"type": "link", "url": "https://a.example", "text": "Rent"}), rich({"text": "7"}), rich()],
    ],
}
LEDGER_READ = "| Item | Debit | Credit |\n| R&D \\| <misc> |  | 5 |\n| Rent (https://a.example) | 7 |  |"
PASTED = [{"id": 1, "fallback": "[no preview available]", "blocks": [LEDGER]}]


@pytest.mark.parametrize("fields", [{"attachments": PASTED}, {"blocks": [LEDGER]}])
async def test_a_pasted_table_is_read_cell_by_cell(slack, inbox, fields):
    await slack.say(1, "Debit", **fields)
    assert (await inbox.heard("")).text == f"Debit\n{LEDGER_READ}"


async def test_a_forward_has_its_table_and_names_the_file_that_it_leaves_out(slack, inbox):
    original = [{"message": {"attachments": PASTED}}]
    await slack.forward(1, "Costs", message_blocks=original, files=[{"id": "F1", "name": "q3.pdf"}])
    text = (await inbox.heard("")).text
    assert "> | Item | Debit | Credit |" in text and text.endswith("cannot open from a forward: q3.pdf]")


async def test_a_channel_is_named_if_its_mentioner_may_see_it(slack, inbox):
    slack.channels = {
        "C1": {"name": "general"},
        "C2": {"name": "board", "is_private": True, "members": [slack.user(1)]},
    }
    slack.profiles[slack.user(3)] = {"is_restricted": True}
    for person in (1, 2, 3):
        await slack.say(person, "", markup="<#C1> <#C2|> <#C3>")
        await until(lambda person=person: len(inbox.messages) == person)
    assert [m.text for m in inbox.messages] == ["#general #board #C3", "#general #C2 #C3", "#C1 #C2 #C3"]


@pytest.mark.parametrize("restarted", [False, True])
async def test_a_mention_under_a_file_brings_the_file_once(slack, restarted):
    async with listening(slack.channel()) as inbox:
        thread = await slack.say(2, "", chat=7, mention=False, files=[("q3.txt", "text/plain", b"sales")])
        await inbox.heard("")
        if not restarted:
            await ask_twice(slack, inbox, thread)
    if restarted:
        async with listening(slack.channel(), inbox):
            await ask_twice(slack, inbox, thread)
    assert [([file.name for file in m.attachments], m.forwarded) for m in inbox.messages[1:]] == [
        (["q3.txt"], True),
        ([], False),
    ]


async def ask_twice(slack, inbox, thread):
    for text in ("sum this up", "thanks"):
        await slack.say(1, text, place=thread)
        await inbox.heard(text)
