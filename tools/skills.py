"""Skills: folders of instructions, of which the prompt holds only a line each until one is loaded."""

import asyncio
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import DirectoryPath

from ..runner.contracts.config import Table
from ..runner.contracts.errors import SetupError
from ..runner.contracts.tool import Result, Tool, ToolError, tool
from .documents.reading import convert, decode, lines
from .files.workspace import MAX_BYTES, require_size

MAX_DESCRIPTION = 1_024
MAX_LISTED = 100
SKILL_MD = "[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]"
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)


class SkillSettings(Table):
    folders: tuple[DirectoryPath, ...] = (Path("skills"),)  # the default need not exist


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    folder: Path

    def files(self) -> list[str]:
        """Those that the model may read: none that is hidden, or linked from elsewhere."""
        found = []
        for parent, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            paths = (Path(parent, name) for name in names if not name.startswith("."))
            found += [path for path in paths if path.is_file() and not path.is_symlink()]
        return sorted(path.relative_to(self.folder).as_posix() for path in found)

    def instructions(self) -> str:
        others = [name for name in self.files() if name.lower() != "skill.md"][:MAX_LISTED]
        return self.body + (f"\n\n[Files of this skill: {', '.join(others)}]" if others else "")

    def read(self, file: str) -> bytes:
        if file not in self.files():
            raise ToolError(f"The skill {self.name} has no file {file!r}. Load it to see its files.")
        with (self.folder / file).open("rb") as opened:
            data = opened.read(MAX_BYTES + 1)
        require_size(file, data)
        return data


def skill_tools(settings: SkillSettings) -> list[Tool]:
    skills: dict[str, Skill] = {}
    for folder in settings.folders:
        for pattern in (SKILL_MD, f"[!.]*/{SKILL_MD}"):
            for skill in map(_load, sorted(folder.glob(pattern))):
                if (first := skills.setdefault(skill.name, skill)).folder != skill.folder:
                    raise SetupError(
                        f"{first.folder} and {skill.folder} are both named {skill.name}. Rename one."
                    )
    if not skills:
        return []

    @tool(risk="read", service=None)
    async def load_skill(name: str, file: str = "") -> Result:
        if name not in skills:
            raise ToolError(f"There is no skill {name!r}. There are: {', '.join(skills)}.")
        if not file:
            return Result(await asyncio.to_thread(skills[name].instructions))
        return await convert(file, await asyncio.to_thread(skills[name].read, file.removeprefix("./")))

    index = "".join(f"\n- {skill.name}: {skill.description}" for skill in skills.values())
    contract = "Load a skill's instructions before a task that it covers, or one of its files. Skills:"
    return [replace(load_skill, description=contract + index)]


def _load(path: Path) -> Skill:
    import yaml

    try:
        _, saved = decode(str(path), path.read_bytes())
        text = "\n".join(lines(saved))
        front = FRONT_MATTER.match(text)
        fields = front and yaml.load(front[1], yaml.BaseLoader)  # every value stays text
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None
    except ToolError:
        raise SetupError(f"{path} is not plain text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" near its line {mark.line + 1}" if mark else ""
        raise SetupError(
            f"{path}: the front matter is not YAML{where}. Put quotes around a value that has a colon, "
            "and remove tabs, non-breaking spaces and control characters."
        ) from None
    if not front or not isinstance(fields, dict):
        raise SetupError(f"{path} must begin with `name:` and `description:` between two lines of ---.")
    folder = path.parent.resolve()
    name, description = fields.get("name") or folder.name, fields.get("description")
    if not isinstance(name, str) or not re.fullmatch(r"[^\n]{1,64}", name.strip()):
        raise SetupError(f"{path}: `name` must be one line of at most 64 characters.")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= MAX_DESCRIPTION:
        raise SetupError(f"{path}: `description` must be text of 1 to {MAX_DESCRIPTION:,} characters.")
    return Skill(name.strip(), " ".join(description.split()), text[front.end() :].strip(), folder)
