"""Random people talk, save facts and write files in random chats. No word may leave its scope."""

import json
import random
import re

import pytest

from fakes.chat import FakeChat
from sayso import tool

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


async def test_a_second_try_in_a_users_own_space_is_put_to_them_alone(bot):
    @tool(own_space="run")
    async def diary(text: str) -> str:
        """Write in my diary."""
        raise RuntimeError("the disk is full")

    chat = (await bot(tools=[diary])).chat
    await chat.ask(4, 'do diary {"text": "zebra"}')
    await chat.press(4, await chat.card(place=await chat.say(4, 'do diary {"text": "zebra"}')), "Deny")
    await chat.sees("✗ diary denied")
    assert {shown.place for shown in chat.find("zebra")} == {chat.dm(4)}


async def test_a_user_confirms_a_deletion_in_their_own_dm_every_time(bot):
    chat = (await bot()).chat
    card = await chat.card(place=await chat.say(4, 'do delete_file {"path": "zebra.txt"}'))
    assert "Allow for this task" not in card.buttons and chat.find("zebra") == [card]


@pytest.mark.parametrize(("person", "named"), [(4, False), (1, True)])
async def test_a_card_that_leaves_a_dm_names_none_of_its_files(team, person, named):
    chat = (await team()).chat
    await chat.ask(person, "read this", files=[("zebra.txt", "text/plain", b"hi")])
    await chat.say(person, "do ship")
    card = await chat.card(place=chat.dm(1))
    assert "has read outside text" in card.text and ("zebra" in card.text) == named
