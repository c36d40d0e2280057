import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from fakes.telegram import units
from sayso.adapters.telegram.drawing import MOST_MARKUP, draw, keyboard, split
from sayso.runner.contracts.channel import Button, Post

SYNTAX = [
    *("**", "*", "_", "~~", "`", "\n```py\n", "\n```\n", "\n", "\n\n", " ", "    ", "\n> ", "\n- ", "\n# "),
    *("<div>", "<!--", "<", "||", "$", "|", "\n|-|-|\n", "[", "](", ")", "![", "]: ", "\\", '"', "@", "😀"),
]
# A list of pieces, repeated so that it spans messages. None stands for a word that occurs only once.
texts = st.builds(
    lambda pieces, times: "".join(piece or f" Q{n}Q " for n, piece in enumerate(pieces * times)),
    st.lists(st.none() | st.sampled_from(SYNTAX), max_size=25),
    st.sampled_from([1, 3, 120]),
)


def drawn(post):
    return [draw(part, {}) for part in split(post)]


def styles(text):
    encoded = str(text).encode("utf-16-le")
    return [
        (e.type, encoded[2 * e.offset : 2 * (e.offset + e.length)].decode("utf-16-le")) for e in text.entities
    ]


def assert_valid(text):
    assert str(text).strip()
    assert units(str(text)) <= 4096
    assert len(text.entities) <= 100
    assert all(e.length > 0 and e.offset + e.length <= units(str(text)) for e in text.entities)


@pytest.mark.slow
@settings(max_examples=60)
@given(texts, st.booleans())
@example(">" * 200 + " Q1Q", False)
@example("*" * 1500 + "Q1Q" + "*" * 1500, False)
@example("|a|\n|-|\n|Q1Q|Q2Q|\n\n[Q3Q]: /Q4Q\n\n```py Q5Q\nQ6Q\n```", False)
@example("**Q1Q** " * 400, False)
def test_any_markdown_arrives_whole_in_valid_parts(source, plain):
    parts = drawn(Post(text=source, plain=plain))
    for part in parts:
        assert_valid(part)
    languages = {entity.language for part in parts for entity in part.entities}
    words = [
        word for word in re.findall(r"Q\d+Q", source) if not any(word in (name or "") for name in languages)
    ]
    assert re.findall(r"Q\d+Q", "".join(map(str, parts))) == words


@settings(max_examples=40)
@given(
    st.text(max_size=30), st.sampled_from([1, 400]), st.sampled_from(["text", "title", "verbatim", "notes"])
)
@example("😀", 9000, "verbatim")
@example("@", 9000, "notes")
def test_any_literal_text_arrives_whole_with_the_buttons_last(piece, times, field):
    source, buttons = f"<{piece * times}>", (Button("a", "A"),)
    post = Post(**{field: (source,) if field == "notes" else source}, buttons=buttons, plain=True)
    parts = drawn(post)
    for part in parts:
        assert_valid(part)
    assert re.sub(r"[\s\u2060]", "", "".join(map(str, parts))) == re.sub(r"[\s\u2060]", "", source)
    assert [part.buttons for part in split(post)] == [()] * (len(parts) - 1) + [buttons]


def test_markdown_becomes_entities_counted_in_utf16():
    [text] = drawn(Post(text="# 😀 Plan\n*a* ~~b~~ `c` [d](https://example.com)\n\n> e\n\n3. f\n   - g"))
    assert str(text) == "😀 Plan\n\na b c d\n\ne\n\n3. f\n    • g"
    assert styles(text) == [
        ("bold", "😀 Plan"),
        ("italic", "a"),
        ("strikethrough", "b"),
        ("code", "c"),
        ("text_link", "d"),
        ("blockquote", "e"),
    ]


@pytest.mark.parametrize(
    "source", ["List<String>", "<div>\nhi\n</div>", "a || b || c", "$5 or $6", "me@x.org"]
)
def test_what_only_looks_like_markup_is_left_alone(source):
    [text] = drawn(Post(text=source))
    assert (str(text), text.entities) == (source, [])


def test_code_keeps_its_characters_and_its_language_in_every_part():
    parts = drawn(Post(text="```python\n" + "@cache\n" * 1000 + "```"))
    assert len(parts) > 1
    assert all([entity.language for entity in part.entities] == ["python"] for part in parts)
    assert "\n".join(map(str, parts)).split("\n") == ["@cache"] * 1000


def test_a_table_is_a_line_for_each_row_with_every_cell():
    [text] = drawn(
        Post(text="Owed:\n| Who | Sum |\n|---|--:|\n| **Ann** |5|\n|`a\\|b`||extra|\nThat is all.")
    )
    assert str(text) == "Owed:\n\nWho | Sum\n• Ann | 5\n• a|b |  | extra\n\nThat is all."
    assert styles(text) == [("bold", "Who | Sum"), ("bold", "Ann"), ("code", "a|b")]


def test_lines_in_a_list_and_tabs_in_code_keep_their_indent():
    [text] = drawn(Post(text="- a\n  b\n\n```go\nif a {\n\tb\n}\n```"))
    assert str(text) == "• a\n    b\n\nif a {\n    b\n}"


def test_more_markup_than_can_be_parsed_quickly_is_shown_as_written():
    source = "![*a*" * MOST_MARKUP
    assert "".join(map(str, drawn(Post(text=source)))) == source


def test_buttons_pair_up_unless_a_phone_would_cut_a_label():
    rows = [["Approve", "Deny"], ["Edit"], ["The second of three quotes"], ["For this task", "For an hour"]]
    buttons = tuple(Button(label, label) for row in rows for label in row)
    assert [[button.text for button in row] for row in keyboard(buttons).inline_keyboard] == rows


def test_half_a_character_is_replaced_rather_than_unsendable():
    assert [str(part) for part in drawn(Post(text="a\ud83db"))] == ["a?b"]
