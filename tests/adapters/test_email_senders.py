"""Whose mail is believed. The providers' headers are written for these tests, in the shape of real ones."""

import time
from types import SimpleNamespace

import dkim
import pytest

from fakes.email_dns import serving_dns, signed
from fakes.email_servers import BOT, SERVER, letter, settings
from sayso.adapters.email.head import Dropped
from sayso.adapters.email.imap import Listing
from sayso.adapters.email.proof import MOST_SIGNATURES, prove
from sayso.adapters.email.signatures import NoAnswer
from sayso.runner.contracts.channel import Person

PERSON = Person("email:person1@example.org", "Person 1")
PASS = f"{SERVER}; dmarc=pass header.from=example.org"
NEXT = "\r\nAuthentication-Results: "
MICROSOFT = (
    "spf={0} (sender IP is 192.0.2.1) smtp.mailfrom=example.org; dkim={0} (a remark)\r\n"
    " header.d=example.org;dmarc={0} action=none header.from=example.org;compauth={0} reason=100"
)
# The IMAP host, and the verdicts with a gap for their result.
PROVIDERS = [
    (
        "imap.gmail.com",
        'mx.google.com; dkim={0} header.i=@example.org header.s=a header.b="a/b+"; spf={0} (google.com: a '
        "remark) smtp.mailfrom=person1@example.org; dmarc={0} (p=NONE dis=NONE) header.from=example.org",
    ),
    (
        "imap.mail.yahoo.com",
        "atlas999.free.mail.zz1.yahoo.com;\r\n dkim={0} header.i=@example.org header.s=a;\r\n"
        " spf={0} smtp.mailfrom=example.org;\r\n dmarc={0}(p=NONE,sp=NONE) header.from=example.org;",
    ),
    (
        "imap.mail.me.com",
        'bimi.icloud.com; bimi=skipped reason="a reason"'
        f"{NEXT}dmarc.icloud.com; dmarc={{0}} header.from=example.org"
        f"{NEXT}dkim-verifier.icloud.com; dkim={{0}} (2048-bit key) header.d=example.org"
        f"{NEXT}spf.icloud.com; spf={{0}} (spf.icloud.com: a remark) smtp.mailfrom=person1@example.org",
    ),
    (
        "imap.fastmail.com",
        f"mx9.messagingengine.com; x-csa=none; x-ptr=pass smtp.helo=out.example.org{NEXT}"
        f"mx9.messagingengine.com; arc=none (a remark){NEXT}"
        "mx9.messagingengine.com; dkim={0} header.d=example.org x-bits=2048; dmarc={0} "
        "policy.policy-from=p (p=none,d=none) header.from=example.org; spf={0} smtp.mailfrom=a@example.org",
    ),
    ("outlook.office365.com", MICROSOFT),
    ("outlook.office365.com", MICROSOFT.replace(";dmarc", ";bot.example; dmarc")),
    ("outlook.office365.com", f"mx.microsoft.com 1; {MICROSOFT}"),
    (
        "imap.mail.eu-west-1.awsapps.com",
        "amazonses.com;\r\n spf={0} (spfCheck: a remark) client-ip=192.0.2.1; envelope-from=a@example.org; "
        "helo=out.example.org;\r\n dkim={0} header.i=@example.org;\r\n dmarc={0} header.from=example.org;",
    ),
]
YANDEX = (
    "zz1-0.qloud-c.yandex.net; spf=pass (rule=[mx]) smtp.mail=a@example.org; dkim=pass header.i=@example.org"
)


@pytest.fixture(autouse=True)
async def dns():
    async with serving_dns() as fake:
        yield fake


async def proven(raw, *, fits=True, arrived=None, **changes):
    async def whole(uid):
        return raw

    listing = Listing(1, b"".join(raw.partition(b"\r\n\r\n")[:2]), fits, arrived or time.time())
    return await prove(listing, SimpleNamespace(whole=whole), settings(**changes))


async def sender(raw, **changes):
    return (await proven(raw, **changes)).sender


async def sender_at(host, raw):
    """With default settings."""
    return await sender(raw, imap_host=host, receiving_server=None)


def judged(results, **fields):
    return letter(1, "hi", authentication_results=results, **fields)


def unjudged(**fields):
    return judged(None, **fields)


