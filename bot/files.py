"""Reads `.env` and TOML files as people save them, or says what is wrong and where."""

import io
import json
import os
import re
import tomllib
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from dotenv.parser import parse_stream
from pydantic import BaseModel, ValidationError

from ..runner.errors import SetupError
from ..runner.redact import Redactor

M = TypeVar("M", bound=BaseModel)
LARGEST = 1_000_000  # bytes
CURLY_QUOTES = "“”„‘’"
INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")  # as copying from a page leaves
# ${NAME} anywhere, and $NAME or %NAME% as the start of a path; elsewhere those may be part of a password.
VARIABLE = re.compile(r"\$\{(\w+)\}|^\$(\w+)(?=[/\\])|^%(\w+)%(?=[/\\])")
# In double quotes, the \t of "C:\temp" is a tab.
WINDOWS_PATH = r'"((?:[A-Za-z]:|\.\.?|%\w+%)\\(?!\\)[^"\n]*)"'
BACKSLASHES = "Put a path with backslashes in 'single quotes'."
FENCE = "Remove the ``` lines, which are not part of the settings."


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
    values: dict[str, str] = {}
    text = re.sub(rf"(?m)^([^=#\n]*=[ \t]*){WINDOWS_PATH}", _unescaped, read_text(path))
    for binding in parse_stream(io.StringIO(text)):
        raw = binding.original.string
        where = f"{path}, line {binding.original.line + raw[: len(raw) - len(raw.lstrip())].count(chr(10))}"
        if not binding.key and not binding.error:
            continue
        if "\0" in raw:
            raise SetupError(f"{where} is in another encoding than the rest. Type it again in an editor.")
        if INVISIBLE.search(f"{binding.key}{binding.value}"):
            raise SetupError(f"{where} holds an invisible character. Type it again.")
        if binding.error or binding.value is None or not re.fullmatch(r"\w+", binding.key or ""):
            hint = f" {FENCE}" if raw.strip().startswith("```") else ""
            raise SetupError(f"{where}: expected NAME=value, with any quotes closed.{hint}")
        # The parser takes the comment in `NAME= # comment` for a value.
        value = "" if re.match(r"[^=]*=\s+#", raw) else binding.value.strip()
        if value.startswith(tuple(CURLY_QUOTES)):
            raise SetupError(f"{where}: the value is in curly quotes. Use straight ones, or none.")
        literal = re.match(r"[^=]*=\s*'", raw)
        values[str(binding.key)] = value if literal else _expanded(value, ChainMap(os.environ, values), where)
    return values


def _unescaped(line: re.Match[str]) -> str:
    doubled = line[2].replace("\\", "\\\\")
    return f'{line[1]}"{doubled}"'


def _expanded(value: str, variables: Mapping[str, str], where: str) -> str:
    def look_up(match: re.Match[str]) -> str:
        if (name := match[1] or match[2] or match[3]) not in variables:
            raise SetupError(
                f"{where} uses a variable that is not set. To keep it as typed, use 'single quotes'."
            )
        return variables[name]

    return VARIABLE.sub(look_up, value)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        data = tomllib.loads(text)
        strings = list(_strings(data))
    except RecursionError:
        raise SetupError(f"{path} is nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1] if number else text
        hint = ""
        if set(line) & set(CURLY_QUOTES):
            hint = " Use straight quotes, not curly ones."
        elif "\\" in line:
            hint = f" {BACKSLASHES}"
        elif "\xa0" in line:
            hint = " The line has a non-breaking space."
        elif INVISIBLE.search(line):
            hint = " The line has an invisible character."
        elif line.startswith("```"):
            hint = f" {FENCE}"
        raise SetupError(f"{path}: {error}.{hint}") from None
    for key, value in strings:
        if re.match(r"([A-Za-z]:|\.\.?)[\b\t\n\f\r]\S", value):
            raise SetupError(f"{path}: {key}: {BACKSLASHES}")
    return data


def _strings(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _strings(inner, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner, key)


def validated(model: type[M], data: dict[str, Any], source: object, secrets: Iterable[str] = ()) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [f"{source}: {_describe(model, fault)}" for fault in error.errors(include_input=False)]
        raise SetupError(Redactor(secrets)("\n".join(faults))) from None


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
