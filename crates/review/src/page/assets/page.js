// Keys and decisions. The server makes every page; nothing here turns text into markup.
"use strict";

const root = document.documentElement;
const find = (selector) => document.querySelector(selector);

// A browser may refuse storage. The page then only forgets its theme and what it could undo.
function recall(store, name) {
  try {
    return JSON.parse(window[store].getItem(name));
  } catch {
    return null;
  }
}

function remember(store, name, value) {
  try {
    window[store].setItem(name, JSON.stringify(value));
  } catch {
    // See above.
  }
}

// Before the first paint, so that no page flashes in the other theme.
root.dataset.theme = recall("localStorage", "theme") ?? "";

let fading;
function toast(text, isFault = false) {
  const box = find("#toast");
  Object.assign(box, { textContent: text, hidden: false, className: isFault ? "fault" : "" });
  clearTimeout(fading);
  if (!isFault) fading = setTimeout(() => (box.hidden = true), 4000);
}

// Set from a decision until the next page, so that a second key press cannot land on the same record.
let isBusy = false;

function leave(address, message) {
  remember("sessionStorage", "toast", message);
  if (address === location.pathname + location.search) location.reload();
  else location.assign(address);
}

// Gives the server's answer once the decision is on the disk, and null if it is not.
async function save(address, decision) {
  if (isBusy) return null;
  isBusy = true;
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(decision) });
    if (response.ok) return await response.json();
    toast(`Not saved. ${await response.text()}`, true);
  } catch {
    toast("Not saved: bugsmith review does not answer. Is it still running?", true);
  }
  isBusy = false;
  return null;
}

async function decide(decision, reason = null) {
  const [address, problem] = [location.pathname + location.search, find("#record").dataset.problem];
  const answer = await save(address, { decision, reason });
  if (!answer) return;
  const done = recall("sessionStorage", "done") ?? [];
  remember("sessionStorage", "done", [...done.slice(-500), { address, problem, undo: answer.undo }]);
  if (!decision) return leave(address, `Withdrew your decision on ${problem}.`);
  const vain = answer.is_in_vain ? " No build can restore it." : "";
  const end = answer.next ? "" : " That was the last in this filter.";
  leave(answer.next ?? answer.list, `Saved: ${decision} ${problem}.${vain}${end}`);
}

const actions = {
  keep: () => decide("keep"),
  exclude: (button) => decide("exclude", button.dataset.reason),
  withdraw: () => decide(null),
  ask() {
    find("#reason").focus();
    find("#reason").select();
  },
  async undo() {
    const done = recall("sessionStorage", "done") ?? [];
    const last = done.pop();
    if (!last) return toast("This tab has nothing to undo. On a record, w withdraws your decision.");
    if (!(await save(last.address, last.undo))) return;
    remember("sessionStorage", "done", done);
    leave(last.address, `Undid your decision on ${last.problem}.`);
  },
  theme() {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    remember("localStorage", "theme", root.dataset.theme);
  },
  help: () => find("#help").showModal(),
};

// The chosen row of a list is the one whose link has the focus, so Enter opens it.
function moveInList(step) {
  const links = [...document.querySelectorAll(".records tbody a")];
  const at = links.indexOf(document.activeElement);
  links[Math.max(0, Math.min(links.length - 1, at + step))]?.focus();
}

function search() {
  if (find("#search")) find("#search").focus();
  else location.assign("/records#search");
}

const keys = new Map([
  ["j", () => moveInList(1)],
  ["k", () => moveInList(-1)],
  ["l", () => location.assign("/records")],
  ["u", actions.undo],
  ["/", search],
]);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || isBusy || !root.dataset.ready) return;
  if (find("#help").open) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // A key that is held down may browse, but never decide.
  if (event.repeat && !["j", "k"].includes(event.key)) return;
  const control = find(`[data-key="${CSS.escape(event.key)}"]`);
  const act = control ? () => control.click() : keys.get(event.key);
  if (!act) return;
  event.preventDefault();
  act();
});

addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  if (button) return actions[button.dataset.do](button);
  const row = event.target.closest(".records tbody tr");
  if (row && !event.target.closest("a") && getSelection().isCollapsed) row.querySelector("a").click();
});

addEventListener("submit", (event) => {
  if (event.target.id === "exclude") {
    event.preventDefault();
    decide("exclude", find("#reason").value);
  } else if (event.target.id === "filter") {
    // Without the empty fields, the address is short enough to share.
    event.preventDefault();
    const query = new URLSearchParams([...new FormData(event.target)].filter(([, value]) => value)).toString();
    location.assign(query ? `/records?${query}` : "/records");
  }
});

addEventListener("change", (event) => {
  if (event.target.matches("#filter select")) event.target.form.requestSubmit();
});

// A page that the Back button brings out of memory would show old decisions.
addEventListener("pageshow", (event) => event.persisted && location.reload());

addEventListener("DOMContentLoaded", () => {
  const message = recall("sessionStorage", "toast");
  if (message) toast(message);
  remember("sessionStorage", "toast", null);
  for (const link of document.querySelectorAll(".top nav a")) {
    if (link.href === location.href.split("#")[0]) link.ariaCurrent = "page";
  }
  // A line that wraps goes on further in than it began, or it would look like the end of a Python block.
  for (const line of document.querySelectorAll(".code .source")) {
    const indent = line.textContent.match(/^\s*/)[0].replaceAll("\t", "    ").length;
    line.style.setProperty("--hang", `${Math.min(indent, 24) + 6}ch`);
  }
  root.dataset.ready = "true";
});

// After the browser has gone to the address's fragment, which takes the focus away.
addEventListener("load", () => {
  if (location.hash) document.getElementById(location.hash.slice(1))?.querySelector("a")?.focus();
});
