"""What the bot reads in a Slack message beside its text: shares, blocks and attachments."""

import pytest

from fakes.inbox import listening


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
