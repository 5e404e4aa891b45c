// The theme, and the touches that a page gets once it is there.

// A wrapped line of code goes on at its own indentation, up to a limit, and then some further in.
const MAX_WRAP_INDENT = 24;
const EXTRA_WRAP_INDENT = 6;

const root = document.documentElement;

function find(selector) {
  return document.querySelector(selector);
}

function isDark() {
  if (root.dataset.theme) return root.dataset.theme === "dark";
  return matchMedia("(prefers-color-scheme: dark)").matches;
}

function switchTheme() {
  setTheme(isDark() ? "light" : "dark");
}

function setTheme(theme) {
  root.dataset.theme = theme;
  remember("localStorage", "theme", theme);
}

// Folding leaves few lines above a change, but they may wrap, and the window may be small.
function bringChangeIntoSight() {
  const change = find("#change");
  if (!change) return;
  if (change.getBoundingClientRect().bottom > find(".actions").getBoundingClientRect().top) {
    change.scrollIntoView({ block: "center" });
  }
}

function unfold() {
  for (const row of document.querySelectorAll(".code tr")) row.hidden = row.matches(".opener");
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
