"""Every call passes here: it is checked, and then refused, put to a person, or recorded and run."""

from dataclasses import dataclass, replace

from ..contracts.config import Config
from ..contracts.redact import Redactor
from ..contracts.text import counted
from ..contracts.tool import Args, Tool, ToolError
from ..journal import Journal
from ..journal.events import Started
from ..journal.state import State
from ..journal.tasks import Action, Task
from . import budget, endings, grants
from .budget import Ledger
from .cards import Cards
from .gate import Gate
from .holds import Holds
from .people import ONE_VOTE, People
from .policy import Verdict


@dataclass(frozen=True)
class Ruling:
    action: Action
    tool: Tool
    args: Args
    verdict: Verdict
    basis: str | None  # what lets it run now, if anything does


@dataclass(frozen=True)
class Guard:
    config: Config
    people: People
    redact: Redactor
    ledger: Ledger
    cards: Cards
    holds: Holds
    gate: Gate

    def admit(self, j: Journal, task: Task) -> list[Ruling] | Ruling | budget.Shortfall:
        """The calls that have been started, or the one to ask about."""
        started: list[Ruling] = []
        for action in task.unfinished:
            try:
                ruling = self._rule(j, task, action)
            except ToolError as error:
                endings.finish(j, task, action, "failed", self.redact(str(error)))
                continue
            tool = ruling.tool
            side_by_side = tool.risk == "read" and not tool.background and not tool.cost_usd
            if started and not (ruling.basis and side_by_side):
                break
            if ruling.verdict.decision == "deny":
                endings.finish_and_skip(j, task, action, f"Denied by policy: {ruling.verdict.why}.")
                break
            if not ruling.basis:
                return ruling
            if tool.cost_usd:
                charged = self.ledger.reserve_tool(j.tx, task, tool.name, tool.cost_usd)
                if isinstance(charged, budget.Shortfall):
                    self.holds.fall_short(j, task, charged)
                    return charged
            j.append(
                Started(
                    task=task.id,
                    call=action.id,
                    tool=tool.name,
                    basis=ruling.basis,
                    risk=tool.risk,
                    repeatable=tool.repeatable,
                    background=tool.background,
                    args=ruling.args,
                )
            )
            started.append(ruling)
            if not side_by_side:
                break
        return started

    def _rule(self, j: Journal, task: Task, action: Action) -> Ruling:
        if task.steps[-1][0].cut_off:
            raise ToolError("Not run: the reply was cut off by the output limit. Make the call smaller.")
        tool, args = self.gate.checked(task, action.call.name, action.args)
        card = action.card
        if card and card.choice in ("approve", "again"):
            args = card.opened.args  # checking them again may reorder them, as with a set
        verdict = self.gate.verdict(j, task, action, tool, args, action.edited)
        basis = None
        if verdict.decision == "deny":
            pass
        elif self._rerun_lapsed(j, task, action, tool):
            why = "whoever allowed it to run again can no longer approve that"
            verdict = replace(verdict, decision="ask", why=why, grantable=False)
        elif verdict.decision == "allow":
            basis = verdict.why
        elif card and card.choice in ("approve", "again"):
            if self.cards.has_quorum(task, card, verdict.terms):
                basis = f"card {card.id}"
        elif verdict.grantable and (grant := grants.covering(j, self.people, task, tool.name, verdict.terms)):
            basis = f"grant {grant}"
        return Ruling(action, tool, args, verdict, basis)

    def _rerun_lapsed(self, j: Journal, task: Task, action: Action, tool: Tool) -> bool:
        """Approving a step lets its call run again, so that approval is checked like any other."""
        latest = next((card for card in reversed(task.cards) if card.opened.call == action.id), None)
        if tool.repeatable or not (latest and latest.opened.unwound):
            return False
        return not self.cards.has_quorum(task, latest, self.gate.step_terms(j, task, action, tool))

    def ask(self, j: Journal, task: Task, ruling: Ruling, preview: str) -> None:
        action, tool, args, verdict = ruling.action, ruling.tool, ruling.args, ruling.verdict
        if twin := _open_twin(j.state, task, tool, args):
            text = (
                f"Not run here: this exact call is already waiting on card {twin}, and runs once if approved."
            )
            return endings.finish_and_skip(j, task, action, text, "skipped")
        if not self.cards.reachable(task, verdict.terms):
            needed = counted(verdict.terms.quorum, "approver")
            text = f"Not run: it needs {needed}, and there are not that many. {ONE_VOTE}"
            return endings.finish_and_skip(j, task, action, text)

        why = [f"{verdict.why.rstrip('.')}."]
        if action.in_doubt:
            why.append("It may or may not have had its effect. Check before you choose.")
        elif action.cut_off:
            why.append("An earlier run of it stopped part of the way. This may repeat what that did.")
        if any(a.status == "done" and (a.call.name, a.args) == (tool.name, args) for a in task.actions):
            why.append("This task has already done exactly this.")
        if task.untrusted_from and task.asked.private and not self.cards.requester_alone(task, verdict.terms):
            why.append("The model has read outside text.")  # its sources are part of the DM
        elif task.untrusted_from:
            why.append(f"The model has read outside text from {', '.join(task.untrusted_from[-3:])}.")
        spans = ("task",) if task.untrusted_from or task.asked.parent else ("task", "hour")
        self.cards.open_card(
            j,
            task,
            "unknown" if action.in_doubt else "call",
            verdict.terms,
            call=action.id,
            tool=tool.name,
            args=args,
            why=tuple(why),
            text=preview,
            grants=spans if verdict.grantable else (),
        )


def _open_twin(state: State, task: Task, tool: Tool, args: Args) -> str | None:
    for other in state.open_tasks:
        for action in other.unfinished if other is not task and other.person.id == task.person.id else ():
            # An approved twin that has yet to run counts too.
            if (
                action.card
                and action.card.choice != "edit"
                and (action.call.name, action.args) == (tool.name, args)
            ):
                return action.card.id
    return None
