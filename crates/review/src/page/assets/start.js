// Clicks and forms, and the start of it all.

// What a button does, by its `data-do`. A key press has no reason to take along, but a click takes
// what has just been typed.
const BUTTON_ACTIONS = {
  keep: (button, isClick) => decide("keep", isClick ? newlyTypedReason() : null),
  ask: (button, isClick) => {
    const reason = find("#reason").value.trim();
    if (isClick && reason) decide("exclude", reason);
    else askForReason();
  },
  exclude: (button) => decide("exclude", button.dataset.reason),
  withdraw: () => decide(null),
  undo,
  theme: switchTheme,
  help: () => find("#help").showModal(),
};

function onClick(event) {
  // These open a link in another tab or window, or save it.
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;

  const button = event.target.closest("[data-do]");
  const link = event.target.closest("a[href]") ?? linkOfClickedRow(event.target);
  if (!button && !link) return;
  event.preventDefault();
  // The page on the screen is about to go, so a second click must not land on it.
  if (isWaiting()) return;

  if (button) {
    BUTTON_ACTIONS[button.dataset.do](button, event.isTrusted);
  } else if (link.dataset.field) {
    chooseTab(link);
  } else {
    goTo(link.href);
  }
}

// A click anywhere in a row of the list opens it, unless the click has selected some text.
function linkOfClickedRow(target) {
  if (!getSelection().isCollapsed) return null;
  return target.closest(".records tbody tr")?.querySelector("a");
}

function onSubmit(event) {
  if (event.target.method === "dialog") return;
  event.preventDefault();
  if (isWaiting()) return;
  if (event.target.id === "exclude") {
    decide("exclude", find("#reason").value);
  } else {
    applyFilter(event.target);
  }
}

function onPointerDown() {
  isMenuWorkedByKeys = false;
}

// A page that the Back button brings out of memory would show old decisions.
function onPageShow(event) {
  if (event.persisted) runErrand(revisit);
}

// Going to the fragment takes the focus away, and the browser has done that by the time of "load".
async function waitForFirstPage() {
  await new Promise((resolve) => addEventListener("load", resolve));
  hideFault();
  preparePage();
  focusFragment();
}

// This runs before the first paint, so that no page flashes in the other theme.
root.dataset.theme = recall("localStorage", "theme") ?? "";

addEventListener("keydown", onKeyDown);
addEventListener("click", onClick);
addEventListener("submit", onSubmit);
addEventListener("input", onFilterInput);
addEventListener("change", onFilterChange);
addEventListener("pointerdown", onPointerDown);
addEventListener("popstate", () => runErrand(revisit));
addEventListener("pageshow", onPageShow);
runErrand(waitForFirstPage);
