"""Pure checks: nothing here opens a socket."""

from ipaddress import IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from sayso.runner.contracts.tool import ToolError
from sayso.tools.web.addresses import AddressRules, is_public, parse_url

NOT_PUBLIC = """0.0.0.0 127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200
168.63.129.16 192.0.0.192 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00:ec2::254
fec0::1 ff0e::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
2001::1 2001:db8::1"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_local_and_reserved_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:4700::1111"])
def test_ordinary_addresses_are_public(address):
    assert is_public(ip_address(address))


@given(st.ip_addresses(v=4), st.sampled_from(["::ffff:", "64:ff9b::"]))
def test_wrapping_an_address_in_ipv6_does_not_change_its_class(address, prefix):
    assert is_public(IPv6Address(f"{prefix}{address}")) == is_public(address)


@pytest.mark.parametrize(
    ("entry", "host", "address", "port", "permitted"),
    [
        ("10.0.0.0/8", "wiki.lan", "10.2.3.4", 80, True),
        ("10.0.0.0/8", "wiki.lan", "192.168.0.1", 80, False),
        ("10.0.0.7:8080", "10.0.0.7", "10.0.0.7", 8080, True),
        ("10.0.0.7:8080", "10.0.0.7", "10.0.0.7", 8081, False),
        ("10.0.0.7:80", "10.0.0.7", "10.0.0.7", 22, False),
        ("[::1]:8080", "::1", "::1", 8080, True),
        ("::1", "localhost", "::1", 1, True),
        ("Wiki.LAN", "docs.wiki.lan.", "10.2.3.4", 443, True),
        ("wiki.lan", "notwiki.lan", "10.2.3.4", 443, False),
        ("wiki.lan", "wiki.lan.example.com", "10.2.3.4", 443, False),
        ("10.0.0.7", "10.0.0.7.example.com", "10.0.0.8", 80, False),
        ("wiki.lan", "example.com", "93.184.216.34", 80, True),
    ],
)
def test_a_private_address_is_permitted_only_as_listed(entry, host, address, port, permitted):
    assert AddressRules(private=[entry]).permits(host, address, port) == permitted


@pytest.mark.parametrize(
    "entry", ["", "*", "*.example.com", "https://example.com", "a.com/b", "10.0.0.1/8", "a:b"]
)
def test_a_malformed_list_entry_is_named(entry):
    with pytest.raises(ValidationError, match="is not like example"):
        AddressRules(domains=[entry])


@pytest.mark.parametrize(
    "url",
    [
        "",
        "example.com",
        "file:///notes.txt",
        "view-source:http://example.com",
        "javascript:void(0)",
        "http://",
        "http://example.com:99999",
        "http://example.com:0",
        "http://a:b@example.com",
        "http://example.org\\@example.com",
        "http://example.org\\.example.com",
        "http://example.org%2f.example.com",
        pytest.param("http://example.com/" + "a" * 8000, id="long"),
    ],
)
def test_only_plain_http_urls_are_accepted(url):
    with pytest.raises(ToolError):
        parse_url(url)


@given(st.text())
def test_any_text_is_a_url_or_a_clear_error(text):
    try:
        url = parse_url(f"http://{text}")
    except ToolError:
        return
    assert parse_url(str(url)).raw_host == url.raw_host


def test_listed_and_trusted_domains_may_be_opened_unasked_but_reachable_private_ones_may_not():
    rules = AddressRules(domains=["example.com"], trusted=["example.net"], private=["wiki.lan"])
    urls = [
        "https://docs.example.com/a?b",
        "https://example.net/a",
        "https://notexample.com/",
        "https://wiki.lan/",
    ]
    assert [rules.on_domain_list(parse_url(url)) for url in urls] == [True, True, False, False]
    assert [rules.is_own(parse_url(url)) for url in urls] == [False, True, False, True]
