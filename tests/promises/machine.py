"""The stateful property test: Hypothesis picks the moves, and the promises are checked after each."""

import sys
from contextlib import ExitStack

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from promises import checks, stories
from promises.outside import SEND_FAULTS
from promises.simulation import USERS, Simulation
from promises.stories import pauses, play


class Promises(RuleBasedStateMachine):
    def __init__(self, home):
        super().__init__()
        self.home, self.sim, self._stack = home, None, ExitStack()

    @initialize(world=stories.worlds, move=stories.sayings)
    def start(self, world, move):
        self.sim = self._stack.enter_context(Simulation(self.home, **world))
        play(self.sim, move)

    @rule(move=stories.sayings | stories.deliveries, pause=pauses)
    def talk(self, move, pause):
        play(self.sim, move, pause)

    @rule(move=stories.presses | stories.stops, pause=pauses)
    def press_anything(self, move, pause):
        play(self.sim, move, pause)

    @rule(move=stories.decisions, pause=pauses)
    def decide(self, move, pause):
        play(self.sim, move, pause)

    @rule(
        verb=st.sampled_from(("insist", "pay", "put", "build")),
        fault=st.sampled_from(("tool crash", "tool break off")),
        label=st.sampled_from(("Approve", "Allow for this task")),
        decision=stories.decisions,
    )
    def cut_off_a_call_and_decide(self, verb, fault, label, decision):
        """Single moves would seldom line up like this."""
        for move in (("say", verb, 2), ("fault", fault), ("press", label), decision):
            play(self.sim, move)

    @rule(mishap=stories.faults | stories.crashes, move=stories.decisions | stories.sayings, pause=pauses)
    def go_on_despite(self, mishap, move, pause):
        play(self.sim, mishap, 0)
        play(self.sim, move, pause)

    @rule(fault=st.sampled_from(SEND_FAULTS), move=stories.sayings)
    def talk_on_a_bad_line(self, fault, move):
        play(self.sim, ("fault", f"send {fault}"), 0)
        play(self.sim, move)

    @rule(person=st.sampled_from(USERS), private=st.booleans())
    def approve_ones_own_request(self, person, private):
        play(self.sim, ("say", "pay", person, private))
        play(self.sim, ("press", "Approve", person))

    @rule()
    def leave_it_a_while(self):
        self.sim.wait(25)

    @invariant()
    def promises_hold(self):
        checks.always(self.sim)

    def teardown(self):
        with self._stack:
            if self.sim and not sys.exception():
                self.sim.finish()


def explore(home, runs, **options):
    chosen = settings(max_examples=runs, stateful_step_count=30, report_multiple_bugs=False, **options)
    run_state_machine_as_test(lambda: Promises(home), settings=chosen)
