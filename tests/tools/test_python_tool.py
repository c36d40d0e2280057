import asyncio
import sys

import psutil
import pytest

from fakes.context import call, make_context
from sayso.runner.contracts.tool import ToolError
from sayso.tools.python import PythonSettings, python_tools


@pytest.fixture
def run(tmp_path):
    def run(code, **settings):
        return call(python_tools(PythonSettings(**settings))[0], make_context(tmp_path), code=code)

    return run


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("import math\nprint('root')\nmath.sqrt(16)", "root\n4.0"),
        ("2 ** 100", "1267650600228229401496703205376"),
        ("import datetime as d\n(d.date(2024, 3, 1) - d.date(2024, 2, 1)).days", "29"),
        ("0", "0"),
        ("x = 1", "Nothing was printed, and there was no last value."),
    ],
)
async def test_it_returns_what_was_printed_and_the_last_value(run, code, text):
    assert await run(code) == text


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print('so far')\n1 / 0", "(?s)so far.*line 2.*ZeroDivisionError"),
        ("1 +", "SyntaxError"),
        ("import numpy", "numpy"),
        ("while True: pass", "TimeoutError"),
        ("'a' * 10**9", "MemoryError"),
        ("print('a' * 600_000)", "MemoryError"),
        pytest.param(
            "x = [0]\nfor _ in range(60): x = [x, x]\nx", "Memory|[Tt]imeout", marks=pytest.mark.slow
        ),
    ],
)
async def test_errors_and_limits_are_reported(run, code, reason):
    with pytest.raises(ToolError, match=reason):
        await run(code, seconds=0.3)


async def test_it_sees_no_files_or_environment(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "hunter2")
    (tmp_path / "key").write_text("hunter2")
    for code in (f"open({str(tmp_path / 'key')!r}).read()", "import os\nos.environ['SHOP_KEY']"):
        with pytest.raises(ToolError):
            await run(code)


async def test_stopping_ends_the_interpreter(run):
    before = set(psutil.Process().children())
    task = asyncio.create_task(run("while True: pass", seconds=1_000))
    while not (busy := [p for p in set(psutil.Process().children()) - before if p.cpu_times().user > 0.05]):
        await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.wait([task])
    while busy[0] in psutil.Process().children():
        await asyncio.sleep(0.01)
    assert task.cancelled()


def test_it_is_not_offered_without_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pydantic_monty", None)
    assert python_tools(PythonSettings()) == []
