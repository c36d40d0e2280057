// Signing in, moving between pages, and keeping the open one up to date.

import { command, get, token } from "./api.js";
import { chat } from "./chat.js";
import { $, h, show } from "./dom.js";
import { inbox } from "./inbox.js";
import { audit, grants, health, memory, schedules, undelivered } from "./lists.js";
import { commandButton, empty, icon } from "./parts.js";
import { spending } from "./spending.js";
import { task, tasks } from "./tasks.js";

const OFTEN = { inbox, tasks, chat, spending };
const SELDOM = { schedules, memory, grants, undelivered, health, audit };
const PAGES = { ...OFTEN, ...SELDOM, task };

let visit; // the open page, and whatever it keeps between draws
let waiting = 0;
let draws = 0;

const titled = (name) => name[0].toUpperCase() + name.slice(1);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

function drawNavigation() {
  const here = visit.name === "task" ? "tasks" : visit.name;
  const link = (name) =>
    h(
      "a",
      { href: `#${name}`, "aria-current": name === here && "page" },
      icon(name),
      titled(name),
      name === "inbox" && waiting > 0 && h("span.count", {}, waiting),
    );
  const toggle = () => {
    visit.more = !visit.more;
    drawNavigation();
  };
  const more = h(
    "button",
    { id: "more", "aria-expanded": String(!!visit.more), onclick: toggle },
    icon("more"),
    "More",
  );
  show($("#often"), Object.keys(OFTEN).map(link), more);
  show(
    $("#seldom"),
    Object.keys(SELDOM).map(link),
    h("button", { onclick: () => signOut() }, icon("out"), "Sign out"),
  );
  document.title = `${waiting ? `(${waiting}) ` : ""}${titled(visit.name)} · sayso`;
}

async function draw() {
  if (!token.get()) return;
  const mine = ++draws;
  const page = PAGES[visit.name](visit).catch(
    (error) => error.status !== 0 && empty("more", "Cannot show this", error.message),
  );
  try {
    const [content, status, pending] = await Promise.all([page, command("status"), command("pending")]);
    if (mine !== draws) return;
    waiting = pending.rows.length;
    const paused = status.rows[0].state === "paused";
    show(
      $("#banner"),
      paused &&
        h("div.notice.split", {}, "Paused. No task takes another step.", commandButton("Resume", "resume")),
    );
    if (content) show($("main"), content);
    drawNavigation();
  } catch (error) {
    if (mine !== draws) return;
    if (error.status === 401) signOut("That token is not valid.");
    else if (error.status === 403) signOut("The console is for owners and approvers.");
    else show($("#banner"), h("div.notice.bad", {}, error.message));
  }
}

function signOut(reason = "") {
  draws++;
  token.forget();
  open();
  $("#sign-in .fault").textContent = reason;
}

function open() {
  if (location.hash.startsWith("#token=")) {
    token.set(location.hash.slice("#token=".length));
    history.replaceState(null, "", "#inbox");
  }
  const [name, argument] = location.hash.slice(1).split("/");
  visit = { name: Object.hasOwn(PAGES, name) ? name : "inbox", argument };
  $("#sign-in").hidden = !!token.get();
  $("#console").hidden = !token.get();
  $("dialog").close();
  $("main").dataset.page = visit.name;
  show($("main"));
  drawNavigation();
  draw();
}

/** A hidden tab asks for nothing, since a browser has only a few connections to share among its tabs. */
async function watch() {
  for (let seen; ; await sleep(visit.name === "chat" ? 150 : 1_000)) {
    if (document.hidden || !token.get()) continue;
    try {
      seen = (await get(`api/changes?seen=${seen}`)).count;
    } catch {
      seen = await sleep(2_000);
    }
    await draw();
  }
}

$("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  token.set(encodeURIComponent(event.target.token.value.trim().split("#token=").pop()));
  event.target.reset();
  open();
};
$("#skip").onclick = () => $("main").focus();
addEventListener("hashchange", () => {
  open();
  $("main").focus({ preventScroll: true });
});
addEventListener("refresh", draw);
open();
watch();
