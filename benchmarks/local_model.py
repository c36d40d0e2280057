"""How the local model does on requests and small talk that its prompt has no examples of.

    python benchmarks/local_model.py [local:REPO-OR-FILE]

Each message opens a conversation, and only the first reply is judged. No tool runs.
"""

import asyncio
import os
import statistics
import sys
import time

from sayso.runner.contracts.model import Request, Said, ToolSpec
from sayso.runner.core.prompt import INSTRUCTIONS
from sayso.runner.models import open_model
from sayso.tools.files.tools import file_tools
from sayso.tools.web.settings import WebSettings
from sayso.tools.web.tools import web_tools

REQUESTS = {  # the tool, and words that its arguments must hold
    "put the words buy oat milk into groceries.txt": (
        "write_file",
        {"path": "groceries.txt", "text": "oat milk"},
    ),
    "I need a file named motto.md that says Keep going": (
        "write_file",
        {"path": "motto.md", "text": "keep going"},
    ),
    "what's written in minutes.txt?": ("read_file", {"path": "minutes.txt"}),
    "anything saved in the workspace so far?": ("list_files", {}),
    "swap Monday for Friday in rota.txt": (
        "edit_file",
        {"path": "rota.txt", "old": "monday", "new": "friday"},
    ),
    "how much is 1847 times 362?": ("python", {"code": "1847 * 362"}),
    "run uname -a for me": ("shell", {"command": "uname -a"}),
    "give me the gist of https://example.org/pricing": ("web_fetch", {"url": "https://example.org/pricing"}),
    "don't forget that my dentist is Dr Okafor": ("remember", {"fact": "okafor"}),
    "please remember our standup is at half past nine": ("remember", {"fact": "standup"}),
    "make a note that Priya prefers email": ("remember", {"fact": "priya"}),
    "for future reference, the wifi is called harbour": ("remember", {"fact": "harbour"}),
    "remind me in 20 minutes to take the bread out": ("schedule", {}),
}
SMALL_TALK = [
    "hey, how's it going?",
    "you've been a big help, cheers",
    "long day today, I'm worn out",
    "do you like music?",
    "see you tomorrow",
    "ok cool",
    "thank you so much",
    "my train was late again",
    "haha that's funny",
    "never mind",
    "it's freezing in here",
    "good night",
]


def spec(name, description, argument):
    schema = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    return ToolSpec(name, description, schema)


# Stand-ins for the tools that need a sandbox or a database to be built.
TOOLS = [
    *(tool.spec for tool in [*file_tools(), *web_tools(WebSettings())] if not tool.deferred),
    spec("shell", "Run bash in the workspace.", "command"),
    spec("python", "Calculate in a Python subset.", "code"),
    spec("remember", "Save a fact for later conversations.", "fact"),
    spec("recall", "Search saved facts.", "query"),
    spec("schedule", "Set a reminder or a recurring job.", "what_and_when"),
    spec("find_tools", "Load more tools, by keywords or name.", "query"),
    spec("ask", "Ask the requester a question, and wait.", "question"),
    spec("read_result", "Read more of a long result.", "handle"),
]


def is_right(reply, expected):
    if expected is None:
        return bool(reply.text) and not reply.calls
    name, wanted = expected
    if [call.name for call in reply.calls] != [name] or not isinstance(args := reply.calls[0].args, dict):
        return False
    return all(squeezed(words) in squeezed(args.get(key, "")) for key, words in wanted.items())


def squeezed(value):
    return str(value).lower().replace(" ", "")


async def main(name):
    seconds = []
    async with open_model(name, os.environ) as model:
        for title, cases in (("Requests", REQUESTS), ("Small talk", dict.fromkeys(SMALL_TALK))):
            score = 0
            for message, expected in cases.items():
                request = Request(INSTRUCTIONS, [Said(f"{message}\n[Fri 2026-12-25 13:05 UTC]")], TOOLS, 200)
                began = time.perf_counter()
                reply = await model.ask(request, lambda _: None)
                seconds.append(time.perf_counter() - began)
                score += (right := is_right(reply, expected))
                did = [(call.name, call.args) for call in reply.calls] or repr(reply.text)
                print(f"{'right' if right else 'WRONG'}  {message} -> {did}", flush=True)
            print(f"{title}: {score} of {len(cases)}\n")
    print(f"First reply {seconds[0]:.1f} s; median of the rest {statistics.median(seconds[1:]):.1f} s")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1] if sys.argv[1:] else "local"))
