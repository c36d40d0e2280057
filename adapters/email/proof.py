"""Whether a mail is from the domain in its From: by the receiving server's word, or else by a signature."""

import asyncio
import re
from dataclasses import dataclass

from .. import Person
from .descriptor import Email
from .domains import aligned, organisation
from .head import Dropped, Head, read_head
from .imap import Listing, Mailbox
from .signatures import NoAnswer, Signature, signatures
from .verdicts import Verdict, receiving_server, verdicts

MOST_SIGNATURES = 4  # that are tried, as each costs a look-up and a pass over the body
MUST_BE_SIGNED = ("from", "subject")


@dataclass(frozen=True)
class Proven:
    head: Head
    sender: Person
    meant_for_us: bool  # Microsoft does not sign To, so whoever got such a mail could readdress it


async def prove(listing: Listing, mailbox: Mailbox, settings: Email) -> Proven:
    """Raises `Dropped`, or `NoAnswer` if it is worth trying again."""
    head, sender = await asyncio.to_thread(read_head, listing.head, settings)
    domain = sender.id.partition("@")[2]
    said, signed = await asyncio.to_thread(_evidence, head, domain, settings)
    # SPF proves no From, but it does show that the mail came straight from the domain's own servers.
    direct = any(
        (each.method, each.result) == ("spf", "pass") and aligned(each.domain, domain) for each in said
    )
    sound = [each for each in signed if each.domain and each.covers(head, *MUST_BE_SIGNED)]

    # A server passes any true signature, however little it covers, and does not say which it passed.
    beyond_doubt = direct or (sound == signed and not any(each.is_partial for each in signed))
    if _vouch_for(domain, said) and beyond_doubt:
        return Proven(head, sender, direct or all(each.covers(head, "to") for each in signed))
    if not sound:
        raise Dropped(
            "its DKIM signature leaves out From or Subject, or is unreadable"
            if signed
            else "its sender's domain did not sign it (DKIM), and no trusted server reports a DMARC pass"
        )
    raw = await mailbox.whole(listing.uid) if listing.fits else None
    if listing.fits and not raw:
        raise Dropped("it was deleted meanwhile")
    body = re.split(rb"\n\r?\n", raw, maxsplit=1)[-1] if raw else None
    sound.sort(key=lambda each: not each.covers(head, "to"))
    unanswered = None
    for signature in sound[:MOST_SIGNATURES]:
        try:
            if await signature.is_true(head, body, domain, listing.arrived):
                return Proven(head, sender, direct or signature.covers(head, "to"))
        except NoAnswer as error:
            unanswered = error
    raise unanswered or Dropped("its DKIM signature does not hold: it is forged, or was changed on the way")


def _evidence(head: Head, domain: str, settings: Email) -> tuple[list[Verdict], list[Signature]]:
    """What the server says, and the signatures that may speak for the domain."""
    server = receiving_server(settings)
    said = (verdicts(head, server) if server else None) or []
    # Exchange checks no mail between colleagues. It marks it, and takes that mark off mail from outside.
    ours = aligned(domain, settings.domain) or domain in settings.member_domains
    if server and server.exchange and ours and head.all("x-ms-exchange-organization-authas") == ["Internal"]:
        said = [Verdict("dmarc", "pass", domain), Verdict("spf", "pass", domain)]
    return said, [each for each in signatures(head) if not each.domain or aligned(each.domain, domain)]


def _vouch_for(domain: str, said: list[Verdict]) -> bool:
    dmarc = [each for each in said if each.method == "dmarc"]
    if any(each.result == "fail" for each in dmarc):
        raise Dropped("the receiving server reports that it failed DMARC")
    if any(each.result == "pass" for each in dmarc):  # some servers name the domain that holds the policy
        return all(each.result == "pass" and each.domain in (domain, organisation(domain)) for each in dmarc)
    return any(
        (each.method, each.result) == ("dkim", "pass") and aligned(each.domain, domain) for each in said
    )
