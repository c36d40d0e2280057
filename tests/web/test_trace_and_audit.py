from fakes.platform import until
from sayso.runner.journal import audit

PRICE = "[prices.scripted]\ninput = 10.0\noutput = 100.0"


async def test_a_trace_shows_each_step_with_its_decision_and_cost(served):
    bot = await served(toml=PRICE)
    await bot.chat.say(4, 'do pay {"who": "shop"}', chat=7)
    await bot.chat.press(2, await bot.chat.card(), "Approve")
    [ending] = await until(bot.chat.endings)

    trace = await bot.chat.answer_to(1, f"trace {ending.task}")
    steps = "asked prompted replied proposed card voted decided started finished prompted replied ended"
    assert [row["step"] for row in trace.data] == steps.split()
    assert [row["usd"] for row in trace.data if row["usd"]] == [0.002, 0.002]
    assert "Approved by Person 2" in trace.verbatim and "paid shop" in trace.verbatim
    assert trace.notes[0].endswith("$0.0040")
    assert "Only owners" in await bot.chat.command(4, f"trace {ending.task}")
    assert "no such task" in await bot.chat.command(1, "trace nothing")


async def test_private_content_is_shown_only_on_the_record(served):
    bot = await served()
    await bot.chat.say(4, 'do pay {"who": "my doctor"}')
    await bot.chat.press(1, await bot.chat.card(), "Say why not", typed="not that doctor")
    [theirs] = await until(bot.chat.endings)
    own = await bot.chat.ask(1, "my dentist")

    async def views():
        return [(d["person"], d["detail"]) for d in await bot.audit() if d["action"] == "view"]

    hidden = await bot.chat.answer_to(1, f"trace {theirs.task}")
    assert "doctor" not in repr(hidden) and "pay: denied" in hidden.verbatim
    assert "dentist" in await bot.chat.command(1, f"trace {own.task} content")
    assert await views() == []
    assert "my doctor" in await bot.chat.command(1, f"trace {theirs.task} content")
    assert await views() == [("chat:1", f"task {theirs.task} of chat:4")]
    assert b"doctor" not in await bot.get("/api/audit.csv")


async def test_a_delegated_task_is_traced_and_as_private_as_its_parent(served):
    bot = await served(toml="[squad]\ndelegate = true")
    parent = await bot.chat.ask(4, 'do delegate {"tasks": ["ring my doctor"]}')
    steps = (await bot.chat.answer_to(1, f"trace {parent.task}")).data
    [child] = [row["detail"] for row in steps if row["step"] == "delegated"]
    assert "doctor" not in repr(await bot.chat.answer_to(1, f"trace {child}"))
    assert "doctor" in await bot.chat.command(1, f"trace {child} content")


async def test_erasing_a_person_takes_their_web_messages_and_leaves_the_trace(served):
    bot = await served()
    token = await bot.token(4)
    task = await bot.reaches("done", await bot.say("my doctor", token), token)
    await bot.delivered()
    await bot.post("/api/commands", {"text": "erase chat:4 confirm"})
    assert "doctor" not in repr([tuple(row) for row in await bot.parts.store.read("SELECT * FROM web_posts")])
    trace = await bot.chat.command(1, f"trace {task['id']} content")
    assert "doctor" not in trace and "erased" in trace


async def test_the_audit_log_has_votes_decisions_and_changes_newest_first(served):
    bot = await served(toml='[[rules]]\ntool = "pay"\ndecision = "ask"\nquorum = 2')
    await bot.chat.say(4, 'do pay {"who": "shop"}', chat=7)
    card = await bot.chat.card()
    for owner in (1, 2):
        await bot.chat.press(owner, card, "Approve")
    for text in ("tasks", "budget", "status", "pending", "budget daily 3"):
        await bot.post("/api/commands", {"text": text})
    assert [(deed["person"], deed["action"]) for deed in await bot.audit()] == [
        ("terminal:owner", "budget"),
        ("chat:1 chat:2", "approve"),
        ("chat:2", "vote"),
        ("chat:1", "vote"),
    ]


async def test_text_stays_text_in_the_export(served):
    bot = await served()
    risky, plain = ["=1+1", "+1", "-1", "@A1", "\t=1", " =1", "＝1", "007", "1-2"], ['a,"b"\n=1', "é"]
    for detail in risky + plain:
        await bot.parts.store.transact(lambda tx, detail=detail: audit.record(tx, "chat:1", "allow", detail))
    rows = await bot.audit()
    assert sorted(row["detail"] for row in rows) == sorted([f"'{text}" for text in risky] + plain)


async def test_deeds_are_audited_by_button_or_command_and_mere_looks_are_not(served):
    bot = await served()
    chat = bot.chat
    await chat.say(9, "let me in")
    await chat.press(2, await chat.card("Admit"), "Admit")
    await chat.card(place=await chat.say(4, 'do pay {"who": "the baker"}', chat=7))
    for command in ("budget", "erase chat:4", "stop", "erase chat:4 confirm"):
        await chat.command(1, command, chat=7)
    deeds = [(deed["person"], deed["action"]) for deed in await bot.audit() if deed["person"]]
    assert deeds == [("chat:1", "erase"), ("chat:1", "stop"), ("chat:2", "allow")]
