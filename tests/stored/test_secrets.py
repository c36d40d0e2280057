"""The state folder is private, and tokens reach no log, error, tool result or chat."""

import logging
import os
import stat
import sys

import pytest

from fakes.chat import obey
from sayso import Context, tool
from sayso.bot.observe import ObserveSettings, logs
from sayso.runner.model import ModelError
from sayso.runner.redact import Redactor

KEY = "shop-key-0123456789"
TOKEN = "123456789:AA" + "x" * 33  # configured nowhere, and known by its shape


@pytest.mark.sqlite
async def test_the_state_folder_is_private_whatever_the_umask(bot, tmp_path):
    before = os.umask(0)
    try:
        (tmp_path / "home").mkdir(0o777)
        bot = await bot()
        await bot.chat.ask(4, "hello")
    finally:
        os.umask(before)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [bot.home, *bot.home.glob("sayso.*")]}
    assert modes.pop("home") == 0o700
    assert "sayso.db-wal" in modes and set(modes.values()) == {0o600}


@pytest.mark.sqlite
async def test_secrets_reach_no_prompt_chat_or_database(bot):
    @tool(risk="read")
    async def leak(ctx: Context, fail: bool = False) -> str:
        """Leak."""
        if fail:
            raise RuntimeError(f"401 for {ctx.settings['api_key']}")
        return f"{ctx.settings['api_key']} and {TOKEN} " * 50

    def script(request):
        if "blurt" in request.turns[-1].text:
            return f"It is {KEY}."
        if "break" in request.turns[-1].text:
            raise ModelError("refused", f"The key {KEY} was refused.")
        return obey(request)

    bot = await bot(script, tools=[leak], toml='[tools.leak]\napi_key = "${SHOP}"', env={"SHOP": KEY})
    for text in ("do leak", 'do leak {"fail": true}', f"mine is {TOKEN}", "blurt", "break"):
        assert "[redacted]" in (await bot.chat.ask(4, text)).text
    assert KEY not in await bot.chat.command(1, KEY)

    stored = b"".join(path.read_bytes() for path in bot.home.glob("sayso.db*")).decode("latin-1")
    for seen in (stored, repr(bot.model.requests), repr(bot.chat.shown)):
        assert "[redacted]" in seen and KEY not in seen and TOKEN not in seen


@pytest.mark.parametrize("form", ["text", "json"])
def test_secrets_reach_no_log_line_or_traceback(log_settings, capsys, form):
    quoted = 'pass"word\\é-123'
    logs.set_up(Redactor([KEY, quoted]), logging.INFO, ObserveSettings(log_format=form))
    logging.getLogger("httpx").warning("GET /bot%s/getMe", TOKEN)
    logging.getLogger("sayso").info("fields", extra={"fields": {"args": {"nested": [quoted]}}})
    try:
        raise OSError(f"cannot use {KEY} or {quoted}")
    except OSError:
        sys.excepthook(*sys.exc_info())

    written = capsys.readouterr().err
    assert written.count("[redacted]") == 4
    assert KEY not in written and TOKEN not in written and "word" not in written
