import hmac
from urllib.parse import urlencode

import pytest

from sayso import tool
from sayso.runner.contracts.errors import SetupError
from sayso.runner.contracts.model import Call

SECRET = "a-webhook-secret-0123"


def hook(template="Look at {{ body.issues.0.title }}", more='conversation = "chat:group7"', secret=SECRET):
    return f"[webhooks.bugs]\ntemplate = '{template}'\nsecret = '''{secret}'''\nperson = 'chat:4'\n{more}"


async def test_a_signed_delivery_starts_one_task_from_the_template(served):
    bot = await served(toml=hook())
    body = b'{"issues": [{"title": "It \\"broke\\"\\n{{ body }}"}]}'
    signature = "sha256=" + hmac.digest(SECRET.encode(), body, "sha256").hex()
    headers = {"X-Hub-Signature-256": signature, "X-GitHub-Delivery": "1"}
    await bot.post("/hooks/bugs", data=body + b" ", headers=headers, status=401)
    first, again = [await bot.post("/hooks/bugs", data=body, headers=headers, status=202) for _ in range(2)]
    assert first == again
    shown = await bot.chat.sees('Look at "It \\"broke\\"\\n{{ body }}"')
    assert str(shown.place) == "chat:group7"
    assert len(bot.model.requests) == 1


async def test_the_signature_in_githubs_manual_is_accepted(served):
    bot = await served(toml=hook("{{ body }}", secret="It's a Secret to Everybody"))
    signed = {
        "X-Hub-Signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    }
    await bot.post("/hooks/bugs", data=b"Hello, World!", headers=signed, status=202)
    await bot.post("/hooks/bugs", data=b"Hello, world!", headers=signed, status=401)


async def test_githubs_ping_starts_nothing_and_its_form_is_unwrapped(served):
    bot = await served(toml=hook())
    await bot.post("/hooks/bugs", {"hook_id": 1}, SECRET, 204, headers={"X-GitHub-Event": "ping"})
    assert await bot.parts.store.read("SELECT 1 FROM tasks") == []

    body = urlencode({"payload": '{"issues": [{"title": "Café & co"}]}'}).encode()
    headers = {
        "X-GitHub-Event": "issues",
        "X-Hub-Signature-256": "sha256=" + hmac.digest(SECRET.encode(), body, "sha256").hex(),
        "Content-Type": "application/x-www-form-urlencoded",
    }
    await bot.post("/hooks/bugs", data=body, headers=headers, status=202)
    await bot.chat.sees('Look at "Café & co"')


async def test_the_terminal_owners_webhook_answers_in_the_consoles_chat(served):
    bot = await served(toml=hook("hi", "").replace("chat:4", "terminal:owner"))
    await bot.reaches("done", await bot.post("/hooks/bugs", token=SECRET, status=202))
    await bot.delivered()
    assert "Heard: hi" in (await bot.get("/console/messages"))[-1]["text"]


async def test_a_body_is_outside_text_so_an_allowed_write_asks(served):
    @tool
    async def label() -> str:
        """Label it."""
        return "labelled"

    def script(request):
        return "Done." if len(request.turns) > 1 else Call("label")

    rule = '\n[[rules]]\ntool = "label"\ndecision = "allow"'
    bot = await served(script, tools=[label], toml=hook("{{ body }}") + rule)
    assert (await bot.chat.ask(4, "label it")).text == "Done."
    await bot.post("/hooks/bugs", token=SECRET, data=b"not JSON \xff", status=202)
    assert "the webhook bugs" in (await bot.chat.card()).text


@pytest.mark.parametrize("more", ["", 'conversation = "chat:dm4"'])
async def test_a_task_in_the_persons_dm_is_private(served, more):
    bot = await served(toml=hook("hi", more))
    task = await bot.post("/hooks/bugs", token=SECRET, status=202)
    await bot.chat.sees("Heard: hi", bot.chat.dm(4))
    assert (await bot.get(f"/api/tasks/{task['id']}"))["hidden"]


async def test_a_delivery_that_cannot_be_used_is_refused(served):
    bot = await served(toml=hook())
    for body in (b"", b"[]", b'{"issues": []}', b'{"issues": "text"}', b"[" * 200_000):
        refusal = await bot.post("/hooks/bugs", token=SECRET, data=body, status=400)
        assert "issues.0.title" in refusal["error"]
    await bot.post("/api/commands", {"text": "block chat:4"})
    await bot.post("/hooks/bugs", {"issues": [{"title": "a"}]}, SECRET, 403)
    assert await bot.parts.store.read("SELECT 1 FROM tasks") == []


async def test_a_short_secret_is_refused_at_the_start(served):
    with pytest.raises(SetupError, match=r"webhooks\.bugs\.secret") as error:
        await served(toml=hook(secret="hunter2"))
    assert "hunter2" not in str(error.value)
