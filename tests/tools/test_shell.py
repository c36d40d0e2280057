import asyncio
import os
import secrets
import shutil
import sys
import time

import psutil
import pytest

from fakes.context import call
from fakes.platform import until
from fakes.sandboxes import use_sandbox
from sayso.runner.contracts.tool import ToolError
from sayso.tools.files.tools import read_file, write_file
from sayso.tools.shell.settings import ShellSettings
from sayso.tools.shell.tools import shell_tools

sandboxed = pytest.mark.slow  # needs bubblewrap, or Linux 6.12


def in_sandbox(private=(), **settings):
    [shell] = shell_tools(ShellSettings(**settings), private)
    assert shell.risk == "write", shell.preview({"command": ""}, None)
    return shell


def bare(**settings):
    return shell_tools(ShellSettings(sandbox=False, **settings))[0]


@pytest.fixture(
    params=["bare", *(pytest.param(kind, marks=sandboxed) for kind in ("bubblewrap", "Landlock"))]
)
def make(request, monkeypatch):
    if request.param == "bare":
        return bare
    use_sandbox(monkeypatch, request.param)
    return in_sandbox


def sleeper():
    """A command, and a function that counts the processes running it."""
    argv = ["sleep", f"100.{secrets.randbelow(10**9)}"]
    return " ".join(argv), lambda: sum(p.info["cmdline"] == argv for p in psutil.process_iter(["cmdline"]))


def test_with_the_sandbox_turned_off_it_is_critical_and_says_so(ctx):
    shell = bare()
    assert shell.risk == "critical"
    assert "NO sandbox" in shell.description
    assert "No sandbox" in shell.preview({"command": "ls"}, ctx)
    assert shell_tools(ShellSettings(enabled=False)) == []


def test_a_script_of_several_lines_is_shown_as_it_was_written(make, ctx):
    preview = make().preview
    assert preview({"command": "cd a\nls"}, ctx).endswith("cd a\nls")
    assert "whoami" not in preview({"command": "whoami"}, ctx)


async def test_a_command_runs_in_the_workspace_without_our_environment(make, ctx, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "secret")
    result = await call(make(), ctx, command='cat; echo "é$SHOP_KEY" | tee a; echo oops >&2; exit 3')
    assert result.text == "[Exit code 3]\né\noops"
    assert (ctx.workspace / "a").read_text() == "é\n"


@pytest.mark.parametrize("command", ["echo \0", "x" * 100_001], ids=["nul", "long"])
async def test_a_command_that_cannot_be_passed_on_is_refused(ctx, command):
    with pytest.raises(ToolError, match="at most 100,000 bytes"):
        await call(bare(), ctx, command=command)


async def test_long_output_keeps_both_ends(make, ctx):
    text = (await call(make(), ctx, command="seq 200000")).text
    assert text.startswith("[Exit code 0]\n1\n2\n")
    assert "888,895 bytes left out" in text
    assert text.endswith("\n200000")


@pytest.mark.parametrize(
    ("settings", "command", "said"),
    [
        ({"seconds": 0.1}, "sleep 100", "limit of 0.1 seconds"),
        ({}, "yes", "limit of 50 MB of output"),
        ({"processes": 8}, "for i in {1..12}; do sleep 100 & done; wait", "limit of 8 processes"),
        ({"file_mb": 1}, "head -c 2000000 /dev/zero > a", "Exit code 153"),
    ],
)
async def test_limits_end_a_command(make, ctx, settings, command, said):
    assert said in (await call(make(**settings), ctx, command=command)).text


async def test_stopping_ends_every_process_and_marks_what_was_written(make, ctx):
    sleep, running = sleeper()
    ctx.untrusted_from[:] = ["web"]
    task = asyncio.create_task(call(make(), ctx, command=f"echo x > a; ({sleep} &); {sleep} & {sleep}"))
    await until(lambda: running() == 3)
    assert "web" in (await call(read_file, ctx, path="a")).untrusted_from
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await until(lambda: not running())
    assert "web" in (await call(read_file, ctx, path="a")).untrusted_from


