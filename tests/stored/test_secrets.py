"""The state folder is private, and tokens reach no log, error, tool result or chat."""

import html
import json
import logging
import os
import stat
import sys
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from fakes.chat import obey
from sayso import Context, tool
from sayso.bot import settings
from sayso.bot.observe import ObserveSettings, logs
from sayso.runner.contracts.model import ModelError
from sayso.runner.contracts.redact import Redactor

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


@pytest.fixture
def redactor(tmp_path, monkeypatch):
    """The redactor of a bot that has one variable, given in one of the three places."""
    monkeypatch.chdir(tmp_path)

    def make(place, name, value):
        if place == "environment":
            monkeypatch.setenv(name, value)
        elif place == "sayso.toml":
            Path(place).write_text(f"[tools.shop]\n{name.lower()} = {json.dumps(value)}")
        else:
            Path(".env").write_text(f"{name}='{value}'")
        if place == "filled in":
            Path("sayso.toml").write_text(f'[tools.shop]\nsetting = "${{{name}}}"')
        return Redactor(settings.load().secrets)

    return make


RANDOM = "Zq8Lm3Xv7Tn1Bc5Kd9Wf2Hy6"
everywhere = pytest.mark.parametrize("place", [".env", "environment", "sayso.toml", "filled in"])


@everywhere
@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("DATABASE_URL", "postgres://app:pw@db/x", "pw"),
        ("CACHE", "redis://:p@ss/w0rd@cache:6379/0", "w0rd"),
        ("DB_PASS", "correct horse", "horse"),
        ("DB_PWD", "hunter2", "hunter2"),
        ("STRIPE_KEY_LIVE", "live-0123-abcd", "0123"),
        ("SLACK_WEBHOOK_URL", "https://hooks.example.com/services/T01/B02/abcXYZ", "abcXYZ"),
        ("NODE_URL", f"https://node.example.com/v2/{RANDOM}", RANDOM),
        ("SENTRY_DSN", "https://0a1b2c3d4e@sentry.example.com/1", "0a1b2c3d4e"),
        ("FEED", "https://example.com/feed?format=json&apiKey=open-sesame", "sesame"),
        ("WAREHOUSE", "Server=db;Uid=app;Pwd=tiger;", "tiger"),
        ("ACCOUNT", '{"type": "service", "private_key": "open-sesame"}', "sesame"),
        ("MAILER", f"key-{RANDOM}", RANDOM),
        ("SMTPPASS", "open-sesame", "sesame"),
        ("AUTH_HEADER", "Bearer open-sesame", "sesame"),
        ("VAULT_SECRET_ID", "6a174c20-f6de-a53c-74d2-6018fcceff64", "f6de"),
        ("ALERT_WEBHOOK", "https://example.com/our-topic", "our-topic"),
        ("AWS_SECRET_ACCESS_KEY", "/starts+like/a-path", "like"),
    ],
)
def test_a_secret_is_known_by_any_part_of_its_name_or_by_its_value(redactor, place, name, value, secret):
    redact = redactor(place, name, value)
    for quoted in (value, json.dumps(value), repr(value)):
        said = redact(f"Could not use {quoted} today")
        assert secret not in said and said.startswith("Could not use ") and said.endswith(" today")


@everywhere
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOKENIZER_MODEL", "Qwen/Qwen2.5-7B-Instruct"),
        ("SHOP_ZONE", "America/New_York"),
        ("OFFICE", "Europe/Berlin"),
        ("SSH_KEY", sys.executable),
        ("TOKEN_FILE", "secrets/token.json"),
        ("SPREADSHEET_ID", RANDOM),
        ("AWS_ACCESS_KEY_ID", RANDOM),
        ("TOKEN_LIMIT", "100000000"),
        ("TOKEN_URL", "https://example.com/oauth/token"),
        ("AUTH_USER", "reporting"),
        ("SUPPORT", "help@example.com"),
        ("USE_TOKEN", "true"),
    ],
)
def test_a_harmless_value_stays(redactor, place, name, value):
    text = f"{name}={value}, so it is {value}"
    assert redactor(place, name, value)(text) == text


def test_a_password_is_hidden_however_an_error_spells_it(redactor):
    password = 'a b/"c"&d\\é😀@tail'
    redact = redactor(".env", "DATABASE_URL", f"postgres://app:{quote(password, safe='')}@db/x")
    in_json = json.dumps(password)
    spellings = [quote(password), quote_plus(password), quote(quote(password)), html.escape(password)]
    spellings += [
        password,
        in_json,
        json.dumps(in_json),
        in_json.replace("/", "\\/"),
        repr(password.encode()),
    ]
    for spelt in spellings:
        assert redact(spelt).strip("b'\"\\") == "[redacted]", spelt


@pytest.mark.parametrize("password", ["pw", "postgres"])
def test_a_password_that_is_also_a_word_is_hidden_only_where_it_is_the_password(redactor, password):
    redact = redactor(".env", "DATABASE_URL", url := f"postgres://app:{password}@db/x")
    assert redact(url) == "postgres://app:[redacted]@db/x"
    assert redact(quote(url, safe="")) == "postgres%3A%2F%2Fapp%3A[redacted]%40db%2Fx"
    assert redact(f"user=app password={password} host=db") == "user=app password=[redacted] host=db"
    assert redact(repr({"password": password})) == "{'password': '[redacted]'}"
    assert redact(prose := f"An upward trend, says {password}.") == prose


def test_the_secrets_of_an_mcp_server_are_known_wherever_its_file_has_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = [
        "--api-key",
        "first-one",
        "--token=second-one",
        "postgres://app:third-one@db/x",
        "--db",
        "shop",
    ]
    servers = {"a": {"command": "x", "args": arguments}, "b": {"url": f"https://example.com/{RANDOM}/mcp"}}
    Path("mcp.json").write_text(json.dumps({"mcpServers": servers}))
    Path("sayso.toml").write_text('mcp_json = "mcp.json"')
    said = Redactor(settings.load().secrets)(f"first-one second-one third-one {RANDOM} shop")
    assert said == "[redacted] " * 4 + "shop"


async def test_an_error_that_quotes_a_database_address_shows_no_password_to_the_model_or_the_chat(bot):
    url = "postgres://app:pw@db/x"

    @tool(risk="read")
    async def query() -> str:
        """Query."""
        raise ConnectionError(f"cannot reach {url}")

    bot = await bot(obey, tools=[query], env={"DATABASE_URL": url})
    assert "app:[redacted]@db" in (await bot.chat.ask(4, "do query")).text
    assert ":pw@" not in repr(bot.model.requests)
