"""Any post fits Slack's limits, arrives whole and pings nobody."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from fakes.slack_rules import block_problems, render
from sayso.adapters.slack.drawing import draw, split
from sayso.runner.channel import CARD_CHARACTERS, Button, Post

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


def test_code_that_only_resembles_a_ping_is_left_alone():
    text = "```html\n<!DOCTYPE html><!-- a & b --> List<String> me@here.example\n```"
    assert draw(Post(text=text))["blocks"] == [{"type": "markdown", "text": text}]
