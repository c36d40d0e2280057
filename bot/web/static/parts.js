// What several pages are made of.

import { command, post } from "./api.js";
import { $, h, show } from "./dom.js";

const ICONS = {
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  tasks: "M3 12h4l3-7 4 14 3-7h4",
  chat: "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4H8l-5 4V8a4 4 0 0 1 4-4z",
  spending: "M5 20v-7M12 20V4M19 20V9",
  schedules: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  memory: "M6 3h12v18l-6-4-6 4z",
  grants: "M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.5 12.5 20 4M16 8l3 3",
  undelivered: "M3 5h18v14H3zM3 6l9 7 9-7",
  health: "M12 20l-7.5-7.5a4.8 4.8 0 0 1 7.5-6 4.8 4.8 0 0 1 7.5 6z",
  audit: "M6 3h8l5 5v13H6zM10 12h5M10 16h5",
  attach: "M20 11.5l-8 8a5 5 0 0 1-7-7l8-8a3.4 3.4 0 0 1 4.8 4.8l-8 8a1.7 1.7 0 0 1-2.4-2.4L15 7.3",
  more: "M4 7h16M4 12h16M4 17h16",
  out: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  done: "M5 12.5l4.5 4.5L19 7",
};
const TONES = {
  good: ["done", "connected", "ok", "running", "approve", "again", "ran", "extend"],
  busy: ["working", "background", "queued"],
  wait: ["waiting", "paused", "view", "limit"],
  bad: ["failed", "deny", "down", "expired"],
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));

export function badge(text) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(String(text).split(/\W/)[0]));
  return h(`span.badge.${tone ?? "plain"}`, {}, String(text));
}

export function dollars(usd, digits = usd > 0 && usd < 0.1 ? 4 : 2) {
  if (usd == null) return "–";
  return usd.toLocaleString("en-US", { style: "currency", currency: "USD", minimumFractionDigits: digits });
}

export function relative(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const units = Object.entries({ day: 86_400, hour: 3_600, minute: 60 });
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  if (!unit) return seconds > 0 ? "within a minute" : "just now";
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / size), unit);
}

/** In the browser's time zone. The year is left out if it is this one. */
export function moment(time) {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const parts = { year, month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };
  return h("time", { datetime: time }, date.toLocaleString(undefined, parts));
}

export const heading = (title, about, ...tools) =>
  h("header", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, about)), h("div.tools", {}, tools));

export const empty = (name, title, text) =>
  h("div.empty", {}, icon(name), h("h2", {}, title), h("p.muted", {}, text));

export const notes = (lines) => lines.map((line) => h("p.note", {}, line));

export const taskLink = (id, label) => h(label ? "a" : "a.id", { href: `#task/${id}` }, label ?? id);

/** `columns` maps each heading to a function of the row. */
export function table(rows, columns, actions) {
  const all = Object.entries(columns);
  const line = (row) =>
    h(
      "tr",
      { "data-key": row.id },
      all.map(([name, cell]) => h("td", { "data-label": name }, h("div", {}, cell(row)))),
      actions && h("td.actions", {}, actions(row)),
    );
  const headings = [
    all.map(([name]) => h("th", {}, name)),
    actions && h("th", {}, h("span.unseen", {}, "Actions")),
  ];
  return h(
    "div.panel.flush",
    {},
    h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows.map(line))),
  );
}

export const refresh = () => dispatchEvent(new Event("refresh"));

let fading;
export function toast(text, bad = false) {
  show($("#toast"), h(bad ? "p.bad" : "p", {}, text));
  clearTimeout(fading);
  fading = setTimeout(() => show($("#toast")), bad ? 10_000 : 4_000);
}

/** Do something, and say how it went. */
export async function attempt(action) {
  try {
    const answer = await action();
    if (answer?.text) toast(answer.text);
  } catch (error) {
    toast(error.message, true);
  }
  refresh();
}

export function button(label, action, style = "plain") {
  // The second half of a double click would land on whatever has moved into this place.
  return h(
    `button.${style}`,
    { type: "button", onclick: (click) => click.detail < 2 && attempt(action) },
    label,
  );
}

export const commandButton = (label, text, style) => button(label, () => command(text), style);

/** A dialog that stays open, with what was typed, until `submit` succeeds. With a label, it asks for text. */
export function ask({ title, about, label, value = "", verb = title, style = "primary" }, submit) {
  const dialog = $("dialog");
  const field = label && h("textarea", { rows: value.includes("\n") ? 10 : 3, spellcheck: "false" }, value);
  const fault = h("p.fault", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      const answer = await submit(field?.value);
      dialog.close();
      attempt(() => answer);
    } catch (error) {
      fault.textContent = error.message;
    }
  }
  const onkeydown = (event) => {
    if (event.target === field && event.key === "Enter" && (event.ctrlKey || event.metaKey)) onsubmit(event);
  };
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  dialog.replaceChildren(
    h(
      "form",
      { onsubmit, onkeydown },
      h("h2", { id: "dialog-title" }, title),
      about && h("p.muted", {}, about),
      field && h("label", {}, label, field),
      fault,
      h("div.tools", {}, cancel, h(`button.${style}`, {}, verb)),
    ),
  );
  dialog.showModal();
}

/** A button of a card or of another message. Where the server wants text for it, a dialog asks. */
export function choice({ id, label, style }, card) {
  const send = (text) => post("console/presses", { button: id, card, text });
  async function press() {
    const answer = await send();
    if (answer.form) ask({ ...answer.form, verb: "Submit" }, send);
    return answer;
  }
  return button(label, press, style);
}
