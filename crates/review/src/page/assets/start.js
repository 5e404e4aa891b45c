// Clicks and forms, and the start of it all.

// What a button does, by its `data-do`. A key press has no reason to take along, but a click takes
// what has just been typed.
const BUTTON_ACTIONS = {
  keep: (button, isClick) => {
    const form = formOf(button);
    decide(form, "keep", isClick ? noteForKeeping(form) : null);
  },
  ask: (button, isClick) => {
    const form = formOf(button);
    const reason = reasonForExcluding(form);
    if (isClick && reason) decide(form, "exclude", reason);
    else askForReason(form);
  },
  exclude: (button) => decide(formOf(button), "exclude", button.dataset.reason),
  withdraw: (button) => decide(formOf(button), null),
  undo,
  unfold,
  theme: switchTheme,
  help: () => find("#help").showModal(),
};

const DECIDING_BUTTONS = ["keep", "ask", "exclude", "withdraw", "undo"];

// A second click in the same place within this time belongs to the first.
const DOUBLE_CLICK_MILLISECONDS = 500;
const DOUBLE_CLICK_PIXELS = 8;

let lastClick = null;

// The form that names what a button decides on.
function formOf(button) {
  return button.closest("[data-subject]") ?? find("#exclude");
}

// The first click may have brought another record under the pointer, which nobody has seen yet.
function repeatsLastClick(event) {
  // Keys and scripts click too, but count no clicks.
  if (event.detail === 0) return false;
  const last = lastClick;
  lastClick = event;
  if (!last) return false;
  const distance = Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
  const time = event.timeStamp - Math.max(last.timeStamp, pageShownTime);
  return distance < DOUBLE_CLICK_PIXELS && (event.detail > 1 || time < DOUBLE_CLICK_MILLISECONDS);
}

function onClick(event) {
  const isRepeat = repeatsLastClick(event);
  if (event.isTrusted) word = null;
  // These open a link in another tab or window, or save it.
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;

  const button = event.target.closest("[data-do]");
  const link = event.target.closest("a[href]") ?? linkOfClickedRow(event.target);
  if (!button && !link) return;
  event.preventDefault();
  const isDeciding = event.isTrusted && DECIDING_BUTTONS.includes(button?.dataset.do);
  if (isDeciding && (isRepeat || isWaiting())) {
    showNotice("A second click was ignored.");
    return;
  }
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
  const form = event.target;
  if (!form.dataset.subject) {
    applyFilter(form);
  } else if (form.dataset.isUnasked) {
    // The text may have been meant for another window.
    delete form.dataset.isUnasked;
    showWarning("Nothing is decided yet. Enter excludes it for this reason, and Escape does not.");
  } else {
    decide(form, "exclude", form.elements.reason.value.trim());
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
  showWhatMatters();
}

// This runs before the first paint, so that no page flashes in the other theme.
root.dataset.theme = recall("localStorage", "theme") ?? "";

addEventListener("keydown", onKeyDown);
addEventListener("click", onClick);
addEventListener("submit", onSubmit);
addEventListener("input", onFilterInput);
addEventListener("input", onReasonInput);
addEventListener("change", onFilterChange);
addEventListener("pointerdown", onPointerDown);
addEventListener("popstate", () => runErrand(revisit));
addEventListener("pageshow", onPageShow);
runErrand(waitForFirstPage);