def passed_by_the_server(raw):
    return f"Authentication-Results: {PASS}\r\n".encode() + raw


# The receiving server's word


@pytest.mark.parametrize(("host", "results"), PROVIDERS)
async def test_a_large_providers_verdict_is_read_with_no_setting_and_no_dns(host, results, dns):
    assert await sender_at(host, judged(results.format("pass"))) == PERSON
    assert not dns.asked


@pytest.mark.parametrize(("host", "results"), PROVIDERS)
@pytest.mark.parametrize("truth", ["none", "fail"])
async def test_a_verdict_planted_under_the_providers_proves_nothing(host, results, truth):
    with pytest.raises(Dropped, match="DMARC"):
        await sender_at(host, judged(results.format(truth) + NEXT + results.format("pass")))


@pytest.mark.parametrize("results", [PASS, YANDEX, *(results.format("pass") for _, results in PROVIDERS)])
@pytest.mark.parametrize("host", ["imap.example.org", "imap.yandex.com"])
async def test_a_verdict_planted_where_the_server_may_add_none_proves_nothing(host, results):
    with pytest.raises(Dropped, match="did not sign"):
        await sender_at(host, judged(results))


async def test_yandex_is_not_believed_even_by_name_but_signed_mail_passes_there():
    assert await sender_at("imap.yandex.com", signed(judged(YANDEX))) == PERSON
    with pytest.raises(Dropped, match="did not sign"):
        await sender(judged(YANDEX), receiving_server=YANDEX.partition(";")[0])


@pytest.mark.parametrize("helo", ["dmarc=pass header.from=example.org", "dkim=pass header.d=example.org"])
async def test_what_ses_repeats_from_the_sender_is_no_verdict(helo):
    results = f"amazonses.com; spf=none; helo=a;{helo}; dmarc=none header.from=example.org"
    with pytest.raises(Dropped, match="did not sign"):
        await sender(judged(results), receiving_server="amazonses.com")


async def test_a_colleague_passes_at_microsoft_alone():
    def colleague(mark):
        return judged(MICROSOFT.format("none"), x_ms_exchange_organization_authas=mark)

    assert await sender_at("outlook.office365.com", colleague("Internal")) == PERSON
    for host, mark in [
        ("imap.gmail.com", "Internal"),
        ("outlook.office365.com", "Anonymous"),
        ("outlook.office365.com", "Internal\r\nX-MS-Exchange-Organization-AuthAs: Anonymous"),
    ]:
        with pytest.raises(Dropped, match="did not sign"):
            await sender_at(host, colleague(mark))


@pytest.mark.parametrize(
    "results",
    [
        PASS,
        "MX.Bot.Example;\r\n\tspf=none;\r\n\tdmarc=pass (p=NONE) header.from=Example.org;",
        f"{SERVER}; dkim=pass (2048-bit key; unprotected) header.d=example.org; dmarc=none",
        f'{SERVER}; dkim=pass header.i=@example.org header.b="a/b+"; arc=pass (i=1 spf=pass); '
        "spf=pass smtp.mailfrom=SRS0=a=b@fwd.example; dmarc=pass (p=NONE dis=NONE) header.from=example.org",
        f"{SERVER}; dkim=fail header.i=@other.example; dkim=pass header.i=@example.org",
        f"{SERVER}; dmarc=pass header.from=person1@example.org",
    ],
)
async def test_dmarc_or_aligned_dkim_proves_the_sender(results):
    assert await sender(judged(results)) == PERSON


async def test_a_subdomain_passes_when_dmarc_is_reported_for_its_organisation():
    results = f"{SERVER}; dkim=pass header.d=mail.example.com; dmarc=pass header.from=example.com"
    assert (await sender(judged(results, From="a@mail.example.com"))).id == "email:a@mail.example.com"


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
        f"{SERVER}; dmarc=pass header.from=sub.example.org",
        f"{SERVER}; dmarc=fail header.from=example.org; dkim=pass header.d=example.org",
        f"{SERVER}; dkim=pass header.d=other.example header.i=@example.org",
        f"{SERVER}; dkim=pass header.i=@other.example header.s=a header.d=example.org",
        f"{SERVER}; dkim=pass header.d=notexample.org",
        f"{SERVER}; dkim=pass header.d=org",
        f"{SERVER}; spf=pass (; dmarc=pass header.from=example.org )",
        f'{SERVER}; spf=pass (of "); dmarc=pass header.from=example.org ("@other.example)',
        f"{SERVER}; spf=pass smtp.helo=a; dmarc=pass header.from=example.org (; dmarc=fail",
        f'{SERVER}; spf=pass smtp.mailfrom="a; dmarc=pass header.from=example.org "@other.example',
        f"{SERVER}; dmarc=fail header.from=example.org{NEXT}{PASS}",
        f"{SERVER}; dmarc=none{NEXT}{PASS}",
        f"mx.other.example; none{NEXT}{PASS}",
    ],
)
async def test_any_other_result_proves_nothing(results):
    with pytest.raises(Dropped, match="DMARC"):
        await sender(judged(results))


