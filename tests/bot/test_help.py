from sayso.bot import cli
from sayso.bot.commands.table import GROUPS


def test_the_shells_help_lists_every_way_to_decide_a_card_that_pending_shows():
    listed = {line.split()[0] for line in cli.parser().format_help().splitlines() if line.startswith("  ")}
    assert {entry.name for entry in GROUPS["Cards"]} <= listed
