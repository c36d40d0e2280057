// The pages that are a command's rows, with that command's actions.

import { command, download, get } from "./api.js";
import { h } from "./dom.js";
import { ask, badge, button, commandButton, empty, heading, notes, table } from "./parts.js";

const listing = (name, answer, actions) =>
  answer.rows?.length ? [table(answer.rows, { actions }), notes(answer.notes)] : empty(name, "Nothing here", answer.text);

const forGood = (verb, what, text) =>
  button(verb, () => ask({ title: `${verb} ${what}?`, about: "This cannot be undone.", verb, style: "danger" }, () => command(text)), "danger");

export const schedules = async () => [
  heading("Schedules", "Reminders, and jobs that run by the clock."),
  listing("schedules", await command("schedules"), ({ id, status }) => [
    /^paused/.test(status)
      ? commandButton("Resume", `schedules resume ${id}`)
      : commandButton("Pause", `schedules pause ${id}`),
    forGood("Delete", "this schedule", `schedules delete ${id}`),
  ]),
];

export async function memory() {
  const correct = ({ id, fact }) =>
    ask({ title: "Correct", label: "What is true", value: fact }, (text) => command(`memory correct ${id} ${text}`));
  return [
    heading("Memory", "What the agent remembers."),
    listing("memory", await command("memory"), (row) => [
      button("Correct", () => correct(row)),
      forGood("Forget", "this", `memory forget ${row.id}`),
    ]),
  ];
}

export const grants = async () => [
  heading("Grants", "Tools that may run without asking, for one task or one hour."),
  listing("grants", await command("grants"), ({ id }) => commandButton("Revoke", `revoke ${id}`, "danger")),
];

export const undelivered = async () => [
  heading("Undelivered", "Messages that a platform refused. They are kept until you decide."),
  listing("undelivered", await command("undelivered"), ({ id }) => [
    commandButton("Retry", `undelivered retry ${id}`),
    forGood("Drop", "this message", `undelivered drop ${id}`),
  ]),
];

export async function health() {
  const unwell = (error) => ("ok" in (error.body ?? {}) ? error.body : Promise.reject(error));
  const [status, { ok, ...readings }] = await Promise.all([command("status"), get("health").catch(unwell)]);
  const flat = (value, path) =>
    value && typeof value === "object"
      ? Object.entries(value).flatMap(([name, inner]) => flat(inner, [...path, name.replaceAll("_", " ")]))
      : [{ id: path.join(" · "), value: String(value ?? "–") }];
  const rows = flat(readings, []);
  return [
    heading(
      "Health",
      ok ? "All is well." : "Something needs your attention.",
      status.rows[0].state !== "paused" && commandButton("Pause everything", "pause", "danger"),
    ),
    table(status.rows, { columns: { part: (row) => row.id, state: (row) => badge(row.state) } }),
    rows.length > 0 &&
      h("section", {}, h("h2", {}, "Readings"), table(rows, { columns: { reading: (row) => row.id, value: (row) => row.value } })),
  ];
}

export async function audit(visit) {
  const rows = (visit.rows ??= await get("api/audit"));
  const columns = {
    time: (row) => row.time.slice(0, 19).replace("T", " "),
    person: (row) => row.person,
    action: (row) => badge(row.action),
    detail: (row) => row.detail,
  };
  return [
    heading(
      "Audit log",
      "The newest decisions, owners' changes and looks into private conversations. The export has them all.",
      button("Export CSV", () => download("api/audit.csv", "audit.csv")),
    ),
    rows.length ? table(rows, { columns }) : empty("audit", "Nothing yet", "The first decision will be recorded here."),
  ];
}
