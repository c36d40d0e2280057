from hypothesis import given
from hypothesis import strategies as st

from fakes.discord import render
from sayso.adapters.discord.drawing import draw, split
from sayso.runner.contracts.channel import CARD_CHARACTERS, Button, Post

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
    assert part.text == r"\@everyone \<@&123> `<@1>` me@here.org"
    assert split(part) == [part]


def test_ids_and_dates_can_be_copied_but_nothing_starts_a_list_a_link_or_an_emoji():
    clean = "discord:12 own-5tnz 2026-12-25 09:30 Why: sales@example.org a>b"
    assert draw(Post(text=clean, plain=True))["content"] == clean
    drawn = draw(Post(text="- a\n # b\n> c\n1. d :tada: https://e", plain=True))
    assert drawn["content"] == "\\- a\n \\# b\n\\> c\n1\\. d \\:tada: https\\://e"


def test_a_table_becomes_a_list_and_a_deep_heading_the_deepest_there_is():
    table = "| **Item** | Note | Cost |\n|---|:-:|--:|\n| `a|b` |  | 3 |\n| c | <@1> | 40 | "
    [part] = split(Post(text=f"#### Plan\n{table}\n\n```\n{table}\n```"))
    listed = "**Item · Note · Cost**\n- `a|b` · \N{EN DASH} · 3\n- c · \\<@1> · 40"
    assert part.text == f"### Plan\n{listed}\n\n```\n{table}\n```"


def test_a_long_listing_fills_its_messages_and_is_cut_between_rows():
    rows = [f"row {number:03}  " + "cell " * 20 + "end" for number in range(30)]
    messages = seen(Post(verbatim="\n".join(rows)))
    assert (len(messages), "\n".join(messages).split("\n")) == (2, rows)


def test_arguments_are_monospace_unless_they_would_end_the_block():
    assert draw(Post(verbatim="echo `date`"))["content"] == "```\necho `date`\n```"
    assert draw(Post(verbatim="a```b"))["content"] == r"a\`\`\`b"
