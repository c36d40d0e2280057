import { command } from "./api.js";
import { h } from "./dom.js";
import { dollars, empty, heading, table } from "./parts.js";

const PERIODS = [7, 30, 90];
const DAY = 86_400_000;

const sum = (rows, name) => rows.reduce((total, row) => total + (row[name] ?? 0), 0);

export async function spending(visit) {
  const days = PERIODS.find((period) => period === Number(visit.argument)) ?? 30;
  const costs = ["day", "person", "model"].map((by) => command(`cost ${by} ${days}`));
  const [byDay, byPerson, byModel, caps] = await Promise.all([...costs, command("budget")]);
  const [total, tasks, accepted] = ["usd", "tasks", "accepted"].map((name) => sum(byPerson.rows, name));
  const period = (n) => h("a", { href: `#spending/${n}`, "aria-current": n === days && "true" }, `${n} days`);
  return [
    heading("Spending", "What models and paid tools have cost.", h("div.segments", {}, PERIODS.map(period))),
    h(
      "div.figures",
      {},
      figure("Spent", dollars(total), `in ${days} days`),
      figure("Tasks", tasks.toLocaleString(), tasks ? `${dollars(total / tasks)} each` : "none yet"),
      figure("Accepted", accepted.toLocaleString(), "with a thumb up"),
      figure("Daily limit", dollars(caps.rows.find((cap) => cap.id === "daily").usd), caps.notes[0]),
    ),
    byDay.rows.length
      ? [chart(byDay.rows, days), shares("person", byPerson.rows), shares("model", byModel.rows)]
      : empty("spending", "Nothing was spent", "Each model call and paid tool is counted here."),
  ];
}

const figure = (name, value, note) =>
  h("div.panel", {}, h("p.muted", {}, name), h("p.figure", {}, value), h("p.note", {}, note));

function chart(rows, days) {
  const spent = new Map(rows.map((row) => [row.id, row.usd]));
  // The bot's day may be ahead of the browser's.
  const last = Math.max(Date.parse(new Date().toLocaleDateString("sv")), Date.parse(rows[0].id));
  const dates = Array.from({ length: days }, (_, n) => new Date(last - (days - 1 - n) * DAY));
  const most = Math.max(...spent.values()) || 1;
  const power = 10 ** Math.floor(Math.log10(most));
  const top = (Math.ceil((most / power) * 2.5) * power) / 2.5;
  const named = (date) =>
    date.toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
  const amount = (date) => spent.get(date.toISOString().slice(0, 10)) ?? 0;
  const said = (date) => `${named(date)}: ${dollars(amount(date))}`;
  const bar = (date, n) => {
    const [width, height] = [100 / days, (100 * amount(date)) / top];
    const box = {
      x: `${(n + 0.15) * width}%`,
      y: `${100 - height}%`,
      width: `${0.7 * width}%`,
      height: `${height}%`,
    };
    return h("rect", { ...box, rx: 3 }, h("title", {}, said(date)));
  };
  const labels = (texts) => texts.map((text) => h("span", {}, text));
  return h(
    "section",
    {},
    h("h2", {}, "By day"),
    h(
      "div.panel.chart",
      {},
      h(
        "div.scale.note",
        { "aria-hidden": "true" },
        labels([top, top / 2, 0].map((usd) => dollars(usd, top < 0.1 ? 4 : 2))),
      ),
      h("svg", { role: "img", "aria-label": dates.filter(amount).map(said).join(", ") }, dates.map(bar)),
      h(
        "div.split.note",
        { "aria-hidden": "true" },
        labels([dates[0], dates[days >> 1], dates.at(-1)].map(named)),
      ),
    ),
  );
}

function shares(by, rows) {
  const most = Math.max(...rows.map((row) => row.usd)) || 1;
  const bar = (row) =>
    h(
      "svg",
      { "aria-hidden": "true" },
      h("rect", { width: `${(100 * row.usd) / most}%`, height: "100%", rx: 4 }),
    );
  const columns = {
    [by]: (row) => row.id,
    spent: (row) => h("div.share", {}, h("span", {}, dollars(row.usd)), bar(row)),
    tasks: (row) => row.tasks,
    accepted: (row) => row.accepted,
    "per accepted task": (row) => dollars(row.usd_per_accepted),
  };
  return h("section.shares", {}, h("h2", {}, `By ${by}`), table(rows, columns));
}
