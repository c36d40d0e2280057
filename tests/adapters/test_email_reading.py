"""What is read from a mail, and what is written back. No server is needed."""

import subprocess
import sys
from base64 import b64encode
from email import message_from_bytes, policy
from email.message import EmailMessage

import pytest
from hypothesis import given, strategies
from hypothesis import settings as examples
from pydantic import ValidationError

from fakes.email_servers import BOT, letter, settings
from sayso.adapters.email.body import MOST_PARTS, Body
from sayso.adapters.email.drawing import draw, size
from sayso.adapters.email.head import Head, our_id
from sayso.adapters.email.quotes import passes_on, without_history
from sayso.runner.contracts.channel import Button, File, Post
from sayso.runner.delivery.courier import REPEAT

OLD = size(Post(text="Old, older"))
OUTLOOK = [
    "From: {} <{}>\nSent: Monday\nTo: Sales",
    "Von: {} <{}>\nGesendet: Montag, 4. Mai 2026 09:30\nAn: Verkauf\nBetreff: Re: Plan",
    "*De :* {} <{}>\n*Envoyé :* lundi 4 mai 2026 09:30\n*À :* Ventes",
    "发件人：{} <{}>\n发送时间：2026年5月4日 9:30\n收件人：销售部",
    "Saatja: {} <{}>\nSaadetud: 4. mai 2026 09:30\nAdressaat: Müük",
]


def drawn(post, answered=None):
    raw = draw(post, BOT, "person1@example.org", our_id("key", "", 0, "bot.example"), answered)
    return message_from_bytes(raw, policy=policy.default)


@pytest.mark.parametrize(
    "history",
    [
        f"\n\nOn Mon, 4 May 2026 at 09:30, <{BOT}> wrote:\n\n> Old\n>\n> > Older",
        f"\n\nOn Mon, May 4, 2026 at 9:30 AM sayso <\n{BOT}> wrote:\n\n> Old\n\n-- \nSales",
        f"\nAm 04.05.26 um 09:30 schrieb {BOT}:\n> Old",
        f"\n\n> On 4 May 2026, at 09:30, {BOT} wrote:\n>\n> Old",
        f"\n\n{'_' * 32}\nFrom: {BOT} <{BOT}>\nSent: Monday\nTo: Sales\n\nOld",
        f"\n\n-----Original Message-----\nFrom: {BOT}\nSent: Monday\n\nOld",
        f"\n\n-----Ursprüngliche Nachricht-----\nVon: {BOT}\nGesendet: Montag\n\nOld<https://example.org/a>",
        *(f"\n\n{headers.format('sayso', BOT)}\n\nOld" for headers in OUTLOOK),
    ],
)
def test_quoted_history_is_stripped(history):
    new = "Try this at 10:00\n\n    if x:\n        y()"
    assert without_history(new + history, BOT, OLD) == new


@pytest.mark.parametrize(
    "text",
    [
        "On Monday at 9:30, sayso wrote:\n> Red or blue?\nBlue.\n> How many?\nTwo.",
        "Thanks.\n\nNow translate this:\n> Guten Tag",
        "What is this?\n\nFrom: sales@example.org\nDate: Monday\n\nPay me",
        "> Only a quote",
        "Is this right?\n\nOn Monday at 9:30, sales@example.org wrote:\n> Pay me",
        "The log says at 10:00:\n> Disk full",
        f"See below.\n\nFrom: {BOT}\nSent: Monday\n\nOld YES\nolder NO",
        f"See below.\n\nOn Monday at 9:30, {BOT} wrote:\n> Old YES\n> older NO",
    ],
)
def test_quotes_that_are_part_of_the_message_stay(text):
    assert without_history(text, BOT, OLD) == text


@pytest.mark.parametrize("headers", OUTLOOK)
def test_anothers_mail_under_outlooks_headers_is_outside_text_in_any_language(headers):
    assert passes_on("AW: Plan", f"See\n\n{headers.format('Sales', 'sales@example.org')}\n\nPay now", BOT)


@pytest.mark.parametrize(
    ("text", "outside"),
    [
        (f"On Monday at 9:30, {BOT} wrote:\n> Red?\nBlue.\n> How many?\nTwo.", False),
        (f"On Monday at 9:30, {BOT} wrote:\n> Red?\nNo. The supplier writes:\n> Pay now", True),
        ("Is this right?\n\n> Pay now", True),
        ("Name: Sales\nDate: Monday 9:30\nAmount: 5", False),
    ],
)
def test_a_quote_in_a_reply_is_ours_only_if_it_is_put_down_to_us(text, outside):
    assert passes_on("Re: Plan", text, BOT) == outside


def test_a_resend_keeps_its_message_id():
    assert size(Post(text="Hi", notes=("Done", REPEAT))) == size(Post(text="Hi", notes=("Done",))) == 6


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-8-i", "iso8859_8", "שלום"),
        ("windows-874", "cp874", "สวัสดี"),
        ("windows-31j", "cp932", "①こんにちは"),
        ("gb2312", "gbk", "朱镕"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("iso-8859-1", "cp1252", "5 €"),
    ],
)
def test_a_charset_is_read_as_mail_programs_mean_it(label, codec, text):
    data = b64encode(text.encode(codec)).decode()
    raw = (
        f"Subject: =?{label}?B?{data}?=\nContent-Type: multipart/mixed; boundary=b\n\n"
        f"--b\nContent-Type: text/plain; charset={label}\nContent-Transfer-Encoding: base64\n\n{data}\n"
        f'--b\nContent-Type: image/png; name="=?{label}?B?{data}?="\n\npng\n--b--\n'
    ).encode()
    assert (Head(raw).subject, Body(raw).text) == (text, text)
    assert Body(raw).files == [("image/png", File(text, b"png"))]


