"""What an approver reads about one step of a coding agent."""

import difflib
import json
import shlex
from typing import Any

from acp import schema

DEEDS = {
    "read": "read a file",
    "edit": "edit a file",
    "delete": "delete a file",
    "move": "move a file",
    "search": "search",
    "execute": "run a command",
    "fetch": "fetch a page",
    "switch_mode": "change its mode",
}


def deed(step: schema.ToolCallUpdate) -> str:
    return DEEDS.get(step.kind or "", "take this step")


def describe(step: schema.ToolCallUpdate) -> str:
    """The command or the diff, then whatever else the agent has said of the step."""
    content = step.content or []
    edits = [each for each in content if isinstance(each, schema.FileEditToolCallContent)]
    given = dict(step.raw_input) if isinstance(step.raw_input, dict) else {"input": step.raw_input}
    command = _command(given.pop("command", None))
    diff = "\n".join(line for edit in edits for line in _diff(edit))
    if isinstance(patch := given.get("diff"), str) and edits and _changes(patch) <= _changes(diff):
        del given["diff"]

    facts = [("step", step.title), *given.items()]
    facts += [("path", place.path) for place in step.locations or []]
    facts += [
        ("note", each.content.text)
        for each in content
        if isinstance(each, schema.ContentToolCallContent)
        and isinstance(each.content, schema.TextContentBlock)
    ]
    shown = [None, command, *(text for edit in edits for text in (edit.path, edit.old_text, edit.new_text))]
    rows = []
    for name, value in facts:
        if value not in shown and (name in given or value not in given.values()):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            rows.append(f"{name}: {text}".replace("\n", "\n  "))
    # Each further line is marked, so that no part of a command can pass for a remark about it.
    typed = command and f"$ {command}".replace("\n", "\n> ")
    return "\n\n".join(filter(None, [typed, diff, "\n".join(rows)])) or "The agent gave no details."


def _command(given: Any) -> str | None:
    if isinstance(given, list):
        return shlex.join(map(str, given))
    return None if given is None else str(given)


def _diff(edit: schema.FileEditToolCallContent) -> list[str]:
    # Split at \n alone, so that a changed line ending or last newline shows too.
    old = [] if edit.old_text is None else edit.old_text.split("\n")
    new = edit.new_text.split("\n")
    if not any([*old[-1:], new[-1]]):  # both end with a newline
        old, new = old[:-1], new[:-1]
    hunks = list(difflib.unified_diff(old, new, lineterm=""))[2:]
    return [f"--- {edit.path}", f"+++ {edit.path}", *hunks]


def _changes(diff: str) -> set[str]:
    return {line for line in diff.split("\n") if line.startswith(("+", "-"))}
