import { command, get } from "./api.js";
import { h } from "./dom.js";
import { card } from "./inbox.js";
import { pageOf, pager } from "./pages.js";
import {
  ask,
  badge,
  button,
  commandButton,
  dollars,
  empty,
  heading,
  moment,
  table,
  taskLink,
} from "./parts.js";

const OPEN = ["queued", "working", "background", "waiting"];
const COLUMNS = {
  task: (row) => taskLink(row.id),
  status: (row) => badge(row.status),
  person: (row) => (row.name ? [row.name, h("p.note", {}, row.person)] : row.person),
  conversation: (row) => row.conversation.replace(`web:${row.person}`, "web"),
  started: (row) => moment(row.created),
  cost: (row) => dollars(row.usd),
};

const stop = (id) => commandButton("Stop", `stop ${id}`, "danger");

export async function tasks(visit) {
  const { rows, ...paging } = await command(`tasks page ${pageOf(visit)}`);
  const live = rows.filter((row) => OPEN.includes(row.status));
  const past = rows.filter((row) => !OPEN.includes(row.status));
  return [
    heading("Tasks", "What the agent is doing, and has done."),
    pager(visit, paging),
    live.length
      ? h(
          "section",
          {},
          h("h2", {}, "Live"),
          table(live, COLUMNS, (row) => stop(row.id)),
        )
      : pageOf(visit) === 1 &&
        empty("tasks", "Nothing is running", "A task appears here as soon as someone asks for something."),
    past.length > 0 && h("section", {}, h("h2", {}, "Recent"), table(past, COLUMNS)),
  ];
}

/** `visit.revealed` holds private content once it is asked for: each fetch of it is one entry in the audit log. */
export async function task(visit, overview) {
  const id = encodeURIComponent(visit.argument);
  const [state, trace] = await Promise.all([get(`api/tasks/${id}`), command(`trace ${id}`)]);
  const reveal = () =>
    ask(
      {
        title: "Open a private conversation?",
        about: `The audit log will show that you read this task of ${state.person}.`,
        verb: "Open and record",
      },
      async () => void (visit.revealed = (await command(`trace ${id} content`)).rows),
    );
  const steps = trace.rows.map((row, n) => visit.revealed?.[n] ?? row);
  const cards = overview.cards.filter((each) => each.task === state.id);
  return [
    heading(
      ["Task ", h("span.id", {}, id)],
      [state.person, " · ", moment(state.created)],
      badge(state.status),
      h("b", {}, dollars(state.usd)),
      !state.over && stop(id),
    ),
    steps.some((row) => row.content === null) &&
      h(
        "div.notice.split",
        {},
        "This conversation is private, so its content is hidden.",
        button("Show content", reveal),
      ),
    cards.length > 0 &&
      h(
        "div.cards",
        {},
        cards.map((each) => card(each, false)),
      ),
    h("ol.panel.timeline", { "data-key": "timeline" }, compact(steps).map(step)),
  ];
}

/** A model call that was answered is one step, not two. */
const compact = (steps) =>
  steps.flatMap((row, n) => {
    if (row.step === "prompted" && steps[n + 1]?.step === "replied") return [];
    const before = steps[n - 1];
    const answers = row.step === "replied" && before.step === "prompted";
    return answers ? { ...row, detail: `${before.detail} · ${row.detail}` } : row;
  });

function step({ id, seconds, step, detail, usd, content }, n, steps) {
  const tag = ["asked", "replied", "ended", "noted"].includes(step) ? "p.said" : "pre";
  const failed =
    /^(failed|crashed|decided (Denied|Expired))|^finished .*: (?!done$)\w+$|^ended (?!done)/.test(
      `${step} ${detail}`,
    );
  return h(
    `li.${failed ? "failed" : step === "card" ? "waited" : step}`,
    { "data-key": id },
    h(
      "div.split",
      {},
      h(
        "p",
        {},
        h("b", {}, step),
        " ",
        step === "delegated" ? taskLink(detail) : h("span.muted", {}, detail),
      ),
      h("span.note", {}, usd > 0 && `${dollars(usd)} · `, elapsed(seconds)),
    ),
    content && content !== steps[n - 1]?.content && h(tag, {}, content),
  );
}

function elapsed(seconds) {
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7_200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3_600).toFixed(1)} h`;
}
