"""A workspace holds at most `limits.workspace_mb`, whichever way its files come."""

import pytest

from fakes.context import call, make_context
from sayso import ToolError
from sayso.tools.files.tools import delete_file, list_files, write_file
from sayso.tools.shell.settings import ShellSettings
from sayso.tools.shell.tools import shell_tools

LIMIT = "limit of 1 MB for this chat's files"


@pytest.fixture
def ctx(tmp_path):
    return make_context(tmp_path, workspace_mb=1)


async def test_a_write_past_the_limit_is_refused_until_room_is_made(ctx):
    await call(write_file, ctx, path="a", text="x" * 700_000)
    await call(write_file, ctx, path="a", text="y" * 800_000)
    with pytest.raises(ToolError, match=f"{LIMIT}. Delete some files"):
        await call(write_file, ctx, path="new/b", text="x" * 700_000)
    assert [path.name for path in ctx.workspace.iterdir()] == ["a"]
    await call(delete_file, ctx, path="a")
    await call(write_file, ctx, path="new/b", text="x" * 700_000)


async def test_an_attachment_past_the_limit_is_refused_in_the_chat(bot):
    chat = (await bot(toml="limits.workspace_mb = 1")).chat
    await chat.ask(4, "read", files=[("big.txt", "text/plain", b"x\n" * 600_000)])
    assert chat.find(LIMIT)[0].text.startswith("attachments/big.txt was not saved")


@pytest.mark.slow
async def test_commands_cannot_grow_a_full_workspace_but_can_empty_it(ctx):
    [shell] = shell_tools(ShellSettings())
    for name in "abc":
        assert LIMIT in (await call(shell, ctx, command=f"head -c 5000000 /dev/zero > {name}")).text
    assert sum(path.stat().st_size for path in ctx.workspace.iterdir()) <= 2**20
    assert (await call(shell, ctx, command="rm a b c")).text == "[Exit code 0]"
    endless = "for ((n = 0; ; n++)); do head -c 100000 /dev/zero > $n; done"
    assert f"Stopped at the {LIMIT}" in (await call(shell, ctx, command=endless)).text


async def test_a_long_list_of_files_states_its_total_and_has_pages(ctx, monkeypatch):
    monkeypatch.setattr("sayso.tools.files.tools.MAX_LISTED", 2)
    for name in "abc":
        (ctx.workspace / name).touch()
    assert (await call(list_files, ctx, page=2)).text == "c (0 bytes)\n[1 of 3. Pages 1 to 2 have them all.]"
