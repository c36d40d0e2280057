"""Reads and changes a `.env` file.

python-dotenv's own loader would skip a broken line and read an unset variable as empty, so only its parser
is used.
"""

import io
import os
import re
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from dotenv import set_key
from dotenv.parser import Binding, parse_stream

from ..runner.contracts.errors import SetupError
from .files import CURLY_QUOTES, FENCE, INVISIBLE, read_text

# ${NAME} anywhere, and $NAME or %NAME% as the start of a path; elsewhere those may be part of a password.
VARIABLE = re.compile(r"\$\{(\w+)\}|^\$(\w+)(?=[/\\])|^%(\w+)%(?=[/\\])")
# In double quotes, the parser would take the \t of "C:\temp" for a tab.
WINDOWS_PATH = re.compile(r'^([^=#\n]*=[ \t]*)"((?:[A-Za-z]:|\.\.?|%\w+%)\\(?!\\)[^"\n]*)"', re.MULTILINE)
SINGLE_QUOTED = re.compile(r"[^=]*=\s*'")
NEEDS_NO_QUOTES = re.compile(r"[\w:/.,@+=-]*")


def read_env(path: Path) -> dict[str, str]:
    """Errors name the line and never quote it, since it may hold a secret."""
    values: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(WINDOWS_PATH.sub(_with_backslashes_doubled, read_text(path)))):
        if binding.key or binding.error:  # the rest are comments and empty lines
            where = f"{path}, line {_line(binding)}"
            values[str(binding.key)] = _value(binding, ChainMap(os.environ, values), where)
    return values


def update_env(path: Path, values: Mapping[str, str]) -> None:
    """Keeps the other lines. All or nothing, and never readable by anyone else, even for a moment."""
    path = path.resolve()  # a link stays a link
    text = read_text(path) if path.exists() else ""
    spellings = {each.key.upper(): each.key for each in parse_stream(io.StringIO(text)) if each.key}
    exported = bool(re.search(r"^\s*export ", text, re.MULTILINE))
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".env.") as private:
            draft = Path(private, "draft")
            draft.touch(0o600)
            draft.write_text(text, "utf-8")
            for name, value in values.items():
                quotes = "never" if NEEDS_NO_QUOTES.fullmatch(value) else "always"
                set_key(draft, spellings.get(name, name), value, quotes, exported)
            with draft.open() as file:
                os.fsync(file.fileno())
            with suppress(OSError):  # under sudo, it stays its owner's
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            draft.replace(path)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def _with_backslashes_doubled(line: re.Match[str]) -> str:
    doubled = line[2].replace("\\", "\\\\")
    return f'{line[1]}"{doubled}"'


def _line(binding: Binding) -> int:
    """The parser counts from the empty lines above."""
    raw = binding.original.string
    return binding.original.line + raw.count("\n") - raw.lstrip().count("\n")


def _value(binding: Binding, variables: Mapping[str, str], where: str) -> str:
    raw = binding.original.string
    if INVISIBLE.search(f"{binding.key}{binding.value}"):
        raise SetupError(f"{where} holds an invisible character. Type it again.")
    if binding.error or binding.value is None or not re.fullmatch(r"\w+", binding.key or ""):
        hint = f" {FENCE}" if raw.strip().startswith("```") else ""
        raise SetupError(f"{where}: expected NAME=value, with any quotes closed.{hint}")
    value = binding.value.strip()
    if value.startswith(tuple(CURLY_QUOTES)):
        raise SetupError(f"{where}: the value is in curly quotes. Use straight ones, or none.")

    def look_up(match: re.Match[str]) -> str:
        if (name := match[1] or match[2] or match[3]) not in variables:
            raise SetupError(
                f"{where} uses a variable that is not set. To keep it as typed, use 'single quotes'."
            )
        return variables[name]

    return value if SINGLE_QUOTED.match(raw) else VARIABLE.sub(look_up, value)
