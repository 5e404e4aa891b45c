// Keys and decisions. The server makes every page, and nothing here turns text into markup.
"use strict";

const TOAST_MILLISECONDS = 4000;
// How many decisions before the last a tab can still undo.
const MAX_EARLIER_DECISIONS = 500;
// A wrapped line of code goes on at its own indentation, up to a limit, and then some further in.
const MAX_WRAP_INDENT = 24;
const EXTRA_WRAP_INDENT = 6;

const root = document.documentElement;

let toastTimer;
// This is true from a decision until the next page, so that a second key press cannot land on the
// same record.
let isBusy = false;

function find(selector) {
  return document.querySelector(selector);
}

function currentAddress() {
  return location.pathname + location.search;
}

// Storage
//
// A browser may refuse storage, and even throws when asked for it. So a store is passed by name,
// and looked up inside the `try`.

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
    // The page only forgets its theme and what it could undo.
  }
}

// Messages

// Shows a message that goes away by itself.
function showNotice(text) {
  const toast = showToast(text, "");
  toastTimer = setTimeout(() => {
    toast.hidden = true;
  }, TOAST_MILLISECONDS);
}

// Shows a message that stays.
function showFault(text) {
  showToast(text, "fault");
}

function showToast(text, className) {
  clearTimeout(toastTimer);
  const toast = find("#toast");
  toast.textContent = text;
  toast.className = className;
  toast.hidden = false;
  return toast;
}

// Goes to an address, whose page will show the notice.
function leaveFor(address, notice) {
  remember("sessionStorage", "toast", notice);
  if (address === currentAddress()) {
    location.reload();
  } else {
    location.assign(address);
  }
}

function showNoticeOfLastPage() {
  const notice = recall("sessionStorage", "toast");
  if (notice) showNotice(notice);
  remember("sessionStorage", "toast", null);
}

// Decisions

// Decides on this page's record, and moves on. A decision of null withdraws the reviewer's own.
async function decide(decision, reason = null) {
  const address = currentAddress();
  const problem = find("#record").dataset.problem;
  const answer = await save(address, { decision, reason });
  if (!answer) return;

  const undoable = recallUndoable().slice(-MAX_EARLIER_DECISIONS);
  undoable.push({ address, problem, undo: answer.undo });
  rememberUndoable(undoable);

  if (!decision) {
    leaveFor(address, `Withdrew your decision on ${problem}.`);
    return;
  }
  let notice = `Saved: ${decision} ${problem}.`;
  if (answer.is_in_vain) notice += " No build can restore it.";
  if (!answer.next) notice += " That was the last in this filter.";
  leaveFor(answer.next ?? answer.list, notice);
}

async function undo() {
  const undoable = recallUndoable();
  const last = undoable.pop();
  if (!last) {
    showNotice("This tab has nothing to undo. On a record, w withdraws your decision.");
    return;
  }

  const answer = await save(last.address, last.undo);
  if (!answer) return;
  rememberUndoable(undoable);
  leaveFor(last.address, `Undid your decision on ${last.problem}.`);
}

// Gives the server's answer once the decision is on the disk, and null if it is not.
async function save(address, decision) {
  if (isBusy) return null;
  isBusy = true;
  try {
    const response = await fetch(address, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(decision),
    });
    if (response.ok) return await response.json();
    showFault(`Not saved. ${await response.text()}`);
  } catch {
    showFault("Not saved: bugsmith review does not answer. Is it still running?");
  }
  isBusy = false;
  return null;
}

// The decisions that this tab has made, the oldest first.
function recallUndoable() {
  return recall("sessionStorage", "done") ?? [];
}

function rememberUndoable(decisions) {
  remember("sessionStorage", "done", decisions);
}

function askForReason() {
  const field = find("#reason");
  field.focus();
  field.select();
}

// Browsing

// The chosen row of a list is the one whose link has the focus, so Enter opens it.
function moveInList(step) {
  const links = [...document.querySelectorAll(".records tbody a")];
  if (links.length === 0) return;
  const wanted = links.indexOf(document.activeElement) + step;
  const last = links.length - 1;
  links[Math.max(0, Math.min(last, wanted))].focus();
}

