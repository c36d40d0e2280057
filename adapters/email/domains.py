"""Which domain names belong to one organisation, by the copy of the Public Suffix List in its library."""

from functools import cache

from publicsuffixlist import PublicSuffixList

_suffixes = cache(PublicSuffixList)


def organisation(domain: str) -> str:
    """example.co.uk for mail.example.co.uk. A public suffix stands for itself alone."""
    return _suffixes().privatesuffix(domain) or domain


def aligned(one: str, other: str) -> bool:
    return organisation(one) == organisation(other)