async def test_the_mark_follows_text_that_a_command_moves_or_copies(make, ctx):
    await call(write_file, ctx, path="own", text="mine")
    ctx.untrusted_from[:] = ["web"]
    await call(write_file, ctx, path="d/page", text="planted")
    ctx.untrusted_from[:] = []
    result = await call(make(), ctx, command="cat d/page; cp -p d/page copy; mv d e")
    assert "web" in result.untrusted_from
    for path, marked in {"copy": True, "e/page": True, "own": False}.items():
        assert ("web" in (await call(read_file, ctx, path=path)).untrusted_from) == marked
    await call(make(), ctx, command="rm -r copy e")
    assert "web" not in (await call(make(), ctx, command="ls")).untrusted_from


async def test_what_a_command_wrote_before_a_crash_is_marked(ctx, tmp_path, time_machine):
    program = f"""
import asyncio, sys
sys.path[:] = {sys.path!r}
from fakes.context import call, make_context
from sayso.tools.shell.settings import ShellSettings
from sayso.tools.shell.tools import shell_tools
ctx = make_context({str(tmp_path)!r}, untrusted_from=["web"])
[shell] = shell_tools(ShellSettings(sandbox=False))
asyncio.run(call(shell, ctx, command="echo x > a; while echo; do sleep 0.05; done"))
"""
    bot = await asyncio.create_subprocess_exec(sys.executable, "-c", program)
    await until((ctx.workspace / "a").exists, 100)
    bot.kill()
    await bot.wait()
    assert "web" in (await call(read_file, ctx, path="a")).untrusted_from
    time_machine.move_to(time.time() + 3_600)
    await call(write_file, ctx, path="later", text="mine")
    assert "web" in (await call(read_file, ctx, path="a")).untrusted_from
    assert (await call(read_file, ctx, path="later")).untrusted_from == ()


@sandboxed
async def test_only_the_workspace_is_in_view_and_writable(ctx, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "secret")
    (tmp_path / "sayso.db").touch()
    command = f"""
        for p in / /usr /etc /dev /workspace /tmp; do test -w $p && echo writes $p; done
        for p in {tmp_path}/sayso.db {os.getcwd()} /etc/shadow; do test -e $p && echo sees $p; done
        grep -l SHOP_KEY /proc/[0-9]*/environ; grep CapEff /proc/self/status
    """
    result = await call(in_sandbox(), ctx, command=command.replace("SHOP_KEY", "SHOP_KE[Y]"))
    assert result.text == "[Exit code 0]\nwrites /workspace\nwrites /tmp\nCapEff:\t0000000000000000"
    assert result.untrusted_from == ()


@sandboxed
@pytest.mark.parametrize("make", ["bubblewrap", "Landlock"], indirect=True)
async def test_a_state_folder_inside_a_shown_one_is_covered(make, ctx, tmp_path):
    (home := tmp_path / "opt/home").mkdir(parents=True)
    (home / "sayso.db").write_text("state")
    (tmp_path / "opt/compiler").write_text("compiler")
    shell = make([home], read_only=[tmp_path / "opt"])
    result = await call(
        shell, ctx, command=f"cd {tmp_path}/opt; exec 2>&-; touch new; cat new home/sayso.db compiler"
    )
    assert result.text == "[Exit code 1]\ncompiler"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
async def test_a_daemon_does_not_outlive_its_command(make, ctx):
    assert shutil.which("setsid")
    sleep, running = sleeper()
    task = asyncio.create_task(
        call(make(), ctx, command=f"setsid -f {sleep}; until test -e go; do sleep 0.01; done")
    )
    await until(running)
    (ctx.workspace / "go").touch()
    await task
    assert not running()


@sandboxed
async def test_memory_is_capped_for_each_process_and_for_all_together(ctx):
    shell = in_sandbox(memory_mb=64)
    hold = "perl -e '$x = q(a); $x x= {}e6; sleep 100'".format
    assert "Out of memory" in (await call(shell, ctx, command=hold(100))).text
    together = await call(shell, ctx, command=f"for i in 1 2 3 4; do {hold(30)} & done; wait")
    assert "limit of 64 MB of memory" in together.text