// A record's link back to the list names its row in the address's fragment.
function chooseRowOfFragment() {
  if (!location.hash) return;
  const row = document.getElementById(location.hash.slice(1));
  row?.querySelector("a")?.focus();
}

function goToSearch() {
  const field = find("#search");
  if (field) {
    field.focus();
  } else {
    location.assign("/records#search");
  }
}

// Leaves out the empty fields, so that the address is short enough to share.
function applyFilter(form) {
  const fields = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (value) fields.append(name, value);
  }
  const query = fields.toString();
  location.assign(query ? `/records?${query}` : "/records");
}

// Looks

function isDark() {
  if (root.dataset.theme) return root.dataset.theme === "dark";
  return matchMedia("(prefers-color-scheme: dark)").matches;
}

function switchTheme() {
  root.dataset.theme = isDark() ? "light" : "dark";
  remember("localStorage", "theme", root.dataset.theme);
}

function markLinkToThisPage() {
  const withoutFragment = location.href.split("#")[0];
  for (const link of document.querySelectorAll(".top nav a")) {
    if (link.href === withoutFragment) link.ariaCurrent = "page";
  }
}

// A line that wraps must go on further in than it began, or it would look like the end of a block.
function indentWrappedLines() {
  for (const line of document.querySelectorAll(".code .source")) {
    const whiteSpace = line.textContent.match(/^\s*/)[0];
    const indent = whiteSpace.replaceAll("\t", "    ").length;
    const hang = Math.min(indent, MAX_WRAP_INDENT) + EXTRA_WRAP_INDENT;
    line.style.setProperty("--hang", `${hang}ch`);
  }
}

// Events

// What a button does, by its `data-do`.
const BUTTON_ACTIONS = {
  keep: () => decide("keep"),
  exclude: (button) => decide("exclude", button.dataset.reason),
  withdraw: () => decide(null),
  ask: askForReason,
  undo,
  theme: switchTheme,
  help: () => find("#help").showModal(),
};

// What a key does on a page where no control has it as its `data-key`.
const KEY_ACTIONS = new Map([
  ["j", () => moveInList(1)],
  ["k", () => moveInList(-1)],
  ["l", () => location.assign("/records")],
  ["u", undo],
  ["/", goToSearch],
]);

function onKeyDown(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isBusy || !root.dataset.ready || find("#help").open) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // A key that is held down may browse, but never decide.
  if (event.repeat && event.key !== "j" && event.key !== "k") return;

  const control = find(`[data-key="${CSS.escape(event.key)}"]`);
  const action = KEY_ACTIONS.get(event.key);
  if (control) {
    event.preventDefault();
    control.click();
  } else if (action) {
    event.preventDefault();
    action();
  }
}

function onClick(event) {
  const button = event.target.closest("[data-do]");
  if (button) {
    BUTTON_ACTIONS[button.dataset.do](button);
    return;
  }

  // A click anywhere in a row of the list opens it, unless the click has selected some text.
  const row = event.target.closest(".records tbody tr");
  if (row && !event.target.closest("a") && getSelection().isCollapsed) {
    row.querySelector("a").click();
  }
}

function onSubmit(event) {
  if (event.target.id === "exclude") {
    event.preventDefault();
    decide("exclude", find("#reason").value);
  } else if (event.target.id === "filter") {
    event.preventDefault();
    applyFilter(event.target);
  }
}

function onChange(event) {
  if (event.target.matches("#filter select")) event.target.form.requestSubmit();
}

// A page that the Back button brings out of memory would show old decisions.
function onPageShow(event) {
  if (event.persisted) location.reload();
}

function onContentLoaded() {
  showNoticeOfLastPage();
  markLinkToThisPage();
  indentWrappedLines();
  root.dataset.ready = "true";
}

// This runs before the first paint, so that no page flashes in the other theme.
root.dataset.theme = recall("localStorage", "theme") ?? "";

addEventListener("keydown", onKeyDown);
addEventListener("click", onClick);
addEventListener("submit", onSubmit);
addEventListener("change", onChange);
addEventListener("pageshow", onPageShow);
addEventListener("DOMContentLoaded", onContentLoaded);
// Going to the fragment takes the focus away, and the browser has done that by the time of "load".
addEventListener("load", chooseRowOfFragment);
