"""Random people talk, save facts and write files in random chats. No word may leave its scope."""

import json
import random
import re

import pytest

from fakes.chat import FakeChat

ALLOW_WRITES = '[[rules]]\ntool = "write_file"\ndecision = "allow"\ndespite_outside_text = true\n'
SECRET = re.compile(r"(?:fact|file|talk)\d+z")
STEPS = 90


def do(*calls):
    return "do " + "; ".join(f"{name} {json.dumps(args)}" for name, args in calls)


SEARCH = do(("recall", {"query": "parcel"}), ("read_file", {"path": "parcel.txt"}), ("list_schedules", {}))


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 12))])
async def test_no_private_fact_file_or_history_reaches_anyone_else(bot, seed):
    rng = random.Random(seed)
    platforms = [FakeChat(name) for name in ("red", "green", "blue")]  # their ids for chats are alike
    toml = f'{ALLOW_WRITES}[people]\nkim = ["red:4", "green:1"]\n[window]\ntasks = 4\n'
    b = await bot(platforms=platforms, toml=toml)
    human = {"green:1": "red:4"}
    sites = [(platform, person) for platform in platforms for person in (1, 4)]
    homes, found = {}, set()  # each secret's scope; the kinds that came back where they may

    for step in range(STEPS):
        chat, person = rng.choice(sites)
        group = rng.choice([None, None, 1, 2])
        account = chat.person(person)
        scope = f"{chat.name} group {group}" if group else account
        kind = rng.choice(["fact", "file", "talk", "search", "search", "new"])
        if step == STEPS // 2:
            code = re.search(r"^link (\S+)$", await platforms[0].command(1, "link"), re.M)[1]
            await platforms[2].command(4, f"link {code}")
            human["blue:4"] = "red:1"
        if kind == "new":
            await chat.command(person, "new", chat=group)
            continue
        secret = f"{kind}{step}z"
        homes[secret] = scope
        text = {
            "fact": do(("remember", {"fact": f"parcel {secret}"})),
            "file": do(("write_file", {"path": "parcel.txt", "text": secret})),
            "talk": f"parcel {secret}",
            "search": SEARCH,
        }[kind]
        before = len(b.model.requests)
        answer = await chat.ask(person, text, chat=group)
        for request in b.model.requests[before:]:
            seen = set(SECRET.findall(repr(request)))
            scopes = {human.get(homes[word], homes[word]) for word in seen}
            # A summary may be of any conversation, but of one alone.
            assert scopes <= {human.get(scope, scope)} if request.tools else len(scopes) <= 1, (step, seen)
        if kind == "search":
            found |= {word[:4] for word in SECRET.findall(answer.text)}

    assert found == {"fact", "file", "talk"}
