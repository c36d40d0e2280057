import { command, download, get, post } from "./api.js";
import { $, h } from "./dom.js";
import { attempt, button, choice, empty, heading, notes, table, taskLink } from "./parts.js";

const CONVERSATION = "chat";

export async function chat(visit) {
  const messages = await get(`api/messages?conversation=${CONVERSATION}`);
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(() => send(visit));
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  };
  const field = {
    id: "say",
    rows: 1,
    "aria-label": "Message",
    placeholder: "Message the agent, or type /help",
    onkeydown,
  };
  return [
    heading(
      "Chat",
      "Talk to the agent.",
      button("Start afresh", () => command("new", CONVERSATION)),
    ),
    h(
      "div.scroller",
      { tabindex: 0, role: "log", "aria-label": "Messages" },
      h(
        "div.messages",
        {},
        messages.map(message),
        visit.answer && answer(visit.answer),
        !messages.length &&
          !visit.answer &&
          empty("chat", "Ask for something", "Before it changes anything, a card asks you."),
      ),
    ),
    h("form.composer", { onsubmit }, h("textarea", field), h("button.primary", {}, "Send")),
  ];
}

async function send(visit) {
  const field = $("#say");
  const text = field.value;
  if (!text.trim()) return;
  // A retry of a message whose fate is unknown keeps its key, and so starts no second task.
  if (visit.unsent?.text !== text)
    visit.unsent = { text, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  field.value = "";
  try {
    visit.answer = /^\/\w+(\s|$)/.test(text) && (await command(text, CONVERSATION));
    const headers = { "Idempotency-Key": visit.unsent.key };
    if (!visit.answer) await post("api/tasks", { text, conversation: CONVERSATION, join: true }, headers);
    visit.unsent = null;
    $(".scroller")?.scrollTo(0, 0);
  } catch (error) {
    field.value = text + field.value;
    throw error;
  }
}

function message({ id, mine, text, html, title, verbatim, notes: lines, buttons, file, task }) {
  const press = (each) => choice(each, (text) => post("api/presses", { button: each.id, text }));
  return h(
    mine ? "div.mine" : title ? "article.panel.card" : "div.theirs",
    { "data-key": id },
    html ? markdown(html) : text && h("p.said", {}, text),
    title && h("h2", {}, title),
    verbatim && h("pre", {}, verbatim),
    notes(task ? lines.map((line, n) => (n ? line : [line, " · ", taskLink(task, "Timeline")])) : lines),
    file && button(`Download ${file}`, () => download(`api/files/${id}`, file)),
    buttons.length > 0 && h("footer.tools", {}, buttons.map(press)),
  );
}

const answer = ({ text, html, rows, notes: lines }) =>
  h(
    "div.theirs",
    { "data-key": "answer" },
    rows?.length ? table(rows) : html ? markdown(html) : h("pre", {}, text),
    notes(lines),
  );

/** The only HTML that is ever parsed: the server makes it from Markdown, with tags and images off. */
function markdown(html) {
  const node = h("div.markdown", {});
  node.innerHTML = html;
  for (const link of node.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noreferrer", title: link.href });
  return node;
}