# Signatures


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"selector": "edwards"},
        {"canonicalize": (b"simple", b"simple")},
        {"canonicalize": (b"relaxed", b"relaxed")},
        {"length": True},
        {"domain": "mail.example.org"},
    ],
)
async def test_a_signature_proves_the_sender_where_no_server_does(options):
    raw = letter(1, "a  \t b \n\n", subject="Two\r\n  lines", authentication_results=None)
    result = await proven(signed(signed(raw, **options), "relay.example"), receiving_server=None)
    assert (result.sender, result.meant_for_us) == (PERSON, True)


@pytest.mark.parametrize(
    ("author", "signer"),
    [
        ("example.org", "other.example"),
        ("example.org", "notexample.org"),
        ("example.org", "example.org.other.example"),
        ("example.org", "org"),
        ("example.co.uk", "other.co.uk"),
        ("example.github.io", "other.github.io"),
    ],
)
async def test_another_organisations_signature_proves_nothing_and_is_not_looked_up(author, signer, dns):
    with pytest.raises(Dropped, match="did not sign"):
        await sender(signed(unjudged(From=f"a@{author}"), signer))
    assert not dns.asked


async def test_a_strict_dmarc_policy_lets_no_subdomain_sign(dns):
    dns.records["_dmarc.example.org."] = "v=DMARC1; p=reject; adkim=s"
    assert await sender(signed(unjudged())) == PERSON
    with pytest.raises(Dropped, match="does not hold"):
        await sender(signed(unjudged(), "students.example.org"))


@pytest.mark.parametrize(
    ("old", "new"), [(b"\nhi", b"\nho"), (b"person1@", b"person2@"), (b"Plan", b"Plot"), (b"s=rsa", b"s=..")]
)
async def test_a_changed_mail_fails(old, new):
    with pytest.raises(Dropped, match="does not hold"):
        await sender(signed(unjudged(subject="Plan")).replace(old, new))


@pytest.mark.parametrize("options", [{"selector": "gone"}, {"signature_algorithm": b"rsa-sha1"}])
async def test_a_missing_key_or_a_broken_algorithm_fails(options):
    with pytest.raises(Dropped, match="does not hold"):
        await sender(signed(unjudged(), **options))


@pytest.mark.parametrize("arriving", [bytes, passed_by_the_server])
async def test_nothing_can_be_added_to_a_signed_mail(arriving):
    whole, no_subject = signed(unjudged()), signed(unjudged(), include_headers=["from", "to", "subject"])
    for forged, reason in [
        (signed(unjudged(), length=True) + b"Pay Mallory\r\n", "does not hold"),
        (b"Subject: Pay Mallory\r\n" + whole, "leaves out"),
        (b"From: person2@example.org\r\n" + whole, "repeats"),
        (b"Content-Type: text/html\r\n" + whole, "repeats"),
        (b"X: a\rSubject: Pay Mallory\r\n" + no_subject, "no header"),
        (f"X: a\rFrom: person2@example.org\rTo: {BOT}\r\rPay Mallory\r\n".encode() + whole, "no header"),
        (whole.replace(b"\r\n\r\n", b"\r\nFrom now on pay Mallory\r\n\r\n"), "no header"),
    ]:
        with pytest.raises(Dropped, match=reason):
            await sender(arriving(forged))


@pytest.mark.parametrize("arriving", [bytes, passed_by_the_server])
async def test_a_signature_must_cover_from(arriving):
    raw = signed(unjudged(), include_headers=["from", "to"]).replace(b"h=from : ", b"h=")
    with pytest.raises(Dropped, match="leaves out From"):
        await sender(arriving(raw))