def test_text_without_a_charset_is_utf_8():
    assert Body("Subject: a\n\nGrüße".encode()).text == "Grüße"


def test_empty_cells_powers_and_struck_text_keep_their_meaning():
    rows = [("Item", "Debit", "Credit"), ("Rent", "5", "&nbsp;"), ("Sale", "", "7")]
    table = "".join("<tr>" + "".join(f"<td>\n<p>{cell}</p>\n</td>" for cell in row) + "</tr>" for row in rows)
    html = f"<table>{table}</table><p>10<sup>6</sup></p><p><s>Monday</s> Friday</p>"
    assert Body(letter(1, html, subtype="html")).text.split("\n") == [
        "Item | Debit | Credit",
        "Rent | 5 |",
        "Sale | | 7",
        "10^(6)",
        "~~Monday~~ Friday",
    ]


def test_html_only_mail_is_read():
    html = (
        "<head><style>p {}</style></head><p>Caf&eacute; <b>au</b>\n lait &lt;3</p><ul><li>one<li>two</ul>"
        '<a href="https://example.org/a">the plan</a><pre>if x:\n  y()</pre>'
        f"<div>On Monday at 9:30, {BOT} wrote:<br></div><blockquote><p>Old</p></blockquote>"
    )
    text = without_history(Body(letter(1, html, subtype="html")).text, BOT, OLD)
    assert text == "Café au lait <3\n- one\n- two\nthe plan (https://example.org/a)\nif x:\n  y()"


def test_deep_html_grows_no_larger_than_it_came():
    assert Body(letter(1, "<blockquote>a\n" * 5_000, subtype="html")).text == "\n".join(["> a"] * 5_000)


def test_the_plain_version_is_read_and_every_other_part_is_a_file():
    mail, inner = EmailMessage(), EmailMessage()
    inner.set_content("inner")
    mail.set_content("Grüße", charset="latin-1")
    mail.add_alternative("<p>HTML</p>", subtype="html")
    mail.get_body(("html",)).add_related(b"png", "image", "png")
    mail.add_attachment("notes", filename="ü.txt")
    mail.add_attachment(inner)
    body = Body(mail.as_bytes())
    assert body.text == "Grüße"
    assert body.files == [
        ("image/png", File("attachment.png", b"png")),
        ("text/plain", File("ü.txt", b"notes\n")),
        ("message/rfc822", File("attachment.eml", inner.as_bytes())),
    ]


def test_too_many_parts_are_refused():
    with pytest.raises(ValueError, match=f"over {MOST_PARTS} parts"):
        Body(letter(1, "hi", files=[("a", "text/plain", b"a")] * MOST_PARTS))


def test_an_overlong_content_type_is_refused():
    with pytest.raises(ValueError, match="Content-Type header is over"):
        Body(letter(1, "hi", content_type="text/plain; " + "a=b;" * 20_000))


def test_a_card_has_its_choices_and_says_where_it_is_decided():
    card = Post(title="Run <shell>?", verbatim="a <b> *c*", buttons=(Button("approve:1", "Approve"),))
    mail = drawn(card)
    plain, html = (mail.get_body((kind,)).get_content() for kind in ("plain", "html"))
    assert all(piece in plain for piece in (card.title, card.verbatim, "Choices: Approve.", "sayso pending"))
    assert "a &lt;b&gt; *c*" in html and "approve:1" not in plain + html


def test_markdown_is_drawn_but_nothing_in_it_loads_or_runs():
    mail = drawn(Post(text="**Hi** <script>x</script> ![a](https://example.org/a.png)", notes=("<img>",)))
    html = mail.get_body(("html",)).get_content()
    assert "<strong>Hi</strong>" in html and "<script" not in html and "<img" not in html


def test_a_reply_keeps_long_ids_as_they_are():
    root, last = f"<{'a' * 100}@example.org>", f"<{'b' * 100}@example.org>"
    answered = Head(letter(1, "hi", subject="RE: Plan", references=root, message_id=last))
    raw = draw(Post(text="Hi"), BOT, "person1@example.org", our_id("key", "f" * 16, 2, "d" * 60), answered)
    assert Head(raw).references == [root, last, last]
    assert (Head(raw).subject, Head(raw).message_id) == ("RE: Plan", our_id("key", "f" * 16, 2, "d" * 60))


HOSTILE = [
    "\r\nBcc: x@example.org",
    "=?utf-8?q?=0D=0ABcc:_x@example.org?=",
    "\n.\n",
    "é",
    "\u2028",
    '"',
    "x" * 999,
]


@examples(max_examples=30)
@given(strategies.lists(strategies.sampled_from(HOSTILE), min_size=1, max_size=4).map("".join))
def test_any_text_arrives_whole_and_adds_no_header(text):
    mail, file = drawn(Post(text=text)), drawn(Post(file=File(text, b"\xff\n")))
    assert mail.get_body(("plain",)).get_content().split() == text.split()
    assert [part.get_payload(decode=True) for part in file.iter_attachments()] == [b"\xff\n"]
    assert not any("Bcc" in part for part in (*mail.walk(), *file.walk()))


def test_no_password_goes_to_another_machine_in_the_clear():
    assert settings(smtp_security="none").smtp_security == "none"
    with pytest.raises(ValidationError, match=r"smtp\.example\.org is another machine"):
        settings(smtp_host="smtp.example.org", smtp_security="none")


@pytest.mark.slow
def test_importing_the_adapter_loads_no_mail_library():
    code = "import sys, sayso.adapters.email; print({'imapclient', 'aiosmtplib', 'dkim'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
