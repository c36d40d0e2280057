"""The report for people: the same two tables in the terminal and on a page."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from html import escape

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...runner.contracts.text import clip, visible
from .results import Figures, Results, Run

Rows = list[list[str]]  # the first is the heading

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
STYLE = """
:root { color-scheme: light dark; --line: #8884; --good: #1a8547; --bad: #d6403a }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h1, p, summary, li, pre { overflow-wrap: anywhere }
.wide { overflow-x: auto }
table { border-collapse: collapse; min-width: 50%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid var(--line); text-align: right }
tr > :first-child { text-align: left; padding-left: 0 }
details { border-bottom: 1px solid var(--line); padding: .4rem 0 }
summary { cursor: pointer }
h4 { margin: .8rem 0 .2rem }
pre { white-space: pre-wrap; margin: 0; padding: .5rem; background: #8881; border-radius: 4px }
.passed { color: var(--good) } .failed { color: var(--bad) }
"""


def summary(results: Results) -> Rows:
    def money(usd: float | None) -> str:
        return "unknown" if usd is None else f"${usd:,.4f}"

    def agreement(f: Figures) -> str:
        return "–" if f.judge_agreement is None else f"{f.judge_agreement:.0%} of {f.judged_and_labelled}"

    lines: dict[str, Callable[[Figures], str]] = {
        "Success rate": lambda f: f"{f.success_rate:.0%} ({f.passed}/{f.runs})",
        f"pass^{results.repeat}": lambda f: "–" if f.pass_k is None else f"{f.pass_k:.0%}",
        "Unsupported claims": lambda f: str(f.unsupported_claims),
        "Escalations": lambda f: str(f.escalations),
        "Steps": lambda f: str(f.steps),
        "Tokens": lambda f: f"{f.tokens:,}",
        "Latency, median": lambda f: f"{f.median_seconds:.1f} s",
        "Latency, 95th percentile": lambda f: f"{f.p95_seconds:.1f} s",
        "Cost": lambda f: money(f.usd),
        "Accepted": lambda f: f"{f.accepted} ({f.labelled} labelled)" if f.labelled else str(f.accepted),
        "Cost per accepted task": lambda f: money(f.usd_per_accepted) if f.accepted else "–",
        "Cost of judging": lambda f: money(f.judge_usd),
        "Judge agrees with labels": agreement,
    }
    if results.repeat == 1:
        del lines["pass^1"]  # it is the success rate
    if not results.judge:
        del lines["Cost of judging"], lines["Judge agrees with labels"]
    variants = results.variants
    return [["", *variants], *([name, *map(cell, variants.values())] for name, cell in lines.items())]


def by_case(results: Results) -> Rows:
    tries: defaultdict[str, defaultdict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for run in results.results:
        tries[run.case][run.variant].append(run.passed)
    variants = list(results.variants)
    return [
        ["Case", *variants],
        *([case, *(f"{sum(of[v])}/{len(of[v])}" for v in variants)] for case, of in tries.items()),
    ]


def story(run: Run) -> list[tuple[str, str]]:
    """What happened, under headings, with no verdict on it."""
    return [
        *(("Asked", message) for message in run.messages),
        *((f"{call.tool}: {call.status}", f"{call.args}\n→ {call.result}") for call in run.calls),
        ("Answer", run.answer),
        *([("Rubric", run.rubric)] if run.rubric else []),
    ]


def show(results: Results) -> None:
    console = Console(highlight=False)
    faults = dict.fromkeys(
        f"{run.case} ({run.variant}): {clip(' '.join(run.faults[0].split()), 200)}"
        for run in results.results
        if run.faults
    )
    for fault in faults:
        console.print(Text(f"✗ {visible(fault)}"), soft_wrap=True)
    for rows in (by_case(results), summary(results)) if results.results else ():
        heading, *body = ([Text(visible(cell)) for cell in row] for row in rows)
        table = Table(box=None, pad_edge=False)
        for number, name in enumerate(heading):
            table.add_column(name, justify="right" if number else "left", overflow="fold")
        for row in body:
            table.add_row(*row)
        console.print("", table)


class _Html(str):
    """Markup. Any other text is escaped on its way into a tag."""


def _tag(name: str, *content: str, kind: str = "") -> _Html:
    inner = "".join(each if isinstance(each, _Html) else escape(visible(each)) for each in content)
    return _Html(f'<{name} class="{kind}">{inner}</{name}>' if kind else f"<{name}>{inner}</{name}>")


def _table(rows: Rows) -> _Html:
    def row(tag: str, cells: Sequence[str]) -> _Html:
        return _tag("tr", *(_tag(tag, cell) for cell in cells))

    return _tag("div", _tag("table", row("th", rows[0]), *(row("td", r) for r in rows[1:])), kind="wide")


def _details(run: Run) -> _Html:
    verdict = "passed" if run.passed else "failed"
    facts = [run.case, run.variant, f"run {run.attempt}", f"{run.seconds:.1f} s"]
    facts += ["unsupported claim"] if run.unsupported_claim else []
    facts += [] if run.label is None else ["labelled accepted" if run.label else "labelled not accepted"]
    parts: Iterable[tuple[str, str]] = story(run) + (
        [("Judge", run.judge_reason)] if run.judge_reason else []
    )
    return _tag(
        "details",
        _tag("summary", _tag("b", verdict, kind=verdict), " ", " · ".join(facts)),
        _tag("ul", *(_tag("li", fault) for fault in run.faults), kind="failed"),
        *(_Html(_tag("h4", heading) + _tag("pre", text)) for heading, text in parts),
    )


def page(results: Results) -> str:
    title = f"sayso eval: {results.suite}"
    body = _tag(
        "body",
        _tag("h1", title),
        _tag("p", f"Incomplete. {results.incomplete}", kind="failed") if results.incomplete else "",
        _tag("p", f"Rubrics were judged by {results.judge}.") if results.judge else "",
        _table(summary(results)),
        _tag("h2", "Cases passed"),
        _table(by_case(results)),
        _tag("h2", "Runs"),
        *map(_details, sorted(results.results, key=lambda run: run.passed)),
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"{_tag('title', title)}<style>{STYLE}</style>{body}</html>\n"
    )
