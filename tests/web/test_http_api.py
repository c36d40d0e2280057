import asyncio
import json

import pytest
from jsonschema import Draft202012Validator

from fakes.platform import until
from sayso import Context, tool
from sayso.runner.channel import File, Post

PAY = 'do pay {"who": "shop"}'


async def test_a_result_and_its_messages_outlast_a_restart(served):
    bot = await served()
    token = await bot.token(4)
    task = await bot.submit("hello", token, conversation="c")
    assert (await bot.reaches("done", task, token))["answer"] == "Heard: hello"
    await bot.delivered()
    await bot.restart()

    state = await bot.get(f"/api/tasks/{task['id']}", token)
    assert (state["answer"], state["person"], state["over"]) == ("Heard: hello", "chat:4", True)
    shown = await bot.get("/api/messages?conversation=c", token)
    assert [(each["mine"], each["text"]) for each in shown] == [(True, "hello"), (False, "Heard: hello")]
    assert await bot.get("/api/messages?conversation=c") == []


async def test_an_idempotency_key_starts_one_task_for_each_person(served):
    bot = await served()
    four, five = await bot.token(4), await bot.token(5)
    same = await asyncio.gather(*(bot.submit("hello", four, "k") for _ in range(5)))
    await bot.restart()
    same.append(await bot.submit("hello", four, "k"))
    assert len({task["id"] for task in same}) == 1
    assert (await bot.submit("hello", five, "k"))["id"] != same[0]["id"]
    assert "different request" in (await bot.submit("other", four, "k", status=409))["error"]
    assert len(await bot.rt.store.read("SELECT 1 FROM tasks")) == 2


async def test_only_tasks_in_one_conversation_share_history(served):
    bot = await served(lambda request: f"{len(request.turns)} turns")
    answers = [
        (await bot.reaches("done", await bot.submit("hi", **where)))["answer"]
        for where in ({"conversation": "c"}, {"conversation": "c"}, {}, {})
    ]
    assert answers == ["1 turns", "3 turns", "1 turns", "1 turns"]


async def test_the_stream_gives_progress_and_ends_when_the_task_is_stopped(served):
    async def slowly(request):
        yield "So far"
        await asyncio.Future()

    bot = await served(slowly)
    task, seen = await bot.submit("go"), []
    async for name, data in bot.events(task):
        seen.append((name, data.get("status") or data["text"]))
        if name == "progress":
            assert (await bot.post(f"/api/tasks/{task['id']}/stop"))["status"] == "stopped"
    assert seen[-3:] == [("task", "working"), ("progress", "So far"), ("end", "stopped")]
    await bot.post(f"/api/tasks/{task['id']}/stop", status=409)


async def test_an_owner_lists_edits_and_approves_a_users_card(served):
    bot = await served()
    owner, user = await bot.token(1), await bot.token(4)
    task = await bot.submit(PAY, user)
    assert (await bot.reaches("waiting", task, user))["approvals"][0]["actions"] == []
    [card] = await bot.get("/api/approvals", owner)
    assert (card["tool"], card["args"]["who"], card["requester"]) == ("pay", "shop", "chat:4")

    path = f"/api/approvals/{card['id']}"
    await bot.post(path, {"action": "approve"}, user, 403)
    await bot.post("/api/approvals/nocard", {"action": "approve"}, owner, 404)
    assert '"shop"' in (await bot.post(path, {"action": "edit"}, owner, 422))["form"]["value"]
    assert "not JSON" in (await bot.post(path, {"action": "edit", "text": "{"}, owner, 409))["error"]
    await bot.post(path, {"action": "edit", "text": '{"who": "bank", "cents": 5}'}, owner)
    await bot.post(path, {"action": "approve"}, owner, 409)
    assert bot.paid == []

    [edited] = (await bot.reaches("waiting", task, user))["approvals"]
    decided = await bot.post(f"/api/approvals/{edited['id']}", {"action": "approve"}, owner)
    assert decided["verdict"] == "Approved by chat:1"
    assert (await bot.reaches("done", task, user))["calls"] == [{"tool": "pay", "status": "done"}]
    assert bot.paid == [("bank", 5)]


