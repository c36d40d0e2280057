"""What becomes of each way in which a provider fails."""

import asyncio
import socket
import time
from email.utils import formatdate

import pytest

from fakes.provider import KEY, Dropped, FakeProvider, Fault, Filtered, HungUp, Raw
from fakes.provider_calls import HI, ask, every_wire, failure, serving
from sayso.runner.contracts.model import Said, Usage
from sayso.runner.models import api, open_model

pytestmark = pytest.mark.slow  # every fault is tried on every provider

FAULTS = [
    (Fault(429, "Slow down", 7), "busy", "rate limiting"),
    *((Fault(status), "busy", str(status)) for status in (408, 409, 500, 503, 529)),
    (Fault(503, after=""), "busy", "trouble"),
    (Fault(429, after=""), "busy", "rate limiting"),
    (Fault(401, f"Wrong key {KEY}"), "refused", "_KEY"),
    (Fault(402, "Pay up"), "refused", "Pay up"),
    (Fault(403, "Not offered in your region"), "refused", "your region"),
    (Fault(404, "No endpoint here supports tools"), "refused", "SAYSO_MODEL"),
    (Fault(400, f"No images for {KEY}"), "refused", "No images"),
    (Fault(400, "prompt is too long: 300000 tokens > 200000 maximum"), "too_long", "new one"),
    (Fault(413), "too_long", "new one"),
    (Fault(503, after="Half an ans"), "lost", "broke off"),
    (Fault(500, after=""), "lost", "broke off"),
    (Raw([]), "lost", "_URL"),
    (HungUp(), "busy", "cannot be reached"),
    (Dropped(), "lost", "broke off"),
    (Dropped(tidily=True), "lost", "broke off"),
]


@every_wire
async def test_a_fault_is_one_attempt_with_a_kind_and_no_secret(wire):
    async with serving("", wire) as (provider, model):
        for attempts, (fault, kind, says) in enumerate(FAULTS, 1):
            provider.script = lambda _, fault=fault: fault
            error = await failure(model)
            assert (error.kind, error.retry_after) == (kind, getattr(fault, "retry_after", None)), fault
            assert error.usage is not None and (kind == "lost" or error.usage == Usage()), fault
            assert says in str(error) and KEY not in str(error), fault
            assert len(provider.requests) == attempts, fault


@pytest.mark.parametrize(
    ("wire", "fault"),
    [
        ("anthropic", Fault(400, "Your credit balance is too low to access the Anthropic API.")),
        ("openai", Fault(429, "You exceeded your current quota.", code="insufficient_quota")),
        ("openai", Fault(429, "You exceeded your current quota.", code="insufficient_quota", after="")),
        ("google", Fault(429, "Your prepayment credits are depleted.")),
        ("google", Fault(429, "Quota exceeded.", code="GenerateRequestsPerDayPerProjectPerModel-FreeTier")),
        ("compatible", Fault(429, "Insufficient balance or no resource package.", code="1113")),
    ],
)
async def test_an_empty_account_is_not_waited_for(wire, fault):
    async with serving(fault, wire) as (_, model):
        error = await failure(model)
    assert error.kind == "refused" and "out of credit or quota" in str(error)


@pytest.mark.parametrize(
    ("wire", "fault"),
    [
        ("anthropic", Fault(400, "input length and `max_tokens` exceed context limit: 9 + 2 > 10")),
        ("openai", Fault(400, "Too much input.", code="context_length_exceeded", after="")),
        ("openai", Fault(429, "Request too large for it on tokens per min (TPM): Limit 3, Requested 4.")),
        (
            "google",
            Fault(400, "The input token count (11) exceeds the maximum number of tokens allowed (10)."),
        ),
        ("compatible", Fault(400, "the request exceeds the available context size")),
        ("compatible", Fault(400, "Input is too long for requested model.")),
        ("compatible", Fault(400, "Range of input length should be [1, 30720]")),
        ("compatible", Fault(400, "Your request exceeded model token limit: 8192")),
        ("compatible", Fault(422, "The decoder prompt is longer than the maximum model length of 4096")),
        ("compatible", Fault(500, "Context size has been exceeded.")),
    ],
)
async def test_a_prompt_that_can_never_fit_is_too_long(wire, fault):
    async with serving(fault, wire) as (_, model):
        assert (await failure(model)).kind == "too_long"


