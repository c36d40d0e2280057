import { get, post } from "./api.js";
import { h } from "./dom.js";
import { choice, empty, heading, notes, relative, taskLink } from "./parts.js";

export async function inbox() {
  const cards = await get("api/approvals");
  return [
    heading("Inbox", "Nothing here runs without a say-so."),
    cards.length
      ? h("div.cards", {}, cards.map(card))
      : empty("done", "All clear", "When the agent wants to change something, it asks here."),
  ];
}

export function card({ id, title, body, notes: lines, actions, task, opened, expires }) {
  const decide = (action) =>
    choice(action, (text) => post(`api/approvals/${id}`, { action: action.id, text }));
  return h(
    "article.panel.card",
    { "data-key": id, "aria-label": `${title} Card ${id}` },
    h("div.split", {}, h("h2", {}, title), h("span.note", {}, relative(opened))),
    h("pre", {}, body),
    notes(lines),
    h(
      "footer.split",
      {},
      h(
        "div.tools",
        {},
        actions.length ? actions.map(decide) : h("span.note", {}, "Someone else must decide this."),
      ),
      h("span.note", {}, `Expires ${relative(expires)} · `, taskLink(task, "Timeline")),
    ),
  );
}
