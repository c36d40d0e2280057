"""`.env` and `sayso.toml` as people and Windows save them: read right, or refused with the cause."""

from pathlib import Path

import pytest

from sayso.bot import settings
from sayso.bot.env_file import read_env
from sayso.bot.files import LARGEST, read_toml
from sayso.runner.contracts.errors import SetupError

SECRET = "hunter2-hunter2"
TOKEN = "123456789:AA" + "x" * 33
ENV = f"# Zoë's bot\nSAYSO_OWNERS=telegram:1001,slack:U012AB\nSHOP_KEY={SECRET}\nSAYSO_HOME=/srv/Zoë\n"
TOML = 'instructions = """Café\nrules"""\n\n[limits]\nsteps = 25\n\n[tools.refund]\napi_key = "${SHOP_KEY}"\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def load(env="", toml=""):
    saved(".env", env)
    saved("sayso.toml", toml)
    return settings.load()


SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "notepad's bom": lambda text: text.encode("utf-8-sig"),
    "powershell's utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n \n{text}\n\t\n".encode(),
    "spaces around =": lambda text: text.replace("=", " \t= ").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_both_files_read_the_same_however_they_were_saved(form):
    loaded = load(SAVED_AS[form](ENV), SAVED_AS[form](TOML))
    assert (loaded.env.sayso_owners, loaded.home) == (("telegram:1001", "slack:U012AB"), Path("/srv/Zoë"))
    assert (loaded.toml.instructions, loaded.toml.limits.steps) == ("Café\nrules", 25)
    assert loaded.toml.tools == {"refund": {"api_key": SECRET}}


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("export A=b", "b"),
        ("  A = b  # why", "b"),
        ("A= # fill in", ""),
        ("A=b\xa0", "b"),
        ('A="b # c"', "b # c"),
        ("A=b#c==", "b#c=="),
        ("A=pa$$word%20%x", "pa$$word%20%x"),
        (r'A="one\ntwo"', "one\ntwo"),
        (r"A=C:\new\table", r"C:\new\table"),
        (r'A="C:\new\table"', r"C:\new\table"),
        (r'A="C:\\new\\table"', r"C:\new\table"),
        ('A="C:\\new\\"', "C:\\new\\"),
        ("A=${BASE}/state", "/base/state"),
        ("A=$BASE/state", "/base/state"),
        (r'A="%BASE%\temp"', r"/base\temp"),
        ("B=b\nA=${B}c", "bc"),
        ("A='${BASE}'", "${BASE}"),
        ("A=first\nA=last", "last"),
    ],
)
def test_a_value_in_env_means_what_its_writer_meant(monkeypatch, line, value):
    monkeypatch.setenv("BASE", "/base")
    assert read_env(saved(".env", line))["A"] == value


@pytest.mark.parametrize(
    "owners",
    ["telegram:1, slack:U1", "telegram:1;slack:U1,", '["telegram:1", "slack:U1"]', "Telegram: 1 slack:u1"],
)
def test_ids_are_listed_in_any_usual_way(owners):
    assert load(f"sayso_owners={owners}").env.sayso_owners == ("telegram:1", "slack:U1")


