import { command, download, get, post, typed } from "./api.js";
import { $, h } from "./dom.js";
import { attempt, button, choice, empty, heading, icon, notes, refresh, taskLink, toast } from "./parts.js";

// What is not sent yet outlasts a look at another page.
let draft = { text: "", files: [] };

export const dropDraft = () => (draft = { text: "", files: [] });

export async function chat(visit, overview) {
  const messages = [...(await get("console/messages")), ...(visit.exchange ?? [])];
  return [
    heading(
      "Chat",
      "Your private conversation with the agent.",
      button("Start afresh", () => command("new")),
    ),
    h(
      "div.scroller",
      { tabindex: 0, role: "log", "aria-label": "Messages" },
      h(
        "div.messages",
        {},
        messages.length
          ? messages.map((each) => message(each, overview.owner))
          : empty("chat", "Ask for something", "Before it changes anything, a card asks for approval."),
      ),
    ),
    composer(visit, overview),
  ];
}

function composer(visit, { attachment_bytes: mostBytes, commands }) {
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(() => send(visit, commands));
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) onsubmit(event);
  };
  const oninput = (event) => (draft.text = event.target.value);
  const onchange = ({ target }) => {
    const files = [...draft.files, ...target.files];
    target.value = "";
    if (files.reduce((total, file) => total + file.size, 0) > mostBytes) {
      return toast(`A message takes at most ${mostBytes / 1e6} MB of files.`, true);
    }
    draft.files = files;
    $("#say").focus();
    refresh();
  };
  const chip = (file) =>
    button(`Remove ${file.name}`, () => void (draft.files = draft.files.filter((other) => other !== file)));
  const field = { id: "say", rows: 1, "aria-label": "Message", placeholder: "A message, or /help" };
  return h(
    "form.composer",
    { onsubmit },
    h("div.tools", {}, draft.files.map(chip)),
    h("input", { id: "files", type: "file", multiple: true, hidden: true, onchange }),
    h(
      "button",
      {
        type: "button",
        "aria-label": "Attach files",
        title: "Attach files",
        onclick: () => $("#files").click(),
      },
      icon("attach"),
    ),
    h("textarea", { ...field, onkeydown, oninput }, draft.text),
    h("button.primary", {}, "Send"),
  );
}

async function send(visit, commands) {
  const { text, files } = draft;
  if (!text.trim() && !files.length) return;
  // A retry of a message whose fate is unknown keeps its key, and so starts no second task.
  const what = JSON.stringify([text, files.map((file) => [file.name, file.size])]);
  if (visit.unsent?.what !== what)
    visit.unsent = { what, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  dropDraft();
  $("#say").value = "";
  try {
    visit.exchange = [];
    // Only a command's name makes one, so that "/tmp is full" is a message.
    if (commands.includes(text.match(/^\/(\S+)/)?.[1].toLowerCase())) {
      visit.exchange = [
        { id: "command", mine: true, text },
        { ...(await command(text)), id: "answer" },
      ];
      draft.files.push(...files);
    } else {
      const body = { ...typed(text), files: await Promise.all(files.map(upload)) };
      await post("console/messages", body, { "Idempotency-Key": visit.unsent.key });
    }
    visit.unsent = null;
    $(".scroller")?.scrollTo(0, 0);
  } catch (error) {
    draft = { text: text + draft.text, files: [...files, ...draft.files] };
    if ($("#say")) $("#say").value = draft.text;
    throw error;
  }
}

const upload = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const data = file.size ? reader.result.split(",").pop() : "";
      resolve({ name: file.name, media_type: file.type || "application/octet-stream", data });
    };
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });

function message(shown, withTimeline) {
  const { id, mine, text, html, title, verbatim, file, task, card, outcome, buttons = [] } = shown;
  const lines = [...(shown.notes ?? [])];
  if (withTimeline && outcome && task) {
    lines.push([lines.length > 0 && [lines.pop(), " · "], taskLink(task, "Timeline")]);
  }
  return h(
    mine ? "div.mine" : title ? "article.panel.card" : "div.theirs",
    { "data-key": id },
    html ? markdown(html) : text && h("p.said", {}, text),
    title && h("h2", {}, title),
    verbatim && h("pre", {}, verbatim),
    notes(lines),
    file && button([icon("attach"), file], () => download(`console/files/${id}`, file), "file"),
    buttons.length > 0 &&
      h(
        "footer.tools",
        {},
        buttons.map((each) => choice(each, card)),
      ),
  );
}

/** The only HTML that is ever parsed: the server makes it from Markdown, with tags and images off. */
function markdown(html) {
  const node = h("div.markdown", {});
  node.innerHTML = html;
  for (const link of node.querySelectorAll("a"))
    Object.assign(link, { target: "_blank", rel: "noreferrer", title: link.href });
  return node;
}
