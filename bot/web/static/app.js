// Signing in, moving between pages, and keeping the open one up to date.

import { get, token } from "./api.js";
import { chat, dropDraft } from "./chat.js";
import { $, h, show } from "./dom.js";
import { inbox } from "./inbox.js";
import { audit, grants, health, memory, schedules, undelivered } from "./lists.js";
import { pageOf } from "./pages.js";
import { commandButton, empty, icon } from "./parts.js";
import { spending } from "./spending.js";
import { task, tasks } from "./tasks.js";

const OFTEN = { inbox, tasks, chat, spending };
const SELDOM = { schedules, memory, grants, undelivered, health, audit };
const PAGES = { ...OFTEN, ...SELDOM, task };
const FOR_APPROVERS = ["inbox", "grants"];
const FOR_USERS = [...FOR_APPROVERS, "chat", "schedules", "memory"];

let visit; // the open page, and whatever it keeps between draws
let overview; // who is signed in, and the cards that wait
let draws = 0;

const titled = (name) => name[0].toUpperCase() + name.slice(1);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

const mayOpen = (name) => overview.owner || (overview.admitted ? FOR_USERS : FOR_APPROVERS).includes(name);

const cardsWanted = () =>
  new URLSearchParams(
    visit.name === "task" ? { task: visit.argument } : { page: visit.name === "inbox" ? pageOf(visit) : 1 },
  );

function drawNavigation() {
  const waiting = overview.total;
  const links = (pages) => Object.keys(pages).filter(mayOpen).map(link);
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
  show($("#often"), links(OFTEN), more);
  show(
    $("#seldom"),
    links(SELDOM),
    h("p.note", {}, `Signed in as ${overview.person}`),
    h("button", { onclick: () => signOut() }, icon("out"), "Sign out"),
  );
  document.title = `${waiting ? `(${waiting}) ` : ""}${titled(visit.name)} · sayso`;
}

async function content() {
  if (!mayOpen(visit.name)) return empty("more", "Not for this account", "An owner can open this page.");
  return PAGES[visit.name](visit, overview).catch(
    (error) => error.status !== 0 && empty("more", "Cannot show this", error.message),
  );
}

async function draw() {
  if (!token.get()) return;
  const mine = ++draws;
  try {
    const latest = await get(`console/overview?${cardsWanted()}`);
    if (mine !== draws) return;
    overview = latest;
    const page = await content();
    if (mine !== draws) return;
    const resume = overview.owner && commandButton("Resume", "resume");
    const focused = document.activeElement;
    show(
      $("#banner"),
      overview.paused && h("div.notice.split", {}, "Paused. No task takes another step.", resume),
    );
    if (page) show($("main"), page);
    drawNavigation();
    // The button that was pressed may be gone. Left alone, the keyboard would start again from the top.
    if (!focused.isConnected || !visit.drawn) focusPage();
    visit.drawn = true;
  } catch (error) {
    if (mine !== draws) return;
    if (error.status === 401) signOut("That token is not valid.");
    else if (error.status === 403) signOut(error.message);
    else show($("#banner"), h("div.notice.bad", {}, error.message));
  }
}

/** On a touch screen, focus in the message box would cover the page with a keyboard. */
function focusPage() {
  const box = matchMedia("(pointer: fine)").matches && $("#say");
  (box || $("main")).focus({ preventScroll: true });
}

function signOut(reason = "") {
  draws++;
  overview = null;
  dropDraft();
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
  if (overview) drawNavigation();
  if (!token.get()) $("#sign-in input").focus();
  draw();
}

/** A hidden tab asks for nothing, since a browser has only a few connections to share among its tabs. */
async function watch() {
  for (let seen; ; await sleep(visit.name === "chat" ? 150 : 1_000)) {
    if (document.hidden || !token.get()) continue;
    try {
      seen = (await get(`console/changes?seen=${seen}`)).count;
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
$("#skip").onclick = focusPage;
addEventListener("hashchange", open);
addEventListener("refresh", draw);
open();
watch();
