import json
import shutil
from pathlib import Path

from fakes.discord import FakeDiscord
from fakes.platform import until
from fakes.slack import FakeSlack
from fakes.telegram import FakeTelegram

EXAMPLE = Path(__file__).parents[2] / "examples" / "support"


async def test_a_lookup_is_free_a_small_refund_needs_one_owner_and_a_large_one_two_others(bot):
    shutil.copy(EXAMPLE / "shop.py", ".")
    async with FakeTelegram() as telegram, FakeSlack() as slack, FakeDiscord() as discord:
        owners = f"{telegram.person(1)},{slack.person(2)},{discord.person(3)}"
        toml = (EXAMPLE / "sayso.toml").read_text()
        toml += "\n[people]\n" + "\n".join(f'owner{n} = ["{id}"]' for n, id in enumerate(owners.split(",")))
        sayso = await bot(platforms=[telegram, slack, discord], toml=toml, env={"SAYSO_OWNERS": owners})

        await telegram.say(4, 'do look_up_order {"order": "1042"}')
        await telegram.sees("Desk lamp")

        await telegram.say(4, 'do refund {"order": "1042", "cents": 900}', chat=7)
        await telegram.press(1, await telegram.card(), "Approve")
        await telegram.sees("Refunded 900 cents")
        await until(lambda: not any(shown.buttons for each in sayso.platforms for shown in each.shown))

        place = await telegram.say(1, 'do refund {"order": "1043", "cents": 64000}')
        first = await slack.card()
        await discord.card()
        await slack.press(2, first, "Edit", typed='{"order": "1043", "cents": 32000}')
        await until(lambda: not first.buttons and slack.find("32000") and discord.find("32000"))
        assert "1 of 2" in await slack.press(2, await slack.card(), "Approve")
        await until(lambda: discord.find("So far: Person 2"))

        await sayso.stop()
        await until(lambda: not any(each.online for each in (slack, discord)))
        await sayso.start()
        await discord.press(3, await discord.card(), "Approve")
        await telegram.sees("Refunded 32000 cents", place)
        await until(lambda: all(each.find("Approved by Person 2 and Person 3") for each in sayso.platforms))
        await sayso.stop()
    assert [each["cents"] for each in json.loads(Path("refunds.json").read_text()).values()] == [900, 32_000]
