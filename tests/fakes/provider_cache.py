"""Anthropic's documented rules for prompt caching."""

import hashlib
import json
import time

from fakes.provider_rules import Invalid, blocks
from sayso.runner.contracts.model import Usage

MAX_MARKS = 4
LOOKBACK = 20  # blocks, from each mark
MIN_TOKENS = 1024
LIFETIME = 300


def tokens(size):
    return -(-size // 4)


class PromptCache:
    """A mark stores the exact prefix that ends there. A later mark finds it if it is not too far behind."""

    def __init__(self):
        self.clock = time.monotonic
        self._used = {}

    def bill(self, body):
        prompt = [("tool", tool) for tool in body.get("tools", ()) if not tool.get("defer_loading")]
        prompt += [("system", block) for block in blocks(body.get("system"))]
        prompt += [(each["role"], block) for each in body["messages"] for block in blocks(each["content"])]
        marks = {at for at, (_, block) in enumerate(prompt) if block.get("cache_control")}
        if body.get("cache_control"):
            marks.add(len(prompt) - 1)
        if len(marks) > MAX_MARKS:
            raise Invalid(f"at most {MAX_MARKS} blocks may have cache_control")

        digest, size, prefixes = hashlib.sha256(body["model"].encode()), 0, []
        for role, block in prompt:
            content = {key: value for key, value in block.items() if key != "cache_control"}
            text = json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()
            digest.update(role.encode() + text)
            size += len(text)
            prefixes.append((tokens(size), digest.digest()))

        now = self.clock()
        near = [prefix for mark in marks for prefix in prefixes[max(0, mark - LOOKBACK + 1) : mark + 1]]
        hits = [prefix for prefix in near if now - self._used.get(prefix, float("-inf")) < LIFETIME]
        stored = [prefixes[mark] for mark in marks if prefixes[mark][0] >= MIN_TOKENS]
        self._used |= dict.fromkeys([*hits, *stored], now)
        read, written = (max((length for length, _ in found), default=0) for found in (hits, stored))
        return Usage(input=tokens(size), cached=read, cache_write=max(0, written - read))
