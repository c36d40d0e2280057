"""What a model call costs."""

from collections.abc import Mapping

from .config import Price
from .model import Usage

FREE = ("local", "ollama")  # run on the owner's own machine
SEARCH_USD = 0.01  # for each search that a provider runs


class Prices:
    def __init__(self, listed: Mapping[str, Price]) -> None:
        self._listed = listed
        self._unknown: set[str] = set()

    def cost(self, model: str, usage: Usage) -> float | None:
        """In dollars, or None where no price is known."""
        provider, _, name = model.partition(":")
        if price := self._listed.get(model) or self._listed.get(name):
            tokens = _at(price, usage)
        elif provider in FREE:
            return 0.0
        elif model in self._unknown:
            return None
        else:
            import genai_prices

            hosted = provider in ("anthropic", "openai", "google")
            try:
                tokens = float(
                    genai_prices.calc_price(
                        genai_prices.Usage(
                            input_tokens=usage.input,
                            output_tokens=usage.output,
                            cache_read_tokens=usage.cached,
                            cache_write_tokens=usage.cache_write,
                        ),
                        name if hosted else model,
                        provider_id=provider if hosted else None,
                    ).total_price
                )
            except LookupError:
                self._unknown.add(model)
                return None
        return tokens + usage.searches * SEARCH_USD

    def ceiling(self, model: str, input: int, output: int) -> float:
        """The most that a call can cost, whether or not its input is written to the cache."""
        return max(
            self.cost(model, Usage(input, output, cache_write=written)) or 0.0 for written in (0, input)
        )


def _at(price: Price, usage: Usage) -> float:
    cached = price.input if price.cached is None else price.cached
    written = price.input if price.cache_write is None else price.cache_write
    fresh = usage.input - usage.cached - usage.cache_write
    return (
        fresh * price.input
        + usage.cached * cached
        + usage.cache_write * written
        + usage.output * price.output
    ) / 1e6
