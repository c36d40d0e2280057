import json

import pytest

from fakes.chat import ScriptedModel, obey, said
from sayso import tool
from sayso.runner.approvals import budget
from sayso.runner.contracts.errors import SetupError
from sayso.runner.contracts.model import Call, CallResult, ModelError

RUBRIC = '[check]\nrubric = "It gives a number."\n'
CALLED = '[check]\ncalled = "verify"\n'


@tool(risk="read")
def verify() -> str:
    """Check the work."""
    return "fine"


def improves(request):
    return "It is 42." if said(request).startswith("[Not accepted") else "It is a lot."


def wants_a_number(request):
    work = json.loads(request.turns[0].text.split("\n\n")[1].removeprefix("Work: "))
    return "**PASS**: it does." if "42" in work["answer"] else "FAIL. There is no number."


async def test_the_judge_sends_a_poor_answer_back_with_its_reason_and_is_charged(bot):
    judge = ScriptedModel(wants_a_number, "judge")
    prices = "[prices.judge]\ninput = 10\noutput = 100\n"
    running = await bot(improves, toml=RUBRIC + prices, models={"judge": judge})
    ending = await running.chat.ask(1, "How much?")
    assert (ending.text, ending.outcome) == ("It is 42.", "done")
    assert "There is no number." in said(running.model.requests[1])
    cost = await running.parts.store.transact(lambda tx: budget.task_cost(tx, ending.task))
    assert cost == pytest.approx(2 * (100 * 10 + 10 * 100) / 1e6)


def down(request):
    raise ModelError("busy", "Overloaded.")


@pytest.mark.parametrize("judging", [wants_a_number, down, lambda _: "It might PASS."])
async def test_an_answer_that_never_passes_ends_at_the_step_limit(bot, judging):
    toml = RUBRIC + "[limits]\nsteps = 3"
    running = await bot(lambda _: "A lot.", toml=toml, models={"judge": ScriptedModel(judging)})
    assert (await running.chat.ask(1, "How much?")).outcome == "limit"
    assert len(running.model.requests) == 3


async def test_a_required_call_must_run_before_the_task_ends(bot):
    def lazy(request):
        if isinstance(request.turns[-1], CallResult):
            return "Verified."
        return Call("verify") if "verify" in said(request) else "Trust me."

    running = await bot(lazy, tools=[verify], toml=CALLED)
    ending = await running.chat.ask(1, "Go")
    assert ending.text == "Verified." and "✓ verify" in ending.notes[0]


async def test_a_denied_call_is_not_demanded_again(bot):
    toml = CALLED + '[[rules]]\ntool = "verify"\ndecision = "deny"'
    running = await bot(tools=[verify], toml=toml)
    ending = await running.chat.ask(1, "do verify")
    assert ending.outcome == "done" and "✗ verify denied" in ending.notes[0]


@pytest.mark.parametrize("scope", ['requester = "chat:4"', 'conversation = "chat:dm4"'])
async def test_the_check_applies_only_where_it_is_asked_for(bot, scope):
    running = await bot(tools=[verify], toml=f"{CALLED}{scope}\n[limits]\nsteps = 2")
    assert (await running.chat.ask(4, "hi")).outcome == "limit"
    assert (await running.chat.ask(5, "hi")).outcome == "done"


async def test_a_child_is_not_checked_and_its_calls_count_for_its_parent(bot):
    def script(request):
        if said(request) == "Go":
            return Call("delegate", {"tasks": ["do verify", "just chat"]})
        return obey(request)

    running = await bot(script, tools=[verify], toml=CALLED + "[squad]\ndelegate = true")
    ending = await running.chat.ask(1, "Go")
    assert ending.outcome == "done"
    assert [status for (status,) in await running.parts.store.read("SELECT status FROM tasks")] == [
        "done"
    ] * 3
    assert not any(said(request).startswith("[Not accepted") for request in running.model.requests)


@pytest.mark.parametrize(
    ("toml", "error"), [("[check]", "give a rubric"), (CALLED + 'requester = "chat:group:1"', "not a group")]
)
async def test_a_check_that_could_never_work_is_refused(bot, toml, error):
    with pytest.raises(SetupError, match=error):
        await bot(toml=toml)


async def test_a_task_that_stops_after_a_tool_is_checked_and_sent_back(bot):
    @tool(risk="read")
    def hand_in() -> str:
        """Hand the work in."""
        return "handed in"

    plan = [Call("hand_in"), Call("verify"), Call("hand_in")]
    toml = f'loop.stop_after = ["hand_in"]\n{CALLED}'
    running = await bot(lambda request: plan.pop(0), tools=[verify, hand_in], toml=toml)
    ending = await running.chat.ask(1, "go")
    assert (ending.text, ending.outcome, plan) == ("handed in", "done", [])


async def test_a_task_that_a_plugins_bound_stops_says_that_it_failed_its_check(bot, tmp_path):
    (tmp_path / "bound.py").write_text("from sayso import step_count\nstop_when = step_count(1)")
    running = await bot(toml=f'plugins = ["bound.py"]\n{CALLED}', tools=[verify])
    ending = await running.chat.ask(1, "do list_files")
    assert ending.outcome == "limit" and "before this passed its check" in ending.text


async def test_a_judge_that_is_down_is_named_before_many_answers_are_bought(bot):
    running = await bot(lambda _: "A lot.", toml=RUBRIC, models={"judge": ScriptedModel(down, "the-judge")})
    assert "the-judge, which checks my answers" in (await running.chat.ask(1, "How much?")).text
    assert len(running.model.requests) == 4