async def test_a_proxys_error_page_is_not_quoted():
    async with serving(Fault(502, "<html><h1>Oops</h1></html>")) as (_, model):
        assert str(await failure(model)) == "fake-model is having trouble (502: Bad Gateway)."


async def test_geminis_400_for_a_bad_key_names_the_key():
    async with serving(Fault(400, "API key not valid.", code="API_KEY_INVALID"), "google") as (_, model):
        assert "GOOGLE_API_KEY" in str(await failure(model))


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("{date}", pytest.approx(3600, rel=0.1)), ("soon", None)]
)
async def test_retry_after_may_be_seconds_or_a_date(header, seconds):
    header = header.format(date=formatdate(time.time() + 3600, usegmt=True))
    async with serving(Fault(429, retry_after=header)) as (_, model):
        assert (await failure(model)).retry_after == seconds


@every_wire
async def test_a_filtered_answer_is_refused_and_still_billed(wire):
    async with serving(Filtered(), wire) as (provider, model):
        error = await failure(model)
    assert (error.kind, error.usage) == ("refused", provider.billed[0]) and "declined" in str(error)


@every_wire
async def test_no_connection_is_busy(wire):
    async with FakeProvider(str, wire=wire) as provider:
        env = provider.env
    with socket.socket() as held:  # bound, so nobody else listens there
        held.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{held.getsockname()[1]}"
        env = {name: value.replace(provider.origin, origin) for name, value in env.items()}
        async with open_model(env["SAYSO_MODEL"], env) as model:
            error = await failure(model)
    assert error.kind == "busy" and "_URL" in str(error)


async def halting(_):
    yield "Well"
    await asyncio.Event().wait()


async def test_a_silent_stream_is_given_up(monkeypatch):
    monkeypatch.setattr(api, "STALL_SECONDS", 0.2)
    async with serving(halting) as (_, model):
        error = await failure(model)
    assert error.kind == "lost" and "sent nothing" in str(error) and error.usage is not None


@every_wire
@pytest.mark.parametrize("fault", [Dropped("y" * 400), Dropped("y" * 400, True), Fault(500, after="y" * 400)])
async def test_a_broken_stream_costs_its_prompt_and_what_arrived(wire, fault):
    async with serving(fault, wire) as (_, model):
        usage = (await failure(model, Said("x" * 4000))).usage
    assert 1000 < usage.input < 1200 and usage.output == 100


@every_wire
async def test_a_stream_that_ignores_the_output_limit_is_cut_and_counted(wire):
    async def endless(_):
        while True:
            yield "and on " * 10

    async with serving(endless, wire) as (_, model):
        reply = await ask(model, max_tokens=200)
    assert reply.cut_off and 200 < reply.usage.output < 350
    assert reply.usage.output == pytest.approx(len(reply.text) / 4, abs=1)


@pytest.mark.parametrize(
    "delta",
    [{"reasoning_content": "x" * 40}, {"tool_calls": [{"index": 0, "function": {"arguments": "x" * 40}}]}],
)
async def test_thoughts_and_arguments_count_towards_the_output_limit(delta):
    opening = {"tool_calls": [{"index": 0, "id": "a", "function": {"name": "note"}}]}
    async with serving(Raw([{"choices": [{"delta": each}]} for each in [opening, *[delta] * 200]])) as (
        _,
        model,
    ):
        reply = await ask(model, max_tokens=200)
    assert reply.cut_off and 200 < reply.usage.output < 350


@every_wire
async def test_a_call_can_be_cancelled_mid_stream(wire):
    started = asyncio.Event()
    async with serving("first", wire) as (provider, model):
        await ask(model)  # which shows that its words may be streamed
        provider.script = halting
        asking = asyncio.create_task(model.ask(HI, lambda _: started.set()))
        await started.wait()
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking
        provider.script = lambda _: "next"
        assert (await ask(model)).text == "next"
    assert len(provider.billed) == 3
