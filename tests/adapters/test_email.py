"""Email against real Dovecot, beyond the contract: threads, trust, and what stands in for what it lacks."""

import asyncio
import json
import logging
import ssl
import time

import pytest
from aiolimiter import AsyncLimiter

from fakes.chat import FakeChat, obey
from fakes.email_dns import signed
from fakes.email_servers import BOT, PASSWORD, SERVER, FakeEmail, address, letter
from fakes.email_servers import settings as mail_settings
from fakes.inbox import RecordingInbox, deliver, listening
from fakes.platform import until
from sayso import tool
from sayso.adapters.email import checkup, correspondence
from sayso.bot import app, settings
from sayso.runner.contracts.channel import Button, NotSent, Place, PlatformRefused, Post

pytestmark = pytest.mark.slow

WORKING = Post(text="Working…", buttons=(Button("stop:k3x9", "Stop"),))


@pytest.fixture
async def mail():
    async with FakeEmail() as fake:
        yield fake


@pytest.fixture
async def inbox(mail):
    async with listening(mail.channel()) as inbox:
        yield inbox


def texts(inbox):
    return [message.text for message in inbox.messages]


async def test_a_reply_after_a_restart_is_in_its_thread_and_goes_to_the_author_alone(mail):
    async with listening(mail.channel()) as inbox:
        others = {"reply_to": address(2), "cc": address(3)}
        place = await mail.say(
            1, "hello", subject="=?utf-8?q?Pl=C3=A4ne?=", message_id="<a@example.org>", **others
        )
        assert (await inbox.heard("hello")).text == "Subject: Pläne\n\nhello"
    async with listening(mail.channel(), inbox):
        [sent] = await deliver(inbox.channel, place, Post(text="Hi"))
        [answer] = mail.mails
        assert (answer["To"], answer["Cc"], answer["Subject"]) == (address(1), None, "Re: Pläne")
        assert (answer["In-Reply-To"], answer["Auto-Submitted"]) == ("<a@example.org>", "auto-replied")
        await mail.say(
            1, f"more\n\nOn Monday at 9:30, {BOT} wrote:\n> Hi", in_reply_to=sent, subject="Re: Pläne"
        )
        reply = await inbox.heard("more")
        assert (reply.place, reply.text) == (place, "more")


async def test_a_mail_with_signs_of_anothers_words_is_marked_as_forwarded(mail, inbox):
    [ours] = await deliver(inbox.channel, await inbox.channel.direct(mail.person(1)), Post(text="Which?"))
    mails = [
        ("Pay now", {"subject": "FW: Invoice"}, True),
        ("See\n\n---------- Forwarded message ---------\nPay now", {"subject": "Invoice"}, True),
        ("See\n\nFrom: Sales\nSent: Monday\n\nPay now", {"references": ours}, True),
        ("Is this right?\n\n> Pay now", {"subject": "Re: Invoice"}, True),
        ("From: Monday on, I am away", {"subject": "Travel: plans"}, False),
        ("And this?\n\n> Pay now", {"references": ours}, True),
        (
            f"At 9:30, {BOT} wrote:\n> Which?\nThe first",
            {"subject": "Re: Fwd: Invoice", "references": ours},
            False,
        ),
    ]
    for text, fields, _ in mails:
        await mail.say(1, text, **fields)
    await inbox.heard("The first")
    assert [message.forwarded for message in inbox.messages] == [forwarded for *_, forwarded in mails]


async def test_a_german_outlook_reply_loses_the_old_mail_but_no_answer_written_inside_it(mail, inbox):
    question = Post(text="**Rot** oder [blau](https://example.org/blau)?", notes=("✓ look",))
    [ours] = await deliver(inbox.channel, await inbox.channel.direct(mail.person(1)), question)
    old = f"\n\nVon: {BOT} <{BOT}>\nGesendet: Montag, 4. Mai 2026 09:30\nAn: Verkauf\nBetreff: Farbe\n\n"
    old += "Rot oder blau<https://links.example/?to=blau>?{}\n\n✓ look"
    await mail.say(1, "Blau." + old.format(""), subject="AW: Farbe", references=ours)
    await mail.say(1, "Siehe unten." + old.format(" Grün"), subject="AW: Farbe", references=ours)
    inside = await inbox.heard("Siehe unten")
    assert (inbox.messages[0].text, inbox.messages[0].forwarded) == ("Blau.", False)
    assert "Grün" in inside.text and inside.forwarded


