"""A page as the model and the approver see it, made from Playwright's accessibility tree."""

import json
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from yarl import URL

from ...runner.contracts.tool import ToolError

Node = dict[str, Any] | str

_FIELDS = {
    "textbox",
    "searchbox",
    "spinbutton",
    "slider",
    "combobox",
    "listbox",
    "checkbox",
    "radio",
    "switch",
}
_STATES = ("checked", "selected", "pressed", "expanded", "disabled", "invalid")
_LABEL_CHARACTERS = 300


@dataclass(frozen=True)
class View:
    id: str  # random, so that no page after a restart can take an approved one's place
    url: str
    text: str
    elements: dict[str, dict[str, Any]]  # by ref

    @classmethod
    def of(cls, url: str, tree: Sequence[Node]) -> "View":
        elements = {node["ref"]: node for node in _walk(tree) if "ref" in node}
        return cls(
            f"{URL(url, encoded=True).raw_host}#{secrets.token_hex(4)}",
            url,
            "\n".join(_lines(tree)),
            elements,
        )

    def label(self, ref: str) -> str:
        """An element in words, for a card."""
        if ref not in self.elements:
            raise ToolError("That page has no element with this ref. Nothing was done.")
        node = self.elements[ref]
        words = node.get("name") or node.get("placeholder") or _words(node)
        label = f"{node['role']} {_quote(words[:_LABEL_CHARACTERS])}"
        return f"{label}, to {_quote(node['url'][:_LABEL_CHARACTERS])}" if "url" in node else label

    def options(self, ref: str) -> list[str]:
        return [_words(node) for node in _walk([self.elements[ref]]) if node["role"] == "option"]

    def filled(self) -> list[str]:
        """What the page's fields hold: what a click might submit."""
        values = {ref: _value(node) for ref, node in self.elements.items() if node["role"] in _FIELDS}
        return [f"{self.label(ref)}: {_quote(value)}" for ref, value in values.items() if value]

    def agrees(self, other: "View", refs: Sequence[str]) -> bool:
        """Whether a card about these elements would read the same for both. A ticking clock may differ."""
        return (self.url, self.filled()) == (other.url, other.filled()) and all(
            ref in other.elements and self.label(ref) == other.label(ref) for ref in refs
        )


def _walk(nodes: Sequence[Node]) -> Iterator[dict[str, Any]]:
    for node in nodes:
        if isinstance(node, str):
            yield {"role": "text", "text": node}
        else:
            yield node
            yield from _walk(node.get("children", ()))


def _words(node: Node) -> str:
    return " ".join(words for part in _walk([node]) if (words := part.get("name") or part.get("text")))


def _value(field: dict[str, Any]) -> str:
    chosen = ", ".join(_words(part) for part in _walk([field]) if part.get("selected"))
    return "checked" if field.get("checked") else chosen or field.get("text", "")


def _lines(nodes: Sequence[Node], indent: str = "") -> Iterator[str]:
    for node in nodes:
        if isinstance(node, str):
            yield f"{indent}{_quote(node)}"
        elif node["role"] == "generic" and not node.keys() & {"name", "text", "cursor"}:
            yield from _lines(node.get("children", ()), indent)  # only layout
        else:
            parts = [node["role"]]
            parts += [_quote(node["name"])] if "name" in node else []
            parts += [f"[{node['ref']}]"] if "ref" in node else []
            parts += [state for state in _STATES if node.get(state)]
            parts += [f"{key}={_quote(node[key])}" for key in ("url", "placeholder", "text") if key in node]
            yield indent + " ".join(parts)
            yield from _lines(node.get("children", ()), f"{indent} ")


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
