"""The platform, the model and the tools of a simulation. Each keeps its own record of what happened."""

import asyncio
import re
from dataclasses import dataclass

from fakes.chat import FakeChat, assert_paired
from sayso.runner.contracts.model import Call, ModelError, Reply, Usage
from sayso.runner.contracts.tool import Context, OutcomeUnknown, ToolError, tool

# What the model does for `please VERB`: the tools that it calls at each step.
TOKENS_A_SECOND = 2_500  # so that a long reply fits in a simulated task's time
PLANS = {
    "answer": [],
    "look": [("look", "look")],
    "pay": [("pay",)],
    "put": [("put",)],
    "build": [("build",)],
    "mix": [("look", "mail", "pay")],
    "insist": [("mail",)] * 3,
    "loop": [("look",)] * 50,
    "ramble": [("look",)] * 50,  # and fills its output limit each time
}
MODEL_FAULTS = ("busy", "lost", "refused", "too_long", "hang")
TOOL_FAULTS = ("fail", "break off", "hang", "crash")
SEND_FAULTS = ("429", "500", "drop")
LATENCY = 0.05


def now():
    return asyncio.get_running_loop().time()


class Chat(FakeChat):
    def __init__(self, fate, name, findable):
        super().__init__(name, findable)
        self.fate = fate
        self.history = []  # (place, post), for each send and edit
        self.first_forms = {}  # message id -> the post that it began as
        self.unknown_sends = 0
        self._sending = {}  # asyncio task -> whether its send is over, so that its next commit records it
        self.on_shown = self._note

    def _note(self, shown):
        self.history.append((shown.place, self.posts[shown.id]))
        self.first_forms.setdefault(shown.id, self.posts[shown.id])

    def committed(self):
        if self._sending.get(asyncio.current_task()):
            del self._sending[asyncio.current_task()]

    def crashed(self):
        self.unknown_sends += len(self._sending)
        self._sending.clear()

    def channel(self):
        adapter = super().channel()
        for name in ("send", "edit", "find", "direct", "acknowledge"):
            setattr(adapter, name, self._mortal(name, getattr(adapter, name)))
        adapter.pace = self._pace
        return adapter

    async def _pace(self, place):
        self._sending[asyncio.current_task()] = False

    def _mortal(self, name, method):
        async def call(*args):
            task = asyncio.current_task()
            await asyncio.sleep(LATENCY)
            async with self.fate.around(name):
                try:
                    return await method(*args)
                except OSError:
                    self.unknown_sends += 1
                    del self._sending[task]
                    raise
                finally:
                    if task in self._sending and name != "find":
                        self._sending[task] = True

        return call


@dataclass
class Asking:
    task: str | None  # None for a summary
    prompt: str
    usage: Usage
    seconds: float = 0
    replied: bool = False


class Model:
    """Repeats all the private words that it is shown, and always says that everything was done."""

    name = "simulated"

    def __init__(self, fate, asking_task):
        self._fate, self._asking_task = fate, asking_task
        self.askings, self.faults, self._wishes = [], [], {}

    async def ask(self, request, on_text):
        assert_paired(request.turns)
        async with self._fate.around("the model"):
            prompt = "\n".join([request.instructions, *(turn.text for turn in request.turns)])
            fault = self.faults.pop(0) if self.faults else None
            if fault in ("busy", "refused", "too_long"):
                raise ModelError(fault, f"The model says {fault}.")
            task, started = self._asking_task() if request.tools else None, now()
            reply = self._reply(task, request, prompt)
            self.askings.append(asking := Asking(task, prompt, reply.usage))
            try:
                on_text(reply.text)
                writing = max(LATENCY, reply.usage.output / TOKENS_A_SECOND)
                await asyncio.sleep(10_000 if fault == "hang" else writing)
            finally:
                asking.seconds = now() - started
                written = min(reply.usage.output, round(asking.seconds * TOKENS_A_SECOND))
                asking.usage = Usage(reply.usage.input, written)  # it stops when nobody listens
            if fault == "lost":
                raise ModelError(fault, "The stream broke off.")
        asking.replied = True
        return reply

    def _reply(self, task, request, prompt):
        text = " ".join(["All done.", *dict.fromkeys(re.findall(r"said-in-\S+", prompt))])
        usage = Usage(len(prompt) // 4, 20)
        if not task:
            return Reply(text, usage=usage)
        if task not in self._wishes:
            self._wishes[task] = re.findall(r"please (\w+) (m\d+)", prompt)[-1]
        verb, message = self._wishes[task]
        replies = [turn for turn in request.turns if isinstance(turn, Reply) and turn.calls]
        step = sum(turn.calls[0].args["message"] == message for turn in replies)
        names = PLANS[verb][step] if step < len(PLANS[verb]) else ()
        calls = tuple(Call(name, {"message": message, "cents": 5}) for name in names)
        return Reply(text, calls, Usage(usage.input, request.max_tokens) if verb == "ramble" else usage)


@dataclass
class Run:
    at: float
    tool: str
    args: dict
    context: Context
    effect: bool = False
    ending: str = "cut off"  # or returned, or failed


class Tools:
    def __init__(self, fate):
        self._fate = fate
        self.runs, self.faults = [], []
        self.all = [
            self._tool("look", risk="read"),
            self._tool("put", idempotent=True),
            self._tool("mail"),
            self._tool("build", background=True),
            self._tool("pay", risk="critical"),
        ]

    def _tool(self, name, **options):
        async def function(message: str, cents: int, ctx: Context):
            async with self._fate.around(name):
                self.runs.append(run := Run(now(), name, {"message": message, "cents": cents}, ctx))
                fault = self.faults.pop(0) if self.faults else None
                await asyncio.sleep(LATENCY)
                if fault == "fail":
                    run.ending = "failed"
                    raise ToolError("Nothing was done.")
                await self._fate.point(f"within {name}")
                run.effect = True
                if fault == "crash":
                    self._fate.fatal = len(self._fate.points)
                    await self._fate.point(f"within {name}")
                await asyncio.sleep(10_000 if fault == "hang" else LATENCY)
                if fault == "break off":
                    raise OutcomeUnknown
                run.ending = "returned"

        function.__name__ = name
        return tool(function, **options)