async def test_the_console_and_the_terminal_count_once_in_a_quorum(served):
    bot = await served(toml='[[rules]]\ntool = "pay"\ndecision = "ask"\nquorum = 2')
    await bot.chat.say(4, PAY, chat=7)
    shown = await bot.chat.card()
    [card] = await bot.get("/api/approvals")
    for token in (None, await bot.token("terminal:owner")):
        decided = await bot.post(f"/api/approvals/{card['id']}", {"action": "approve"}, token)
        assert decided == {"text": "Your approval is counted: 1 of 2.", "verdict": None}
    await bot.chat.press(1, shown, "Approve")
    await until(lambda: bot.paid)


async def test_a_file_goes_to_its_conversations_person_alone(served):
    @tool(risk="read")
    async def report(ctx: Context) -> str:
        """Send a report."""
        await ctx._host.post(Post(file=File('a "b"\n.html', b"<script>\xff")))
        return "sent"

    bot = await served(tools=[report])
    token = await bot.token(4)
    await bot.reaches("done", await bot.submit("do report", token, conversation="c"), token)
    await bot.delivered()
    files = [shown for shown in await bot.get("/api/messages?conversation=c", token) if shown["file"]]
    async with bot.request("GET", f"/api/files/{files[0]['id']}", token) as response:
        assert (response.content_type, await response.read()) == ("application/octet-stream", b"<script>\xff")
    await bot.get(f"/api/files/{files[0]['id']}", status=404)


async def test_bad_input_gets_a_reason_and_starts_nothing(served):
    bot = await served(toml="[limits]\nmessage_characters = 50\nmessages_per_minute = 1")
    for body, status, reason in [
        (b"", 400, "Invalid JSON"),
        (b"\xff", 400, "Invalid JSON"),
        (b"[" * 100_000, 400, "Invalid JSON"),
        (b'{"text": "\\ud800"}', 400, "Invalid JSON"),
        (b'{"text": " "}', 400, "text"),
        (b'{"text": "a", "person": "chat:1"}', 400, "person"),
        (b'{"text": "a", "conversation": "../b"}', 400, "conversation"),
        (json.dumps({"text": "a" * 51}).encode(), 413, "50 characters"),
        (b" " * 1_000_001, 413, "1,000,000 bytes"),
    ]:
        assert reason in (await bot.post("/api/tasks", data=body, status=status))["error"]
    assert await bot.rt.store.read("SELECT 1 FROM tasks") == []
    await bot.submit("one")
    await bot.submit("two", status=429)


@pytest.mark.parametrize("id", ["nothing", "%ff", "%00", "a%20content"])
async def test_an_unknown_id_is_not_found(served, id):
    bot = await served()
    for path in (f"/api/tasks/{id}", f"/api/tasks/{id}/events", f"/api/files/{id}"):
        await bot.get(path, status=404)


async def test_answers_match_the_openapi_document(served):
    bot = await served()
    document = await bot.get("/api/openapi.json")
    task = await bot.reaches("waiting", await bot.submit(PAY, conversation="c"))
    answers = {
        ("/api/tasks/{id}", "get"): task,
        ("/api/approvals", "get"): await bot.get("/api/approvals"),
        ("/api/messages", "get"): await bot.get("/api/messages?conversation=c"),
        ("/api/commands", "post"): await bot.post("/api/commands", {"text": "tasks"}),
    }
    for (path, method), answer in answers.items():
        schema = document["paths"][path][method]["responses"]["200"]["content"]["application/json"]["schema"]
        validator = Draft202012Validator(schema | {"components": document["components"]})
        validator.validate(answer)
        assert not validator.is_valid([{}] if isinstance(answer, list) else {})
