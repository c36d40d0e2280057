import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sayso.adapters.markdown import split_markdown

parse = MarkdownIt().parse
limits = st.integers(60, 200)
words = st.sampled_from(["a", "word", "end.", "😀", "語" * 70, "`x`", "a ```b", "  ", "x" * 300])
lines = st.lists(words, max_size=12).map(lambda some: " ".join(["so", *some]))
bodies = st.lists(lines | st.just(""), min_size=1, max_size=6).map("\n".join)
code = st.builds(
    "{0}{1}\n{2}\n{0}".format, st.sampled_from(["```", "````", "~~~"]), st.sampled_from(["", "py"]), bodies
)
documents = st.lists(bodies | code, max_size=5).map("\n".join)


def letters(text):
    """Each visible character, with the language of the code block that it is in, if any."""
    return [
        (letter, token.info if token.type == "fence" else None)
        for token in parse(text)
        for letter in "".join(token.content.split())
    ]


@pytest.mark.slow
@given(documents, limits)
def test_every_character_arrives_in_order_in_its_own_kind_of_block(text, limit):
    assert [letter for part in split_markdown(text, limit) for letter in letters(part)] == letters(text)


@pytest.mark.slow
@given(documents, limits)
def test_no_part_leaves_a_code_block_open(text, limit):
    for part in split_markdown(text, limit):
        assert parse(part + "\n\nafter")[-2].content == "after"


@pytest.mark.slow
@given(
    st.lists(st.text() | st.sampled_from(["```", "~~~", "\n", "\r\n", " ", "`" * 90])).map("".join), limits
)
def test_any_text_gives_parts_that_fit_and_lose_nothing(text, limit):
    parts = split_markdown(text, limit)
    assert all(part.strip() and len(part) <= limit for part in parts)
    arrived = iter("".join(parts))
    assert all(letter in arrived for letter in text if not letter.isspace() and letter not in "`~")


def test_text_that_fits_is_left_alone():
    text = "# Title\n\n- one\n  ```sh\n  ls\n\n  ```\n\n\nend"
    assert split_markdown(text, len(text)) == [text]


def test_a_long_code_block_keeps_its_language_lines_and_indentation():
    code = [f"    print({number})" for number in range(330)]
    parts = split_markdown("```python\n" + "\n".join(code) + "\n```", 2000)
    assert len(parts) == 3
    assert all(part.startswith("```python\n") and part.endswith("\n```") for part in parts)
    assert [line for part in parts for line in part.split("\n")[1:-1]] == code


def test_a_block_that_is_still_being_written_is_closed():
    assert split_markdown("```js\nlet a", 100) == ["```js\nlet a\n```"]


def test_a_shorter_fence_inside_a_block_is_code():
    parts = split_markdown("````md\n```\n" + "line\n" * 20 + "```\n````", 80)
    assert [(part[:7], part[-5:]) for part in parts] == [("````md\n", "\n````")] * 2


def test_prose_is_cut_between_paragraphs_then_sentences():
    assert split_markdown("One.\n\nTwo two. Three three three.", 20) == [
        "One.\n\nTwo two. ",
        "Three three three.",
    ]


def test_blank_text_has_no_parts():
    assert split_markdown(" \n\n", 100) == []