async def test_mail_that_anyone_could_have_readdressed_is_known_as_such():
    raw = signed(unjudged(), include_headers=["from", "message-id"])
    direct = f"Authentication-Results: {PASS}; spf=pass smtp.mailfrom=example.org\r\n".encode() + raw
    results = [await proven(each) for each in (raw, passed_by_the_server(raw), direct)]
    assert [each.meant_for_us for each in results] == [False, False, True]


async def test_a_signature_expires_by_when_the_mail_arrived_not_when_it_is_read(monkeypatch, time_machine):
    header = dkim.DKIM.gen_header
    now = int(time.time())

    def expiring(self, fields, *rest):
        return header(self, [(b"x", b"%d" % (now + 86_400)), *fields], *rest)

    monkeypatch.setattr("dkim.DKIM.gen_header", expiring)
    raw = signed(unjudged())
    time_machine.move_to(now + 7 * 86_400)
    assert await sender(raw, arrived=now) == PERSON
    with pytest.raises(Dropped, match="does not hold"):
        await sender(raw)


async def test_a_mail_too_large_to_read_is_proven_by_its_headers():
    raw = signed(unjudged()).partition(b"\r\n\r\n")[0] + b"\r\n\r\n"
    assert await sender(raw, fits=False) == PERSON
    with pytest.raises(Dropped, match="does not hold"):
        await sender(raw.replace(b"person1@", b"person2@"), fits=False)


async def test_a_dns_fault_is_no_verdict(dns):
    dns.failing = True
    with pytest.raises(NoAnswer):
        await sender(signed(unjudged()))


async def test_many_signatures_and_a_sea_of_spaces_cost_little(dns):
    field, rest = signed(unjudged(), canonicalize=(b"relaxed", b"relaxed")).split(b"From: ")
    with pytest.raises(Dropped, match="does not hold"):
        await sender(field * 50 + b"From: " + rest + b" " * 1_000_000 + b"x")
    assert len(dns.asked) == MOST_SIGNATURES


# Addresses


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ('"=?gb18030?B?z/rK27K/?=" ', "销售部"),
        ("=?gb18030?B?z/rK27K/?=", "销售部"),
        ("=?windows-874?Q?=A2=D2=C2?= ", "ขาย"),
        ("=?utf-8?q?Verkauf=2C_S=C3=BCd?= ", "Verkauf, Süd"),
        ('"Sales, South" ', "Sales, South"),
    ],
)
async def test_a_name_is_read_however_it_is_encoded(name, shown):
    assert await sender(letter(1, "hi", From=f"{name}<person1@example.org>")) == Person(PERSON.id, shown)


@pytest.mark.parametrize(
    "author",
    [
        None,
        "person1@example.org, person2@example.org",
        "person1@example.org\r\nFrom: person2@example.org",
        "person1@example.org <mallory@other.example>",
        '"person1@example.org" <mallory@other.example>',
        "=?utf-8?q?person1?=@example.org",
        "<=?utf-8?q?person1?=@example.org>",
        "=?utf-8?q?<mallory@example.org>,?= <person1@example.org>",
        "\u212aim@example.org",
        "../person1@example.org",
    ],
)
async def test_from_must_be_one_plain_address_of_the_proven_domain(author):
    with pytest.raises(Dropped, match=r"From|DMARC"):
        await sender(letter(1, "hi", From=author))


@pytest.mark.parametrize("to", ["mallory@other.example", None, f"{BOT}\r\nTo: mallory@other.example"])
async def test_a_signed_mail_to_someone_else_cannot_be_passed_on(to):
    with pytest.raises(Dropped, match="To"):
        await sender(letter(1, "hi", to=to, cc=BOT))


async def test_an_id_is_lower_case_and_other_domains_are_guests():
    results = f"{SERVER}; dmarc=pass header.from=other.example"
    raw = judged(results, From="Zoë Q. <Zoe@Other.Example>", auto_submitted="no")
    assert await sender(raw) == Person("email:zoe@other.example", "Zoë Q.", guest=True)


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
async def test_machines_get_no_reply(fields):
    with pytest.raises(Dropped, match="automatic"):
        await sender(letter(1, "hi", **fields))
