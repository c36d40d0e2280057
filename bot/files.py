"""Reads `.env` and TOML files as people save them, or says what is wrong and where."""

import io
import json
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from dotenv.parser import parse_stream
from pydantic import BaseModel, ValidationError

from ..runner.errors import SetupError

M = TypeVar("M", bound=BaseModel)
LARGEST = 1_000_000  # bytes
CURLY_QUOTES = "“”„‘’"


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST:
            raise SetupError(f"{path} is over the limit of {LARGEST:,} bytes.")
        data = path.read_bytes()
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeError:
        raise SetupError(f"{path} is not in UTF-8. Save it again with that encoding.") from None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None


def read_env(path: Path) -> dict[str, str]:
    """Errors name the line and never quote it, since it may hold a secret."""
    values = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        raw = binding.original.string
        where = f"{path}, line {binding.original.line + raw[: len(raw) - len(raw.lstrip())].count(chr(10))}"
        if not binding.key and not binding.error:
            continue
        if binding.error or binding.value is None or not re.fullmatch(r"\w+", binding.key or ""):
            raise SetupError(f"{where}: expected NAME=value, with any quotes closed.")
        value = binding.value.strip()
        if value.startswith(tuple(CURLY_QUOTES)):
            raise SetupError(f"{where}: the value is in curly quotes. Use straight ones, or none.")
        # The parser takes the comment in `NAME= # comment` for a value.
        values[str(binding.key)] = "" if re.match(r"[^=]*=\s+#", raw) else value
    return values


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise SetupError(f"{path} is nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text
        hint = ""
        if set(line) & set(CURLY_QUOTES):
            hint = " Use straight quotes, not curly ones."
        elif "\\" in line:
            hint = " Put a path with backslashes in 'single quotes'."
        elif "\xa0" in line:
            hint = " The line has a non-breaking space."
        raise SetupError(f"{path}: {error}.{hint}") from None


def validated(model: type[M], data: dict[str, Any], source: object) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [f"{source}: {_describe(model, fault)}" for fault in error.errors(include_input=False)]
        raise SetupError("\n".join(faults)) from None


def _describe(model: type[BaseModel], fault: Any) -> str:
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])[1:]
    if fault["type"] != "extra_forbidden":
        return f"{key}: {fault['msg'].removeprefix('Value error, ')}."
    schema = model.model_json_schema()
    known = {
        name for table in [schema, *schema.get("$defs", {}).values()] for name in table.get("properties", ())
    }
    near = get_close_matches(fault["loc"][-1].lower(), known, 1)
    if near == [fault["loc"][-1]]:
        return f"{key} is not a setting there. It belongs in another table, or above the first."
    return f"{key} is not a setting.{f' Did you mean {near[0]}?' if near else ''}"
