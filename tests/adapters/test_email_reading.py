"""Which mail is believed, and what is read from it and written back. No server is needed."""

import subprocess
import sys
from email import message_from_bytes, policy
from email.message import EmailMessage

import pytest
from hypothesis import given, strategies
from hypothesis import settings as examples
from pydantic import ValidationError

from fakes.email_servers import BOT, SERVER, letter, settings
from sayso.adapters.email.body import MOST_PARTS, Body, without_history
from sayso.adapters.email.drawing import draw
from sayso.adapters.email.head import Dropped, Head, our_id
from sayso.runner.channel import Button, File, Person, Post

PASS = f"{SERVER}; dmarc=pass header.from=example.org"


def sender(raw):
    return Head(raw).sender(settings())


def drawn(post, answered=None):
    raw = draw(post, BOT, "person1@example.org", our_id("key", "", "bot.example"), answered)
    return message_from_bytes(raw, policy=policy.default)


@pytest.mark.parametrize(
    "results",
    [
        PASS,
        "MX.Bot.Example;\r\n\tspf=none;\r\n\tdmarc=pass (p=NONE) header.from=Example.org;",
        f"{SERVER}; dkim=pass (2048-bit key; unprotected) header.d=example.org; dmarc=none",
        f'{SERVER}; dkim=pass header.i=@example.org header.b="a/b+"; arc=pass (i=1 spf=pass); '
        "spf=pass smtp.mailfrom=SRS0=a=b@fwd.example; dmarc=pass (p=NONE dis=NONE) header.from=example.org",
        f"{SERVER}; dkim=fail header.i=@other.example; dkim=pass header.i=@example.org",
    ],
)
def test_dmarc_or_aligned_dkim_proves_the_sender(results):
    assert sender(letter(1, "hi", authentication_results=results)) == Person(
        "email:person1@example.org", "Person 1"
    )


@pytest.mark.parametrize(
    "results",
    [
        None,
        "???",
        f"{SERVER}; none",
        "spf=pass smtp.mailfrom=example.org; dmarc=pass action=none header.from=example.org",
        "mx.other.example; dmarc=pass header.from=example.org",
        f"{SERVER}.other.example; dmarc=pass header.from=example.org",
        f"{SERVER}; spf=pass smtp.mailfrom=person1@example.org",
        f"{SERVER}; dmarc=pass",
        f"{SERVER}; dmarc=pass header.from=other.example",
        f"{SERVER}; dmarc=fail header.from=example.org; dkim=pass header.d=example.org",
        f"{SERVER}; dkim=pass header.d=other.example header.i=@example.org",
        f"{SERVER}; dkim=pass header.d=notexample.org",
        f"{SERVER}; dkim=pass header.d=org",
        f"{SERVER}; spf=pass (; dmarc=pass header.from=example.org )",
        f'{SERVER}; spf=pass smtp.mailfrom="a; dmarc=pass header.from=example.org "@other.example',
        f"{SERVER}; dmarc=fail header.from=example.org\r\nAuthentication-Results: {PASS}",
        f"mx.other.example; none\r\nAuthentication-Results: {PASS}",
    ],
)
def test_any_other_result_proves_nothing(results):
    with pytest.raises(Dropped, match=r"Authentication-Results|DMARC"):
        sender(letter(1, "hi", authentication_results=results))


@pytest.mark.parametrize(
    "author",
    [
        None,
        "person1@example.org, person2@example.org",
        "person1@example.org\r\nFrom: person2@example.org",
        "person1@example.org <mallory@other.example>",
        '"person1@example.org" <mallory@other.example>',
        "=?utf-8?q?person1?=@example.org",
        "\u212aim@example.org",
        "../person1@example.org",
    ],
)
def test_from_must_be_one_plain_address_of_the_proven_domain(author):
    with pytest.raises(Dropped, match="From"):
        sender(letter(1, "hi", From=author))


@pytest.mark.parametrize("to", ["mallory@other.example", None, f"{BOT}\r\nTo: mallory@other.example"])
def test_a_signed_mail_to_someone_else_cannot_be_passed_on(to):
    with pytest.raises(Dropped, match="To"):
        sender(letter(1, "hi", to=to, cc=BOT))


def test_an_id_is_lower_case_and_other_domains_are_guests():
    results = f"{SERVER}; dmarc=pass header.from=other.example"
    raw = letter(
        1, "hi", From="Zoë Q. <Zoe@Other.Example>", authentication_results=results, auto_submitted="no"
    )
    assert sender(raw) == Person("email:zoe@other.example", "Zoë Q.", guest=True)


@pytest.mark.parametrize(
    "fields",
    [
        {"auto_submitted": "auto-replied"},
        {"precedence": "Bulk"},
        {"list_id": "<news.example.org>"},
        {"x_autoreply": "yes"},
        {"return_path": "<>"},
        {"content_type": "multipart/report; report-type=delivery-status"},
        {"From": "MAILER-DAEMON@example.org"},
        {"From": "no-reply@example.org"},
        {"From": BOT, "authentication_results": f"{SERVER}; dmarc=pass header.from=bot.example"},
    ],
)
def test_machines_get_no_reply(fields):
    with pytest.raises(Dropped, match="automatic"):
        sender(letter(1, "hi", **fields))


@pytest.mark.parametrize(
    "history",
    [
        f"\n\nOn Mon, 4 May 2026 at 09:30, <{BOT}> wrote:\n\n> Old\n>\n> > Older",
        f"\n\nOn Mon, May 4, 2026 at 9:30 AM sayso <\n{BOT}> wrote:\n\n> Old\n\n-- \nSales",
        f"\nAm 04.05.26 um 09:30 schrieb {BOT}:\n> Old",
        f"\n\n> On 4 May 2026, at 09:30, {BOT} wrote:\n>\n> Old",
        f"\n\n{'_' * 32}\nFrom: {BOT} <{BOT}>\nSent: Monday\nTo: Sales\n\nOld",
        f"\n\n-----Original Message-----\nFrom: {BOT}\nSent: Monday\n\nOld",
    ],
)
def test_quoted_history_is_stripped(history):
    new = "Try this at 10:00\n\n    if x:\n        y()"
    assert without_history(new + history, BOT) == new


@pytest.mark.parametrize(
    "text",
    [
        "On Monday at 9:30, sayso wrote:\n> Red or blue?\nBlue.\n> How many?\nTwo.",
        "Thanks.\n\nNow translate this:\n> Guten Tag",
        "What is this?\n\nFrom: sales@example.org\nDate: Monday\n\nPay me",
        "> Only a quote",
    ],
)
def test_quotes_that_are_part_of_the_message_stay(text):
    assert without_history(text, BOT) == text


def test_html_only_mail_is_read():
    html = (
        "<head><style>p {}</style></head><p>Caf&eacute; <b>au</b>\n lait &lt;3</p><ul><li>one<li>two</ul>"
        '<a href="https://example.org/a">the plan</a><pre>if x:\n  y()</pre>'
        f"<div>On Monday at 9:30, {BOT} wrote:<br></div><blockquote><p>Old</p></blockquote>"
    )
    text = without_history(Body(letter(1, html, subtype="html")).text, BOT)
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
    raw = draw(Post(text="Hi"), BOT, "person1@example.org", our_id("key", "f" * 16, "d" * 60), answered)
    assert Head(raw).references == [root, last, last]
    assert (Head(raw).subject, Head(raw).message_id) == ("RE: Plan", our_id("key", "f" * 16, "d" * 60))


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
    code = (
        "import sys, sayso.adapters.email; print({'imapclient', 'aiosmtplib', 'authres'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
