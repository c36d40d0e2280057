import pytest

from fakes.chat import FakeChat
from fakes.platform import until
from sayso import SetupError
from sayso.runner.approvals.people import TERMINAL
from sayso.runner.contracts.channel import Person
from sayso.runner.contracts.errors import CannotDo

RULE = '[[rules]]\ntool = "ship"\ndecision = "ask"\n'


@pytest.fixture
def two_platforms(team):
    return lambda toml, **options: team(toml=toml, platforms=[FakeChat(), FakeChat("other")], **options)


async def link(one, other, person=1):
    await other.command(person, (await one.command(person, "link")).splitlines()[1])


async def approve(chat, person, card):
    return await chat.command(person, f"approve {card.buttons['Approve'].partition(':')[2]}")


@pytest.mark.parametrize("known_by", ["nothing", "link", "link, then removed", "settings"])
async def test_one_owner_with_two_accounts_is_one_vote(two_platforms, shop, known_by):
    people = '\n[people]\nlead = ["chat:1", "other:1"]' if known_by == "settings" else ""
    chat, other = (await two_platforms(f"{RULE}quorum = 2{people}")).platforms
    if known_by.startswith("link"):
        await link(chat, other)
    await chat.say(4, "do ship", chat=7)
    card = await chat.card()
    assert await approve(chat, 1, card) == "Your approval is counted: 1 of 2."
    if known_by.endswith("removed"):
        await chat.command(1, "link remove")
    assert await approve(other, 1, card) == "Still 1 of 2: an earlier approval could be yours too."
    assert not shop.ran
    assert await approve(other, 2, card) == "Approved."
    await until(lambda: shop.ran)


async def test_people_on_different_platforms_are_two_votes_once_one_is_listed(two_platforms):
    chat, other = (await two_platforms(f'{RULE}quorum = 2\n[people]\nlead = ["chat:1"]')).platforms
    await chat.say(4, "do ship", chat=7)
    await approve(chat, 1, card := await chat.card())
    assert await approve(other, 2, card) == "Approved."


async def test_a_link_joins_even_those_whom_the_settings_list_apart(two_platforms):
    toml = f'{RULE}not_requester = true\n[people]\na = ["chat:1"]\nb = ["other:1"]'
    chat, other = (await two_platforms(toml)).platforms
    await link(chat, other)
    await chat.say(1, "do ship", chat=7)
    assert await approve(other, 1, await chat.card()) == "Someone other than the requester must decide this."


async def test_not_requester_rules_out_each_account_that_could_be_theirs(two_platforms):
    bot = await two_platforms(f"{RULE}not_requester = true")
    chat, other = bot.platforms
    await chat.say(1, "do ship", chat=7)
    card = await chat.card()
    assert "This account could be theirs." in await approve(other, 1, card)
    with pytest.raises(CannotDo, match="could be theirs"):
        await bot.parts.decisions.decide(Person(TERMINAL), chat.posts[card.id].card, "approve")
    assert await approve(chat, 2, card) == "Approved."


async def test_the_terminal_is_no_second_vote(team):
    bot = await team(toml=f'{RULE}quorum = 2\n[people]\nadmin = ["terminal:owner"]')
    await bot.chat.say(1, "do ship", chat=7)
    await approve(bot.chat, 1, card := await bot.chat.card())
    with pytest.raises(CannotDo, match="the terminal could be any of them"):
        await bot.parts.decisions.decide(Person(TERMINAL), bot.chat.posts[card.id].card, "approve")


@pytest.mark.parametrize("owners", ["chat:1", "chat:1,other:1"])
async def test_a_quorum_that_one_person_might_meet_alone_stops_the_start(two_platforms, owners):
    with pytest.raises(SetupError, match=r"only 1 can approve.*listed under \[people\]"):
        await two_platforms(f"{RULE}quorum = 2", env={"SAYSO_OWNERS": owners})
