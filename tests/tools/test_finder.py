import json
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fakes.context import call
from sayso.runner.contracts.tool import tool
from sayso.tools.finder import finder_tools


@tool(deferred=True)
def blank() -> None: ...


def toolbox_of(descriptions):
    return {name: replace(blank, name=name, description=text) for name, text in descriptions.items()}


TOOLBOX = toolbox_of(
    {
        "delete_file": "Delete a file from the workspace.",
        "send_file": "Send a file to the chat.",
        "forget": "Remove a saved fact.",
        "jira_createTicket": "",
        **{f"github_list_{n}": "List things, such as a file that someone could delete." for n in range(200)},
    }
) | {"read_file": replace(blank, name="read_file", description="Read a file.", deferred=False)}
(FINDER,) = finder_tools(TOOLBOX)


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("deleting files", "delete_file"),
        ("remove what you SAVED", "forget"),
        ("forgetting", "forget"),
        ("create ticket", "jira_createTicket"),
        ('send AND "file" (chat*', "send_file"),
    ],
)
async def test_the_best_few_matches_are_revealed(query, best):
    result = await call(FINDER, None, query=query)
    assert result.reveals[0] == best
    assert len(result.reveals) <= 5
    assert "read_file" not in result.reveals


@pytest.mark.parametrize(
    "forms",
    [
        "deploy deploys deployed deploying deployments",
        "survey surveys",
        "cookie cookies",
        "query queries queried",
        "run runs running",
        "address addresses",
        "résumé resume",
    ],
)
async def test_any_form_of_a_word_finds_any_other(forms):
    words = forms.split()
    (finder,) = finder_tools(toolbox_of({f"t{n}": word for n, word in enumerate(words)} | {"other": "Bake"}))
    for word in words:
        assert (await call(finder, None, query=word)).reveals == tuple(f"t{n}" for n in range(len(words)))


async def test_exact_names_reveal_just_those_tools():
    result = await call(FINDER, None, query="send_file, github_list_7")
    assert result.reveals == ("github_list_7", "send_file")


async def test_a_miss_says_what_there_is():
    result = await call(FINDER, None, query="weather")
    assert result.reveals == ()
    assert "github_*, delete_file, forget" in result.text


@given(st.text(max_size=50))
async def test_any_query_is_only_words(query):
    (finder,) = finder_tools(toolbox_of({"forget": "Remove a saved fact."}))
    assert (await call(finder, None, query=f"fact {query}")).reveals == ("forget",)


def test_the_description_follows_the_toolbox_and_stays_small():
    toolbox = toolbox_of({"forget": ""})
    (finder,) = finder_tools(toolbox)
    assert finder.spec.description.endswith("Has: forget")
    toolbox |= TOOLBOX
    assert finder.spec.description.endswith(
        "Has: github_*, delete_file, forget, jira_createTicket, send_file"
    )
    toolbox |= toolbox_of({f"unrelated{n}": "" for n in range(200)})
    assert len(json.dumps(asdict(finder.spec))) < 400