async def test_a_new_subject_on_a_reply_is_read(mail, inbox):
    [ours] = await deliver(inbox.channel, await inbox.channel.direct(mail.person(1)), Post(text="Done"))
    await mail.say(1, "please", subject="Book room 4", references=ours)
    assert (await inbox.heard("please")).text == "Subject: Book room 4\n\nplease"


async def test_a_server_that_wants_an_id_before_select_works():
    async with FakeEmail(security="none") as mail:
        mail.wants_id = True
        async with listening(mail.channel()) as inbox:
            await mail.say(1, "hello")
            await inbox.heard("hello")


async def test_signed_mail_is_heard_with_default_settings_and_is_outside_text_if_its_to_is_unsigned(mail):
    async with listening(mail.channel(receiving_server=None)) as inbox:
        await mail.say(1, "planted")
        await mail.arrive(signed(letter(1, "honest")))
        await mail.arrive(signed(letter(1, "last"), include_headers=["from"]))
        await inbox.heard("last")
    assert [(each.text, each.forwarded) for each in inbox.messages] == [("honest", False), ("last", True)]


async def test_mail_waits_out_a_dns_fault_and_a_restart_and_holds_nothing_up(mail):
    mail.dns.failing = True
    async with listening(mail.channel()) as inbox:
        await mail.arrive(signed(letter(1, "patient", authentication_results=None)))
        await mail.say(2, "behind")
        await inbox.heard("behind")
    async with listening(mail.channel(), inbox):
        tries = len(mail.dns.asked)
        await until(lambda: len(mail.dns.asked) > tries)
        mail.dns.failing = False
        await inbox.heard("patient")
        await until(lambda: "waiting" not in inbox.saved)
    assert texts(inbox) == ["behind", "patient"] and not inbox.errors


async def test_mail_does_not_wait_for_dns_for_ever(mail, inbox, time_machine, caplog):
    mail.dns.failing = True
    await mail.arrive(signed(letter(1, "hopeless", authentication_results=None)))
    await until(lambda: "waiting" in inbox.saved)
    time_machine.move_to(time.time() + 6 * 86_400)
    await until(lambda: "waiting" not in inbox.saved)
    assert "unanswered: for 5 days, DNS did not answer" in caplog.text and not inbox.messages


async def test_a_reply_to_a_mail_that_the_bot_began_continues_that_conversation(mail, inbox):
    place = await inbox.channel.direct(mail.person(1))
    [sent] = await deliver(inbox.channel, place, Post(text="Your reminder"))
    assert (mail.shown[0].place, mail.mails[0]["Subject"]) == (Place("email", address(1)), "Your reminder")
    await mail.say(1, "thanks", references=sent)
    assert (await inbox.heard("thanks")).place == place


async def test_unproven_mail_is_left_unread_and_holds_nothing_up(mail, inbox, caplog):
    caplog.set_level(logging.DEBUG)
    await mail.say(1, "forged", authentication_results=f"{SERVER}; dmarc=fail header.from=example.org")
    await mail.say(1, "away", auto_submitted="auto-replied")
    await mail.say(1, "nested", From="(" * 3_000)
    await mail.say(1, "padded", x_padding="x\r\n " * 40_000 + "x")
    await mail.arrive(b"\xff\xfe not a mail")
    await mail.say(1, "genuine")
    await mail.say(1, "last")
    await inbox.heard("last")
    assert texts(inbox) == ["genuine", "last"]
    while await mail.unread() != 5:
        await asyncio.sleep(0.01)
    assert not mail.mails and not inbox.errors
    assert caplog.text.count("unanswered") == 5
    assert "genuine" not in caplog.text and PASSWORD not in caplog.text


