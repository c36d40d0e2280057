// The pages that are a command's rows, with that command's actions.

import { command, download, get } from "./api.js";
import { h } from "./dom.js";
import { pageOf, pager } from "./pages.js";
import {
  ask,
  badge,
  button,
  commandButton,
  empty,
  heading,
  moment,
  relative,
  table,
} from "./parts.js";

/** The page's name is its command's. */
async function listing(visit, columns, actions) {
  const answer = await command(`${visit.name} page ${pageOf(visit)}`);
  return [
    pager(visit, answer),
    answer.rows.length ? table(answer.rows, columns, actions) : empty(visit.name, "Nothing here", answer.text),
  ];
}

const forGood = (verb, what, text) =>
  button(
    verb,
    () =>
      ask({ title: `${verb} ${what}?`, about: "This cannot be undone.", verb, style: "danger" }, () =>
        command(text),
      ),
    "danger",
  );

const SCHEDULE_COLUMNS = {
  what: (row) => [row.text, h("p.note", {}, `${row.kind} ${row.id}`)],
  when: (row) => [
    row.when,
    h("p.note", {}, row.paused ? `Paused: ${row.paused}` : row.next && ["Next run: ", moment(row.next)]),
  ],
  by: (row) => row.person,
};

export const schedules = async (visit) => [
  heading("Schedules", "Reminders, and jobs that run by the clock. To add one, ask the agent."),
  await listing(visit, SCHEDULE_COLUMNS, ({ id, paused }) => [
    paused
      ? commandButton("Resume", `schedules resume ${id}`)
      : commandButton("Pause", `schedules pause ${id}`),
    forGood("Delete", "this schedule", `schedules delete ${id}`),
  ]),
];

export async function memory(visit) {
  const correct = (row) =>
    ask({ title: "Correct", label: "What is true", value: row.text }, (text) =>
      command(`memory correct ${row.id} ${text}`),
    );
  const columns = {
    fact: (row) => [
      row.text,
      row.outside.length > 0 && h("p.note", {}, `After reading ${row.outside.join(", ")}`),
    ],
    for: (row) => row.for,
    by: (row) => row.name || row.person,
    when: (row) => [moment(row.created), row.expires && h("p.note", {}, "until ", moment(row.expires))],
  };
  const actions = (row) => [
    button("Correct", () => correct(row)),
    forGood("Forget", "this", `memory forget ${row.id}`),
  ];
  return [
    heading("Memory", "Your facts, and those kept for everyone. Other people's stay their own."),
    await listing(visit, columns, actions),
  ];
}

const GRANT_COLUMNS = {
  tool: (row) => row.tool,
  for: (row) => [row.person, h("p.note", {}, `in ${row.conversation}`)],
  "given by": (row) => row.given_by,
  until: (row) => (row.task ? `task ${row.task} ends` : moment(row.expires)),
};

export const grants = async (visit) => [
  heading("Grants", "Tools that may run without asking, for one task or one hour."),
  await listing(visit, GRANT_COLUMNS, ({ id }) =>
    commandButton("Revoke", `revoke ${id}`, "danger"),
  ),
];

const UNDELIVERED_COLUMNS = {
  to: (row) => row.conversation,
  when: (row) => moment(row.created),
  reason: (row) => row.reason,
};

export const undelivered = async (visit) => [
  heading("Undelivered", "Messages that a platform refused. They are kept until you decide."),
  await listing(visit, UNDELIVERED_COLUMNS, ({ id }) => [
    commandButton("Retry", `undelivered retry ${id}`),
    forGood("Drop", "this message", `undelivered drop ${id}`),
  ]),
];

export async function health() {
  const unwell = (error) => (error.body?.platforms ? error.body : Promise.reject(error));
  const { ok, database, paused, platforms } = await get("health").catch(unwell);
  const rows = [
    { id: "tasks", state: paused ? "paused" : "running" },
    database === "ok" ? { id: "database", state: "ok" } : { id: "database", state: "down", fault: database },
    ...Object.entries(platforms).map(([id, each]) => ({
      id,
      state: each.ok ? "connected" : "down",
      ...each,
    })),
  ];
  const columns = {
    part: (row) => row.id,
    state: (row) => badge(row.state),
    since: (row) => row.since && relative(row.since),
    fault: (row) => row.fault,
  };
  const pause = !paused && commandButton("Pause everything", "pause", "danger");
  return [
    heading("Health", ok ? "All is well." : "Something needs your attention.", pause),
    table(rows, columns),
  ];
}

export async function audit(visit) {
  const { rows, ...paging } = (visit.log ??= await get(`console/audit?page=${pageOf(visit)}`));
  const columns = {
    time: (row) => moment(row.time),
    person: (row) => row.person,
    action: (row) => badge(row.action),
    detail: (row) => row.detail,
  };
  return [
    heading(
      "Audit log",
      "Decisions, changes and private content opened. The export has it all.",
      button("Export CSV", () => download("api/audit.csv", "audit.csv")),
    ),
    pager(visit, paging),
    rows.length
      ? table(rows, columns)
      : empty("audit", "Nothing yet", "The first decision will be recorded here."),
  ];
}
