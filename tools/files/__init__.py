"""Tools for the files in a conversation's workspace."""

import asyncio
import difflib
import os
import re
import stat
from collections.abc import Callable
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import PurePosixPath

from ...runner.channel import File, Post
from ...runner.tool import Args, Context, Result, Tool, ToolError, tool
from .documents import convert, decode, encoding_of, lines
from .workspace import Workspace, relative

MAX_LISTED = 1_000
MAX_MATCHES = 200
MAX_SEARCHED_BYTES = 200 * 2**20
MAX_DIFF_LINES = 300


def file_tools() -> list[Tool]:
    return [read_file, write_file, list_files, search_files, edit_file, delete_file, send_file]


@tool(risk="read")
async def read_file(path: str, ctx: Context) -> Result:
    """Read a workspace file: text, PDF, Word, Excel or image."""

    def read() -> tuple[bytes, tuple[str, ...]]:
        workspace = Workspace(ctx)
        with workspace.marks() as marks:
            return workspace.read(path), marks.sources([relative(path)])

    data, outside = await asyncio.to_thread(read)
    return replace(await convert(path, data), outside=outside)


def _preview_write(args: Args, ctx: Context) -> str:
    return _preview(args["path"], ctx, lambda before: args["text"])


@tool(own_space="confirm", idempotent=True, preview=_preview_write)
def write_file(path: str, text: str, ctx: Context) -> str:
    """Create or overwrite a workspace text file. Returns the size written."""
    workspace, data = Workspace(ctx), text.encode()
    with workspace.marks() as marks:
        workspace.store(marks, path, data, ctx._host.outside)
    return f"Wrote {len(data):,} bytes to {relative(path)}."


@tool(risk="read")
def list_files(ctx: Context, path: str = ".") -> Result:
    """List the workspace files under a folder, with sizes."""
    workspace = Workspace(ctx)
    with workspace.marks() as marks:
        found = dict(islice(workspace.walk(path), MAX_LISTED + 1))
    rows = [_describe(name, info) for name, info in found.items()]
    if len(rows) > MAX_LISTED:
        rows[-1] = f"[Only the first {MAX_LISTED:,}. List a folder for more.]"
    return Result(_printable("\n".join(rows)) or "No files.", marks.sources(found))  # names are text too


@tool(risk="read", deferred=True)
def search_files(text: str, ctx: Context, path: str = ".") -> Result:
    """Search workspace text files for a literal text, ignoring case. Returns path:line: match."""
    if not text:
        raise ToolError("Give a text to search for.")
    workspace, wanted = Workspace(ctx), re.compile(re.escape(text), re.IGNORECASE)
    matches: list[str] = []
    matched, skipped, searched, notes = [], 0, 0, []
    with workspace.marks() as marks:
        for name, info in workspace.walk(path):
            if len(matches) > MAX_MATCHES or searched > MAX_SEARCHED_BYTES:
                notes.append("[Stopped early. Search a folder for more.]")
                break
            try:
                data = workspace.read(name)
                searched += len(data)
                content = decode(name, data)
            except ToolError:
                skipped += stat.S_ISREG(info.st_mode)
                continue
            hits = (
                f"{name}:{number}: {line[max(hit.start() - 100, 0) : hit.end() + 100]}"
                for number, line in enumerate(lines(content), 1)
                if (hit := wanted.search(line))
            )
            if found := list(islice(hits, MAX_MATCHES + 1 - len(matches))):
                matches += found
                matched.append(name)
    if len(matches) > MAX_MATCHES:
        notes = [f"[Only the first {MAX_MATCHES} matches.]"]
    if skipped:
        notes.append(f"[Files skipped as too large or not text: {skipped}. read_file reads documents.]")
    rows = (matches[:MAX_MATCHES] or ["No matches."]) + notes
    return Result(_printable("\n".join(rows)), marks.sources(matched))


def _preview_edit(args: Args, ctx: Context) -> str:
    return _preview(args["path"], ctx, lambda before: _edited(before, args["old"], args["new"]))


