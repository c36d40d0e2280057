"""DNS on loopback, with a DKIM key for every domain, and mail signed with that key."""

import asyncio
import base64
from contextlib import asynccontextmanager
from functools import cache
from unittest.mock import patch

import dkim
import dns.asyncresolver
import dns.message
import dns.rcode
import dns.rrset
from cryptography.hazmat.primitives import serialization as form
from cryptography.hazmat.primitives.asymmetric import rsa
from nacl.signing import SigningKey

from sayso.adapters.email import signatures

EDWARDS = SigningKey(bytes(32))


@cache
def rsa_key():
    return rsa.generate_private_key(65_537, 1_024)


def signed(raw, domain="example.org", selector="rsa", **options):
    if selector == "edwards":
        key, options["signature_algorithm"] = base64.b64encode(bytes(EDWARDS)), b"ed25519-sha256"
    else:
        key = rsa_key().private_bytes(
            form.Encoding.PEM, form.PrivateFormat.TraditionalOpenSSL, form.NoEncryption()
        )
    return dkim.sign(raw, selector.encode(), domain.encode(), key, **options) + raw


class FakeDns(asyncio.DatagramProtocol):
    def __init__(self):
        public = (
            rsa_key().public_key().public_bytes(form.Encoding.DER, form.PublicFormat.SubjectPublicKeyInfo)
        )
        self.records = {  # by the start of the name
            "rsa._domainkey.": f"v=DKIM1; p={base64.b64encode(public).decode()}",
            "edwards._domainkey.": f"k=ed25519; p={base64.b64encode(bytes(EDWARDS.verify_key)).decode()}",
        }
        self.failing = False
        self.asked = []

    def connection_made(self, transport):
        self._transport = transport

    def datagram_received(self, data, source):
        reply = dns.message.make_response(dns.message.from_wire(data))
        self.asked.append(name := reply.question[0].name.to_text())
        text = next((text for start, text in self.records.items() if name.startswith(start)), None)
        if self.failing or not text:
            reply.set_rcode(dns.rcode.SERVFAIL if self.failing else dns.rcode.NXDOMAIN)
        else:  # a key usually comes in pieces
            reply.answer.append(dns.rrset.from_text(name, 60, "IN", "TXT", f'"{text[:20]}" "{text[20:]}"'))
        self._transport.sendto(reply.to_wire(), source)


@asynccontextmanager
async def serving_dns():
    """Meanwhile, this process asks no other resolver."""
    loop = asyncio.get_running_loop()
    transport, fake = await loop.create_datagram_endpoint(FakeDns, ("127.0.0.1", 0))
    resolver = dns.asyncresolver.Resolver(configure=False)
    resolver.port, resolver.timeout = transport.get_extra_info("sockname")[1], 60
    resolver.nameservers = ["127.0.0.1"]
    try:
        with (
            patch("dns.asyncresolver.default_resolver", resolver),
            patch.object(signatures, "DNS_SECONDS", 60),
        ):
            yield fake
    finally:
        transport.close()
