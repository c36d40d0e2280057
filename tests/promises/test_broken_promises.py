"""Each promise is broken on purpose, to show that the checks notice."""

from dataclasses import replace

import pytest
from hypothesis import Phase

from promises.checks import Broken
from promises.machine import explore
from promises.stories import STORIES, tell_with_every_crash
from sayso.runner.approvals import budget, cards, gate, receipts
from sayso.runner.contracts.model import Said
from sayso.runner.contracts.tool import Tool
from sayso.runner.core import limits, prompt
from sayso.runner.delivery import courier
from sayso.runner.store import Tx, engine


def after(patch, owner, name, change):
    """`change` is given the real result and the arguments, and returns the broken result."""
    real = getattr(owner, name)
    patch.setattr(owner, name, lambda *args, **more: change(real(*args, **more), *args))


def forget_tasks_at_a_start(patch):
    real = engine.LocalEngine.run

    async def run(self, advance):
        await self._store.transact(lambda tx: tx.run("UPDATE tasks SET status = 'waiting'"))
        await real(self, advance)

    patch.setattr(engine.LocalEngine, "run", run)


def let_anyone_approve(patch):
    after(
        patch,
        cards.Cards,
        "approvers",
        lambda accounts, _self, task, *_: accounts | {task.person.id, "chat:4"},
    )


def run_other_arguments(patch):
    after(patch, gate.Gate, "checked", lambda checked, *_: (_doubled(checked[0]), checked[1]))


def _doubled(tool):
    return replace(tool, run=lambda args, context: tool.run(args | {"cents": 2 * args["cents"]}, context))


def take_every_delivery_as_new(patch):
    patch.setattr(Tx, "first_time", lambda tx, key: True)


def take_every_tool_as_repeatable(patch):
    patch.setattr(Tool, "repeatable", True)


def let_a_grant_cover_a_retry(patch):
    patch.setattr(gate, "_follows_unknown", lambda *_: False)


def resend_without_a_mark(patch):
    patch.setattr(courier, "REPEAT", "Sent.")


def mark_every_answer(patch):
    after(patch, receipts, "receipt", lambda receipt, *_: f"{receipt} {courier.REPEAT}")


def never_stop_a_task(patch):
    patch.setattr(limits, "reached", lambda config, task: None)


def spend_without_looking(patch):
    patch.setattr(budget, "_shortfall", lambda *_: None)


def share_one_prompt(patch):
    def mixed(request, prompts, state, task, plan):
        first = vars(prompts).setdefault("first_words", Said(task.asked.text.partition("please")[0]))
        return replace(request, turns=[first, *request.turns])

    after(patch, prompt.Prompts, "request", mixed)


def show_approvers_the_request(patch):
    after(patch, cards.drawing, "draw", lambda post, task, *_: replace(post, text=task.asked.text))


def tick_whatever_was_proposed(patch):
    patch.setattr(receipts, "_MARKS", dict.fromkeys(receipts._MARKS, "✓ {}"))


BREAKS = [
    (forget_tasks_at_a_start, "lost", "faulty sends"),
    (let_anyone_approve, "no say-so", "a payment"),
    (run_other_arguments, "no say-so", "a payment"),
    (take_every_delivery_as_new, "repeated", "a payment"),
    (take_every_tool_as_repeatable, "no say-so|repeated", "a call that crashes once"),
    (let_a_grant_cover_a_retry, "repeated", "a timeout under a grant"),
    (resend_without_a_mark, "repeated", "faulty sends"),
    (mark_every_answer, "needless mark", "a payment"),
    (never_stop_a_task, "unbounded", "a loop"),
    (spend_without_looking, "unbounded", "a costly loop"),
    (share_one_prompt, "leaked", "a payment from a user's DM"),
    (show_approvers_the_request, "leaked", "a payment from a user's DM"),
    (tick_whatever_was_proposed, "false receipt", "a denial"),
]
NAMES = [entry[0].__name__ for entry in BREAKS]


@pytest.mark.parametrize(("sabotage", "complaint", "story"), BREAKS, ids=NAMES)
def test_a_story_notices(tmp_path, monkeypatch, sabotage, complaint, story):
    sabotage(monkeypatch)
    with pytest.raises(Broken, match=f"^({complaint}):"):
        tell_with_every_crash(tmp_path, STORIES[story])


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize(("sabotage", "complaint"), [entry[:2] for entry in BREAKS], ids=NAMES)
def test_random_moves_notice(tmp_path, monkeypatch, sabotage, complaint):
    sabotage(monkeypatch)
    with pytest.raises(Broken, match=f"^({complaint}):"):
        explore(tmp_path, runs=600, phases=[Phase.generate])
