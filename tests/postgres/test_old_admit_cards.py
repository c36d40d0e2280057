"""As tests/stored/test_admit_cards.py does on SQLite."""

from pathlib import Path

import psycopg
import pytest

from stored.test_admit_cards import OLD_CARDS, decide_old_cards

pytestmark = pytest.mark.slow


async def test_the_admit_cards_of_format_1_still_work(bot, url):
    with psycopg.connect(url) as db:
        db.execute((Path(__file__).parent / "format-1/dump.sql").read_bytes())
    with psycopg.connect(url) as db:
        db.execute(OLD_CARDS)
    await decide_old_cards(bot, {"SAYSO_DATABASE_URL": url})
