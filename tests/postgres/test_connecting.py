"""Databases as people are given them: by a provider, behind a pooler, with few rights."""

import secrets

import pytest

from fakes.postgres import query
from sayso import SetupError
from sayso.runner.store.postgres.moving import move
from sayso.runner.store.postgres.store import PostgresStore

pytestmark = pytest.mark.slow


async def refusal(url):
    with pytest.raises(SetupError) as raised:
        async with PostgresStore.open(url):
            pass
    return str(raised.value)


async def converse(bot, url):
    running = await bot(env={"SAYSO_DATABASE_URL": url})
    await running.chat.ask(4, 'do remember {"fact": "I keep three zebras"}')
    assert "three zebras" in (await running.chat.ask(4, 'do recall {"query": "zebra"}')).text
    await running.stop()


@pytest.fixture
def role(url):
    """A new one, which may only log in."""
    name = f"role_{secrets.token_hex(4)}"
    query(url, f"CREATE ROLE {name} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    return name


async def test_an_address_works_as_providers_print_it(bot, url):
    address = url.replace("postgresql://sayso@", "postgres://sayso:p%40ss%2F@")
    await converse(bot, f"{address}?sslmode=prefer&channel_binding=prefer")


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("postgresql://sayso:hunter2@{}/absent", '"absent" does not exist'),
        ("postgresql://sayso:hunter2@{}/postgres?sslmode=require", "does not support SSL"),
        ("postgresql://sayso:hunter2@{}/postgres?pgbouncer=true", "Take pgbouncer out"),
        ("postgresql://sayso:hunter2@{}/postgres?sslmode=prefer&schema=public", "Take schema out"),
        ("postgresql+psycopg://sayso:hunter2@{}/postgres", "must look like"),
        ("mysql://sayso:hunter2@{}/postgres", "must look like"),
        ("postgresql://sayso:%hunter2@{}/postgres", "%25"),
        ("postgresql://sayso:a@127.0.0.1:hunter2@{}/postgres", "%40"),
        ("postgresql://127.0.0.1:hunter2/a@{}/postgres", "%2F"),
    ],
)
async def test_a_bad_address_is_explained_without_its_password(server, address, cause):
    said = await refusal(address.format(f"127.0.0.1:{server.port}"))
    assert "SAYSO_DATABASE_URL" in said and cause in said and "hunter2" not in said


async def test_a_role_needs_only_a_schema_of_its_own(bot, url, role):
    address = url.replace("sayso@", f"{role}@")
    assert "owner of the database" in await refusal(address)
    query(url, f"CREATE SCHEMA AUTHORIZATION {role}")
    await converse(bot, address)


@pytest.mark.parametrize("table", ["tasks", "procrastinate_jobs"])
async def test_another_programs_tables_are_left_alone(url, table):
    query(url, f"CREATE TABLE {table} ()")
    assert "a database of its own" in await refusal(url)
    assert query(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [(table,)]


async def test_a_pooler_in_session_mode_works(bot, server, url):
    with server.pooled(url, "session") as pooled:
        await converse(bot, pooled)


@pytest.mark.parametrize("mode", ["transaction", "statement"])
async def test_a_pooler_that_shares_sessions_is_refused(server, url, mode):
    with server.pooled(url, mode) as pooled:
        assert "session mode" in await refusal(pooled)


@pytest.mark.sqlite
async def test_a_home_moves_in_over_sessions_that_the_pooler_has_reset(bot, server, url):
    running = await bot()
    await running.chat.ask(4, "hi")
    await running.stop()
    with server.pooled(url, "session") as pooled:
        query(pooled, "SET sayso.process = 1")  # a reset leaves it empty, which is not the same as unset
        assert (await move(running.home, pooled))["tasks"] == 1
