"""What a model writes that is not meant for people: its thoughts, and the time copied from its prompt."""

import re

_NAMES = r"(?:\w{1,8}:)?(?:think|thinking|thought|reasoning)"
OPENING = re.compile(
    rf"(?i:<{_NAMES}>)|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>|<\|channel>thought"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis"
)
CLOSING = re.compile(
    rf"(?i:</{_NAMES}>)|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>|<channel\|>"
    r"|<\|channel\|>(?:final<\|message\|>|(?=commentary))"
)
WRAPPING = re.compile(r"<\|(?:(?:begin|end)_of_solution|(?:START|END)_RESPONSE|return)\|>")
# As `Transcript` writes it under each message.
TIME = re.compile(r"\[(\w{2,4}\.? \d{4}-\d\d-\d\d \d\d:\d\d(?: [\w+-]{1,6})?)\]")
# Code and block quotations: in these, markup is only shown.
SHOWN = r"(?m:(?:^ {0,3}|(?<=[>\]▷]))```(?s:.*?)(?:```|\Z)|^ {0,3}>.*)|`[^`\n]+`"
QUOTES = "\"'`“”«»\u2018\u2019"

_ANY = re.compile(
    f"{SHOWN}|(?P<opening>{OPENING.pattern})|(?P<closing>{CLOSING.pattern})"
    f"|(?P<wrapping>{WRAPPING.pattern})|(?P<time>{TIME.pattern})"
)


def for_people(text: str, opens_in_thought: bool) -> tuple[str, bool]:
    """The text without them, and whether it closed a thought that it had not opened.

    That happens where the opening tag is part of the model's chat template.
    """
    first = min(CLOSING.finditer(text), key=_is_mentioned, default=None) if opens_in_thought else None
    unopened = bool(first and not OPENING.search(text, 0, first.start()))
    at = start = first.end() if first and unopened else 0  # a thought's own code need not be balanced
    kept: list[str] = []
    while found := _ANY.search(text, at):
        at = found.end()
        if not found.lastgroup or _is_mentioned(found):
            continue
        kept.append(text[start : found.start()])
        if found.lastgroup == "closing":
            kept, unopened = [], True
        elif found.lastgroup == "opening":
            closing = CLOSING.search(text, at)
            at = closing.end() if closing else len(text)
        start = at
    if not start:
        return text, False
    left = "".join([*kept, text[start:]]).strip()
    only_the_time = TIME.fullmatch(text.strip())  # then it was asked for
    return only_the_time[1] if only_the_time else left, unopened


def may_be_mentioned(found: re.Match[str]) -> bool:
    """By what comes before it, which is all that a stream shows yet."""
    return bool(
        re.fullmatch(rf"[\w,] |.?[({QUOTES}]", found.string[max(0, found.start() - 2) : found.start()])
    )


def _is_mentioned(found: re.Match[str]) -> bool:
    """As part of a sentence."""
    after = found.string[found.end() : found.end() + 1]
    if found.lastgroup == "time":
        before = found.string[max(0, found.start() - 2) : found.start()]
        return bool(re.search(r"[\w,:] ?\Z", before)) or (before.endswith("\n") and after == " ")
    return may_be_mentioned(found) and bool(re.fullmatch(rf"[ .,;:)…{QUOTES}]", after))
