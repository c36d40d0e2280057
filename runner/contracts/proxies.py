"""The environment's proxy settings, which HTTP libraries read unasked and meet with a traceback if odd."""

import os
import re
from urllib.parse import urlsplit

from .errors import SetupError

# Only ALL_PROXY may be SOCKS: the platforms' libraries, which cannot speak it, do not read that one.
SCHEMES = {
    "ALL_PROXY": ("http", "https", "socks5", "socks5h"),
    "HTTPS_PROXY": ("http", "https"),
    "HTTP_PROXY": ("http", "https"),
}


def in_use() -> list[str]:
    return [name for name, value in os.environ.items() if name.upper() in SCHEMES and value]


def respell() -> None:
    """Desktops write socks:// for what libraries know as socks5://. This reaches child processes too."""
    for name in in_use():
        os.environ[name] = re.sub(r"(?i)\Asocks://", "socks5://", os.environ[name])


def check() -> None:
    for name in in_use():
        schemes = SCHEMES[name.upper()]
        if not _is_address(os.environ[name], schemes):  # which is not quoted, as it may hold a password
            starts = ", ".join(f"{scheme}://" for scheme in schemes)
            socks = "" if "socks5" in schemes else " A SOCKS proxy goes in ALL_PROXY."
            raise SetupError(
                f"sayso cannot use the proxy in {name}. Unset it, or give an address that starts with one "
                f"of {starts}.{socks}"
            )


def _is_address(text: str, schemes: tuple[str, ...]) -> bool:
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0 and text.isprintable()
    except ValueError:
        return False
