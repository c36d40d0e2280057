"""Changes some values in a `.env` file, and keeps the rest of it."""

import io
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from dotenv.parser import parse_stream

from ...runner.errors import SetupError
from ..files import read_text


def update_env(path: Path, values: Mapping[str, str]) -> None:
    """All or nothing, and never readable by anyone else, even for a moment."""
    path = path.resolve()  # a link stays a link
    lines = {name: f"{name}={_quoted(value)}\n" for name, value in values.items()}
    text, unused = "", dict(lines)
    for binding in parse_stream(io.StringIO(read_text(path) if path.exists() else "")):
        raw, name = binding.original.string, (binding.key or "").upper()
        if name in lines:
            raw = raw[: len(raw) - len(raw.lstrip())] + "export " * raw.lstrip().startswith("export ")
            raw += lines[name]
            unused.pop(name, None)
        text += raw
    text += "\n" * (text[-1:] not in "\n") + "".join(unused.values())
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".env.") as private:
            draft = Path(private, "draft")
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # under sudo, it stays its owner's
                os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            draft.replace(path)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w:/.,@+=-]*", value):
        return value
    return "'" + re.sub(r"['\\]", r"\\\g<0>", value) + "'"  # single quotes, so that $NAME stays as it is