@tool(own_space="confirm", preview=_preview_edit)
def edit_file(path: str, old: str, new: str, ctx: Context) -> str:
    """Replace exact text in a workspace file. Fails unless `old` occurs exactly once."""
    workspace = Workspace(ctx)
    with workspace.marks() as marks:
        data = workspace.read(path)
        decode(path, data)  # refuses what is not text
        encoding = encoding_of(data)
        try:
            after = _edited(data.decode(encoding), old, new).encode(encoding)
        except UnicodeDecodeError:
            raise ToolError(f"{path} is not UTF-8, so an edit could garble it. Write a new file.") from None
        sources = [*marks.sources([relative(path)]), *ctx._host.outside]
        workspace.store(marks, path, after, sources)
    return f"Edited {relative(path)}."


@tool(risk="critical", own_space="confirm", deferred=True)
def delete_file(path: str, ctx: Context) -> str:
    """Delete one workspace file or empty folder, for good."""
    workspace = Workspace(ctx)
    with workspace.marks() as marks:
        workspace.delete(path)
        if marks.files.pop(relative(path), None):
            workspace.save(marks)
    return f"Deleted {relative(path)}."


@tool(risk="read", deferred=True)
async def send_file(path: str, ctx: Context) -> str:
    """Send a workspace file to this chat, as an attachment of up to 20 MB."""
    data = await asyncio.to_thread(Workspace(ctx).read, path)
    if not data:
        raise ToolError(f"{path} is empty, and chats refuse empty files.")
    await ctx._host.post(Post(file=File(PurePosixPath(path).name, data)))
    return f"Queued {relative(path)} ({len(data):,} bytes) for this chat."


def _edited(text: str, old: str, new: str) -> str:
    """A line break in `old` matches any kind, and those in `new` become the file's own."""
    if not old:
        raise ToolError("`old` is empty. Quote the text to replace.")
    plain, old, new = (part.replace("\r\n", "\n") for part in (text, old, new))
    start = plain.find(old)
    if start < 0:
        raise ToolError("`old` is not in the file. Read it, and quote it exactly.")
    if plain.find(old, start + 1) >= 0:
        raise ToolError("`old` occurs more than once. Quote more of the text around it.")

    def in_text(index: int) -> int:
        for crlf in re.finditer("\r\n", text):
            if crlf.start() >= index:
                break
            index += 1
        return index

    ending = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    return text[: in_text(start)] + new.replace("\n", ending) + text[in_text(start + len(old)) :]


def _preview(path: str, ctx: Context, change: Callable[[str], str]) -> str:
    """The changed lines alone, since an approver may have no right to the rest of the file."""
    workspace = Workspace(ctx)
    try:
        exists = workspace.exists(relative(path))
        before = decode(path, workspace.read(path)) if exists else ""
        old, new = lines(before), lines(change(before))
    except ToolError as error:
        return f"No diff: {error}"
    # Diffing is quadratic at best, so it gets only the start of the part that differs.
    same = _alike(old, new)
    old, new = old[same:], new[same:]
    tail = _alike(old[::-1], new[::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    rows = [f"{'Changes' if exists else 'Creates'} {relative(path)}"]
    matcher = difflib.SequenceMatcher(None, old[:MAX_DIFF_LINES], new[:MAX_DIFF_LINES])
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            rows.append(f"@@ line {same + start + 1}")
            rows += [f"-{line}" for line in old[start:end]] + [f"+{line}" for line in new[new_start:new_end]]
    if max(len(old), len(new)) > MAX_DIFF_LINES:
        rows.append(f"[Cut short. In all, {len(old):,} lines become {len(new):,}.]")
    return "\n".join(rows)


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines both begin with."""
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _describe(name: str, info: os.stat_result) -> str:
    if stat.S_ISREG(info.st_mode):
        return f"{name} ({info.st_size:,} bytes)"
    return f"{name}/" if stat.S_ISDIR(info.st_mode) else f"{name} (link or special file)"


def _printable(text: str) -> str:
    """A file's name need not be valid UTF-8."""
    return text.encode(errors="replace").decode()
