from hypothesis import given
from hypothesis import strategies as st

from fakes.discord import render
from sayso.adapters.discord.drawing import draw, split
from sayso.runner.channel import CARD_CHARACTERS, Button, Post

markup = st.sampled_from(
    ["`", "```", "\\", "*", "__", "||", "\n", "\n# ", "> ", " ", "https://a.b/c_d_", "<@1>"]
)
pieces = st.lists(markup | st.text(max_size=5), max_size=12).map("".join)
texts = st.builds(lambda piece, times: piece * times, pieces, st.sampled_from([1, 30, 150]))


def seen(post):
    """What a reader sees in each message, having checked that it fits."""
    messages = []
    for drawn in map(draw, split(post)):
        embedded = "".join(embed.description for embed in drawn["embeds"])
        assert len(drawn["content"]) <= 2000 and len(embedded) <= 4096
        assert (embedded or drawn["content"]).strip()
        messages.append(render(embedded or drawn["content"]))
    return messages


def squeezed(text):
    return "".join(text.split())


@given(texts)
def test_a_card_is_one_message_with_its_arguments_character_for_character(text):
    verbatim = f"a{text[: CARD_CHARACTERS - 12]}z"
    assert seen(Post(title="*Run*", verbatim=verbatim, notes=("_why_",))) == [f"*Run*\n{verbatim}\n_why_"]


@given(texts, texts, texts)
def test_literal_text_of_any_length_arrives_whole(text, verbatim, note):
    messages = seen(Post(text=text, plain=True, verbatim=verbatim, notes=(note,)))
    assert squeezed("".join(messages)) == squeezed(text + verbatim + note)


@given(texts)
def test_any_markdown_fits_and_keeps_its_letters(text):
    parts = split(Post(text=text, notes=("receipt",), buttons=(Button("b", "More"),)))
    assert all(len(draw(part)["content"]) <= 2000 and not draw(part)["embeds"] for part in parts)
    arrived = iter("".join(part.text for part in parts))
    assert all(letter in arrived for letter in text if letter.isalnum())
    assert [bool(part.notes and part.buttons) for part in parts] == [False] * (len(parts) - 1) + [True]


def test_mentions_are_shown_as_typed_and_code_is_left_alone():
    [part] = split(Post(text="@everyone <@&123> `<@1>` me@here.org"))
    assert part.text == r"\@everyone \<\@&123\> `<@1>` me@here.org"
    assert split(part) == [part]


def test_arguments_are_monospace_unless_they_would_end_the_block():
    assert draw(Post(verbatim="echo `date`"))["content"] == "```\necho `date`\n```"
    assert draw(Post(verbatim="a```b"))["content"] == r"a\`\`\`b"
