"""Any post fits Slack's limits, arrives whole and pings nobody."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fakes.slack_rules import block_problems, render
from sayso.adapters.slack.drawing import draw, split
from sayso.runner.contracts.channel import CARD_CHARACTERS, Button, Post

TRICKY = [
    "<@",
    "<@U1>",
    "<!channel>",
    "@here",
    "[x](!here)",
    "<!subteam^S1>",
    "&",
    "\n",
    " ",
    "😀",
    "```\n",
    "**",
]
runs = st.tuples(st.sampled_from(TRICKY) | st.text(max_size=8), st.sampled_from([1, 1, 2, 300, 4100]))
texts = st.lists(runs, max_size=4).map(lambda runs: "".join(text * count for text, count in runs))


def ink(text):
    """All but the white space and fences that splitting may add or drop."""
    return re.sub(r"[\s`~\N{WORD JOINER}]", "", text)


@pytest.mark.slow
@settings(max_examples=80)
@given(texts, texts, texts, st.booleans())
def test_any_post_arrives_whole_in_valid_parts_that_ping_nobody(text, verbatim, note, plain):
    text = re.sub(r"(```|~~~).*", r"\1", text)  # a block's language is repeated in each part
    post = Post(text=text, verbatim=verbatim, notes=(note,), buttons=(Button("1", "Go"),), plain=plain)
    parts = split(post)
    drawn = [draw(part) for part in parts]
    texts, buttons, pings = zip(*map(render, drawn), strict=True)
    assert [problem for args in drawn for problem in block_problems(args)] == []
    assert not any(pings)
    assert buttons[-1] == {"Go": "1"} and not any(buttons[:-1])
    assert "".join(part.verbatim for part in parts) == verbatim
    assert ink("".join(texts)) == ink(text + verbatim + note) or not ink(text + verbatim + note)


@settings(max_examples=30)
@given(texts)
def test_a_card_is_one_message_with_its_arguments_untouched(text):
    verbatim = text[: CARD_CHARACTERS - 10] + "."
    [part] = split(Post(title="Run?", verbatim=verbatim, notes=("Asked",)))
    [code] = draw(part)["blocks"][1]["elements"]
    assert code == {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": verbatim}]}


def test_an_answer_with_many_headings_stays_within_fifty_blocks():
    sections = [f"## Step {number}\n\nDo it.\n\n---\n\nDone." for number in range(40)]
    parts = split(Post(text="\n\n".join(sections), notes=("the receipt",)))
    assert [problem for part in parts for problem in block_problems(draw(part))] == []
    assert "\n\n".join(part.text for part in parts) == "\n\n".join(sections)


def test_comments_in_code_are_not_taken_for_headings():
    assert len(split(Post(text="```sh\n" + "# a comment\n" * 100 + "```"))) == 1


def test_text_and_notes_together_stay_within_one_messages_total():
    parts = split(Post(text="<@" * 4_000, notes=("<@" * 1_000,)))
    assert [problem for part in parts for problem in block_problems(draw(part))] == []


@pytest.mark.parametrize(
    ("post", "notification"),
    [
        (
            Post(
                "## Report\n\n**Three** are late,\nsee [the board](https://a.example) or `ls`.", notes=("✓",)
            ),
            "Report\nThree are late,\nsee the board or ls.",
        ),
        (Post("```py\nif a < b: ...\n```"), "if a &lt; b: ..."),
        (Post("2*3*4", plain=True), "2*3*4"),
        (Post("word " * 200), "word " * 99 + "word…"),
        (
            Post(
                title="Run refund?",
                verbatim='{\n  "cents": 5\n}',
                notes=("Asked by Sales",),
                notify=("slack:U1",),
            ),
            '<@U1> Run refund?\n{ "cents": 5 }\nAsked by Sales',
        ),
    ],
)
def test_a_notification_reads_as_plain_text(post, notification):
    assert draw(post)["text"] == notification


def test_code_that_only_resembles_a_ping_is_left_alone():
    text = "```html\n<!DOCTYPE html><!-- a & b --> List<String> me@here.example\n```"
    assert draw(Post(text=text))["blocks"] == [{"type": "markdown", "text": text}]
