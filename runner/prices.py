"""What a model call costs."""

from collections.abc import Mapping
from dataclasses import replace

from .config import Price
from .model import Usage

FREE = ("local", "ollama")  # run on the owner's own machine
HOSTED = ("anthropic", "openai", "google")
SEARCH_USD = 0.01  # for each search that a provider runs, where no price is published


class Prices:
    def __init__(self, listed: Mapping[str, Price]) -> None:
        self._listed = listed
        self._unknown: set[str] = set()  # looking in vain is slow

    def cost(self, model: str, usage: Usage) -> float | None:
        """In dollars, or None where no price is known."""
        if usage.cached + usage.cache_write > usage.input:  # then this server counts them apart
            usage = replace(usage, input=usage.input + usage.cached + usage.cache_write)
        provider, _, name = model.partition(":")
        if price := self._listed.get(model) or self._listed.get(name):
            return _at_own_price(price, usage)
        if provider in FREE:
            return 0.0
        if model in self._unknown:
            return None
        try:
            return _published(model, replace(usage, searches=0)) + _searching(model, usage.searches)
        except LookupError:
            self._unknown.add(model)
            return None

    def ceiling(self, model: str, input: int, output: int) -> float:
        """The most that a call can cost, whether or not its input is written to the cache."""
        return max(
            self.cost(model, Usage(input, output, cache_write=written)) or 0.0 for written in (0, input)
        )


def _at_own_price(price: Price, usage: Usage) -> float:
    cached = price.input if price.cached is None else price.cached
    written = price.input if price.cache_write is None else price.cache_write
    fresh = usage.input - usage.cached - usage.cache_write
    tokens = (
        fresh * price.input
        + usage.cached * cached
        + usage.cache_write * written
        + usage.output * price.output
    )
    return tokens / 1e6 + usage.searches * SEARCH_USD


def _searching(model: str, searches: int) -> float:
    if not searches:
        return 0.0
    return _published(model, Usage(searches=searches)) or searches * SEARCH_USD


def _published(model: str, usage: Usage) -> float:
    import genai_prices

    provider, _, name = model.partition(":")
    counts = genai_prices.Usage(
        input_tokens=usage.input,
        output_tokens=usage.output,
        cache_read_tokens=usage.cached,
        cache_write_tokens=usage.cache_write,
        web_searches=usage.searches,
    )
    if provider in HOSTED:
        return float(genai_prices.calc_price(counts, name, provider_id=provider).total_price)
    return float(genai_prices.calc_price(counts, model).total_price)
