import { h } from "./dom.js";
import { pager } from "./pages.js";
import { choice, empty, heading, notes, relative, taskLink } from "./parts.js";

export const inbox = async (visit, { cards, owner, total, pages }) => [
  heading("Inbox", "Nothing here runs without a say-so."),
  pager(visit, { total, pages }),
  total
    ? h(
        "div.cards",
        {},
        cards.map((each) => card(each, owner && each.task !== null)),
      )
    : empty("done", "All clear", "When the agent wants to change something, it asks here."),
];

export function card(waiting, withTimeline) {
  const { id, task, title, body, created, expires, buttons } = waiting;
  return h(
    "article.panel.card",
    { "data-key": id, "aria-label": `${title} Card ${id}` },
    h("div.split", {}, h("h2", {}, title), h("span.note", {}, relative(created))),
    h("pre", {}, body),
    notes(waiting.notes),
    h(
      "footer.split",
      {},
      h(
        "div.tools",
        {},
        buttons.length
          ? buttons.map((each) => choice(each, id))
          : h("span.note", {}, "Someone else must decide this."),
      ),
      h("span.note", {}, `Expires ${relative(expires)}`, withTimeline && [" · ", taskLink(task, "Timeline")]),
    ),
  );
}