def test_the_environment_wins_over_the_file(monkeypatch):
    monkeypatch.setenv("SAYSO_MODEL", "local")
    assert load("SAYSO_MODEL=openai:other").env.sayso_model == "local"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"A=b\n\nKEY: {SECRET}", r"\.env, line 3: expected NAME=value"),
        (f"set KEY={SECRET}", "line 1: expected NAME=value"),
        (f'$env:KEY="{SECRET}"', "line 1: expected NAME=value"),
        (f"KEY=\n{SECRET}", "line 2: expected NAME=value"),
        (f'KEY="{SECRET}', "quotes closed"),
        (f"KEY=“{SECRET}”", "line 1: .* curly quotes"),
        (f"KEY={SECRET}\u200b", "line 1 holds an invisible character"),
        (f"A=b\n\ufeffKEY={SECRET}", "line 2 holds an invisible character"),
        (f"```\nKEY={SECRET}\n```", "line 1: .*Remove the ``` lines"),
        (f"KEY={SECRET}${{UNSET}}", "line 1 uses a variable that is not set"),
        (b"A=bcd\n" + f"KEY={SECRET}\r\n".encode("utf-16-le"), "line 2 is not in UTF-8"),
        (f"KEY={SECRET}é".encode("cp1252"), r"\.env, line 1 is not in UTF-8"),
        (f"SAYSO_OWNER={SECRET}", "SAYSO_OWNER is not a setting. Did you mean SAYSO_OWNERS"),
        (f"SAYSO_OWNERS={TOKEN}", r"SAYSO_OWNERS\[1\]: .* is not an id"),
        (f"TELEGRAM_BOT_TOKEN={SECRET} x", "TELEGRAM_BOT_TOKEN: it holds a space"),
        (f"SLACK_BOT_TOKEN={SECRET}", "needs both SLACK_BOT_TOKEN and SLACK_APP_TOKEN"),
        (f"SAYSO_MODEL_URL={SECRET}", "SAYSO_MODEL_URL: expected an address"),
    ],
)
def test_a_broken_env_names_the_place_and_the_cause_and_no_secret(content, message):
    with pytest.raises(SetupError, match=message) as error:
        load(content)
    assert ".env" in str(error.value) and SECRET not in str(error.value) and TOKEN not in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[limits]\nstep = 3", "limits.step is not a setting. Did you mean steps"),
        ('[limits]\ntimezone = "UTC"', "limits.timezone .* belongs in another table"),
        ("[limits]\ntask_usd = 0,50", "line 2"),
        ('[limits]\ntask_usd = "${SHOP_KEY}"', "limits.task_usd: .*valid number"),
        ('timezone = "${SHOP_KEY}"', "timezone: .* is not a time zone"),
        ('[[rules]]\ndecision = "maybe"', r"rules\[1\].decision: .*'allow', 'ask' or 'deny'"),
        ("[retention]\ndays = 0", "retention.days: .*greater than 0"),
        ("[retention]\nseen_days = 7", "retention.seen_days: .*30"),
        ('[observe]\notlp_url = "localhost:4318"', "observe.otlp_url: expected a collector's address"),
        ('[tools.a]\nkey = "${UNSET}"', "tools.a.key needs UNSET"),
        (f"[tools.a]\nkey = “{SECRET}”", "line 2.* straight quotes"),
        (f"[tools.a]\nkey = {SECRET}", "line 2"),
        ('timezone =\xa0"UTC"', "line 1.* non-breaking space"),
        ('timezone\u200b = "UTC"', "line 1.* invisible character"),
        ('```toml\ntimezone = "UTC"\n```', "line 1.* Remove the ``` lines"),
        (r'plugins = ["C:\Users\shop.py"]', "line 1.* 'single quotes'"),
        ('\nplugins = ["a.py", "C:\\tools\\new.py"]', "plugins: .* 'single quotes'"),
        (r'rego = ".\rules.rego"', "rego: .* 'single quotes'"),
        ('instructions = "Café"'.encode("cp1252"), "is not in UTF-8"),
        pytest.param("a = " + "[" * 5_000, "nested too deeply", id="deep"),
        pytest.param("#" * (LARGEST + 1), "over the limit", id="large"),
    ],
)
def test_a_broken_toml_names_the_place_and_the_cause_and_no_secret(content, message):
    with pytest.raises(SetupError, match=message) as error:
        load(f"SHOP_KEY={SECRET}", content)
    assert str(error.value).startswith("sayso.toml") and SECRET not in str(error.value)


def test_windows_paths_that_toml_reads_right_are_accepted():
    text = "a = 'C:\\temp'\nb = \"C:\\\\temp\"\n# c = \"C:\\temp\"\nd = '''\nUse\n\"C:\\temp\"\n'''"
    assert read_toml(saved("a.toml", text)) == {
        "a": r"C:\temp",
        "b": r"C:\temp",
        "d": 'Use\n"C:\\temp"\n',
    }


@pytest.mark.parametrize("name", [".env", "sayso.toml"])
def test_the_extension_that_notepad_adds_is_noticed(name):
    saved(f"{name}.txt", "")
    with pytest.raises(SetupError, match=f"Rename it to {name}"):
        settings.load()


async def test_a_plugin_and_its_neighbour_share_one_module(bot):
    Path("depot.py").write_text('from sayso import tool\n@tool(risk="read")\ndef stock():\n    return 7\n')
    Path("more.py").write_text("from depot import stock\n")
    chat = (await bot(toml='plugins = ["depot.py", "more.py"]')).chat
    assert (await chat.ask(4, "do stock")).text == "Result: 7"


@pytest.mark.parametrize("name", ["refnd", "web_fetch"])
async def test_settings_for_anything_but_a_plugins_tool_are_refused(bot, name):
    with pytest.raises(SetupError, match=rf"\[tools.{name}\] is for a plugin's tool"):
        await bot(toml=f"[tools.{name}]\nenabled = false")