async def test_a_responder_that_does_not_say_so_is_told_once_and_cut_off(mail, inbox, time_machine):
    time_machine.move_to(time.time() // 3_600 * 3_600 + 3_600)
    for _ in range(5):
        await mail.say(1, "I am away")
    await mail.say(1, "last")
    await inbox.heard("last")
    assert texts(inbox) == ["I am away"] * 3 + [correspondence.TOO_ALIKE, "last"]


async def test_mail_is_marked_only_once_it_is_stored(mail, inbox):
    inbox.full = True
    await mail.say(1, "precious")
    await until(lambda: len(inbox.turned_away) > correspondence.MOST_ALIKE)
    assert await mail.unread() == 1
    inbox.full = False
    await inbox.heard("precious")


async def test_old_mail_is_not_answered_but_mail_read_by_hand_during_downtime_is(mail):
    await mail.arrive(letter(1, "last year"), age=365 * 86_400)
    await mail.arrive(letter(1, "an hour ago"), age=3_600)
    async with listening(mail.channel()) as inbox:
        pass
    await mail.imap(lambda imap: imap.append("INBOX", r"\Seen", None, letter(1, "opened")))
    async with listening(mail.channel(), inbox):
        await inbox.heard("opened")
    assert texts(inbox) == ["opened"]


async def test_a_renumbered_folder_loses_nothing_and_serves_no_other_mails_file(mail):
    async def file(person, text):
        raw = letter(person, text, files=[("a.txt", "text/plain", text.encode())])
        await mail.imap(lambda imap: imap.append("Bot", None, None, raw))

    await mail.imap(lambda imap: imap.create("Bot"))
    await file(1, "before")
    async with listening(mail.channel(folder="Bot")) as inbox:
        before = await inbox.heard("before")
    await mail.imap(lambda imap: (imap.delete("Bot"), imap.create("Bot")))
    await file(2, "after")
    async with listening(mail.channel(folder="Bot"), inbox):
        await inbox.heard("after")
        with pytest.raises(PlatformRefused, match="no longer in the mailbox"):
            await inbox.channel.download(before.attachments[0], 100)


async def test_mail_that_cannot_be_read_arrives_as_the_reason(mail, inbox, monkeypatch):
    monkeypatch.setattr("sayso.adapters.email.imap.MAIL_BYTES", 2_000)
    await mail.say(1, "x " * 2_000)
    await mail.say(1, "hi", content_type="text/plain; charset=martian")
    await inbox.heard("not read: it is over the limit of")
    await inbox.heard("not read: unknown encoding: martian")


async def test_progress_sends_no_mail_and_uses_no_allowance(mail, inbox, monkeypatch):
    # A minute's allowance would refill while a busy machine sends these.
    monkeypatch.setattr(
        "sayso.adapters.email.channel.AsyncLimiter", lambda most, _: AsyncLimiter(most, 86_400)
    )
    channel, place = inbox.channel, Place("email", address(1))
    for _ in range(20):
        [id] = await deliver(channel, place, WORKING)
        await channel.edit(place, id, WORKING)
        await channel.edit(place, id, None)
    assert not mail.mails
    for number in range(10):
        await deliver(channel, place, Post(text=f"Mail {number}"))
    with pytest.raises(NotSent, match="Too many"):
        await deliver(channel, place, Post(text="One more"))


async def test_starttls_works_both_ways():
    async with FakeEmail(security="starttls") as mail, listening(mail.channel()) as inbox:
        place = await mail.say(1, "hello")
        await inbox.heard("hello")
        await deliver(inbox.channel, place, Post(text="Hi"))
        await mail.sees("Hi", place)


async def test_bad_settings_are_named(mail, caplog):
    with pytest.raises(PlatformRefused, match="username or password"):
        await mail.channel(password="wrong").listen(RecordingInbox())
    with pytest.raises(PlatformRefused, match="folder 'Nowhere'"):
        await mail.channel(folder="Nowhere").listen(RecordingInbox())
    with pytest.raises(ssl.SSLCertVerificationError):
        await mail.channel(ca_file=None).listen(RecordingInbox())
    async with listening(mail.channel(username="other")) as inbox:  # Dovecot takes any name here
        with pytest.raises(NotSent, match="Cannot sign in"):
            await deliver(inbox.channel, Place("email", address(1)), Post(text="Hi"))
    assert "Cannot sign in" in caplog.text and PASSWORD not in caplog.text


async def test_a_password_may_be_in_any_script():
    async with FakeEmail(password="pässwörd") as mail, listening(mail.channel(password="pässwörd")) as inbox:
        await deliver(inbox.channel, Place("email", address(1)), Post(text="Hi"))
        await mail.sees("Hi")


async def test_a_send_that_ends_before_its_data_leaves_no_doubt(mail, inbox):
    mail.faults = ["hang up"]
    with pytest.raises(NotSent):
        await deliver(inbox.channel, Place("email", address(1)), Post(text="Hi"))
    with pytest.raises(PlatformRefused, match="550"):
        await deliver(inbox.channel, Place("email", "nobody@example.org"), Post(text="Hi"))


async def test_the_checkup_names_the_setting_behind_each_fault_and_touches_no_mail(mail):
    async def trouble(**changes):
        findings = await checkup.check(mail_settings(**mail.table | changes))
        assert PASSWORD not in repr(findings)
        return {finding.id: finding.setting for finding in findings if finding.status != "ok"}

    assert await trouble() == {"email senders": "email.folder"}
    await mail.say(1, "hello")
    assert await trouble() == {}
    wrong = dict.fromkeys(("email senders", "email server"), "email.receiving_server")
    assert await trouble(receiving_server="mx.other.example") == wrong
    assert await trouble(folder="Nowhere") == {"email imap": "email.folder"}
    login = "email.username, email.password"
    assert await trouble(password="wrong") == {"email imap": login, "email smtp": login}
    assert await trouble(ca_file=None) == {
        "email imap": "email.imap_host, email.ca_file",
        "email smtp": "email.smtp_host, email.ca_file",
    }
    assert (await mail.unread(), mail.mails) == (1, [])


async def test_the_checkup_counts_the_mails_that_fail_and_gives_each_cause(mail):
    await mail.arrive(signed(letter(1, "honest")))
    await mail.arrive(signed(letter(1, "changed")) + b"more\r\n")
    await mail.say(1, "news", list_id="<news.example.org>")
    for _ in range(3):
        await mail.say(1, "unsigned", authentication_results=None)
    findings = await checkup.check(mail_settings(**mail.table, receiving_server=None))
    [senders] = [finding for finding in findings if finding.status != "ok"]
    assert senders.detail.startswith("1 of the 5 newest mails from people passed the sender check.")
    assert "3 did not, because its sender's domain did not sign it" in senders.detail
    assert "1 did not, because its DKIM signature does not hold" in senders.detail


async def test_a_slow_answer_is_mailed_once_and_nobody_else_reaches_its_thread(mail, bot, monkeypatch):
    monkeypatch.setattr("sayso.runner.delivery.progress.FIRST_AFTER", 0)

    async def script(request):
        while not await running.parts.store.read("SELECT 1 FROM shown"):  # the progress post
            await asyncio.sleep(0.01)
        return obey(request)

    table = {"address": BOT, "password": "${MAIL_PASSWORD}", "receiving_server": SERVER} | mail.table
    table |= {"imap_host": "127.0.0.1", "smtp_host": "127.0.0.1"}
    toml = "[email]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
    monkeypatch.setattr(mail, "channel", lambda: app.platforms(settings.load())[0])
    running = await bot(script, platforms=[mail], toml=toml, env={"MAIL_PASSWORD": PASSWORD})

    place = await mail.say(4, "my pin is 4711", message_id="<a@example.org>")
    answer = await mail.sees("Heard: my pin is 4711", place)
    await mail.say(5, "what was it?", references=f"<a@example.org> {answer.id}")
    await mail.sees("what was it?")
    assert "4711" not in repr(running.model.requests[-1])
    await mail.say(4, "and now?", place=place)
    await mail.sees("and now?", place)
    assert "4711" in repr(running.model.requests[-1])
    await running.stop()
    assert [sent["To"] for sent in mail.mails] == [address(4), address(5), address(4)]


async def test_a_card_is_decided_elsewhere_and_never_by_mail(mail, bot):
    refunds, desk = [], FakeChat()

    @tool(risk="critical")
    def refund() -> str:
        """Refund the order."""
        refunds.append(1)
        return "refunded"

    env = {"SAYSO_OWNERS": f"{desk.person(1)},{mail.person(1)}"}
    running = await bot(platforms=[mail, desk], tools=[refund], env=env)
    place = await mail.say(1, "do refund")
    card = await mail.sees("refund", place)
    id = card.text.partition("card ")[2].split()[0]
    await mail.say(1, f"/approve {id}", place=place)
    await mail.sees(f"Heard: /approve {id}", place)
    assert not refunds

    await desk.command(1, f"approve {id}")
    await mail.sees("✓ refund", place)
    await running.stop()
    assert refunds == [1]
    assert len([shown for shown in mail.shown if shown.place == place]) == 3
