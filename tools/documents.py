"""Turns a file's bytes into what a model can read."""

import json
from collections.abc import Callable

from ..runner.tool import Result, ToolError


def decode(name: str, data: bytes) -> tuple[str, Callable[[str], bytes]]:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding), lambda text: text.encode(encoding)
    except UnicodeError:
        raise ToolError(f"{name} is not Unicode text.") from None


async def convert(name: str, data: bytes) -> Result:
    return Result(decode(name, data)[0])
