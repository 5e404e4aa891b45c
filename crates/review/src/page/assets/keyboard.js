// Keys, whether they are pressed just now or were held while the page waited.

// After such a pause, a key no longer belongs to the text that was being typed.
const PAUSE_MILLISECONDS = 1000;

// A key does what the control with it as `data-key` does. These work without such a control too.
const KEY_ACTIONS = new Map([
  ["j", () => moveInList(1)],
  ["k", () => moveInList(-1)],
  ["l", goToList],
  ["u", undo],
  ["/", goToSearch],
]);
// Where these have no control, they were meant for another page, and start no text.
const OTHER_COMMANDS = "ywnp1234";
const EDITING_KEYS = ["Enter", "Escape", "Backspace"];

// When the last key of a text was pressed that has no field to go into. The letters of such a text
// must not act as commands.
let strayKeyTime = -Infinity;

function onKeyDown(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("select")) isMenuWorkedByKeys = true;
  if (!isCharacter(event.key) && !EDITING_KEYS.includes(event.key)) return;

  if (isWaiting()) {
    event.preventDefault();
    holdKey(event);
  } else if (event.target.matches("input, select")) {
    pressInField(event);
  } else if (!find("#help").open && pressOnPage(event)) {
    event.preventDefault();
  }
}

function isCharacter(key) {
  return [...key].length === 1;
}

function pressInField(event) {
  if (event.key === "Escape") {
    // In a search field, the browser would also clear the text.
    event.preventDefault();
    event.target.blur();
  } else if (event.key === "Enter" && event.target.matches("select")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
}

// Returns whether the key has been dealt with.
function pressOnPage({ key, timeStamp, repeat }) {
  if (!isCharacter(key)) return false;
  if (timeStamp - strayKeyTime < PAUSE_MILLISECONDS) {
    ignoreKey(timeStamp);
    return true;
  }
  // A key that is held down may browse, but never decide.
  if (repeat && key !== "j" && key !== "k") return false;

  const control = find(`[data-key="${CSS.escape(key)}"]`);
  if (control) {
    control.click();
  } else if (find("#record") && (key === "j" || key === "k")) {
    showNotice(`This is the ${key === "j" ? "last" : "first"} record in this filter.`);
    // What was pressed next was meant for another record.
    dropHeldKeys();
  } else if (KEY_ACTIONS.has(key)) {
    KEY_ACTIONS.get(key)();
  } else {
    if (key !== " " && !OTHER_COMMANDS.includes(key)) strayKeyTime = timeStamp;
    return false;
  }
  return true;
}

function ignoreKey(timeStamp) {
  strayKeyTime = timeStamp;
  addWarning("Keys were ignored. They work again after a pause.");
}

function holdKey({ key, timeStamp, repeat }) {
  if (waiting.isLate) {
    ignoreKey(timeStamp);
  } else if (!repeat) {
    waiting.heldKeys.push({ key, timeStamp });
  }
}

function dropHeldKeys() {
  const last = waiting.heldKeys.pop();
  if (last) ignoreKey(last.timeStamp);
  waiting.heldKeys = [];
}

// Stops at the first key that makes the page wait again.
function replayHeldKeys() {
  while (waiting.heldKeys.length > 0 && !isWaiting()) {
    const held = waiting.heldKeys.shift();
    const focused = document.activeElement;
    if (focused.matches("#reason, #search")) {
      replayInField(focused, held.key);
    } else if (held.key === "Enter" && focused.matches("a")) {
      focused.click();
    } else if (find("#help").open) {
      if (held.key === "Escape") find("#help").close();
    } else {
      pressOnPage(held);
    }
  }
}

// A browser types only real key presses, so this does its part.
function replayInField(field, key) {
  const { selectionStart, selectionEnd } = field;
  if (key === "Enter") {
    field.form.requestSubmit();
  } else if (key === "Escape") {
    field.blur();
  } else if (key !== "Backspace") {
    field.setRangeText(key, selectionStart, selectionEnd, "end");
  } else if (selectionStart < selectionEnd) {
    field.setRangeText("", selectionStart, selectionEnd, "end");
  } else {
    field.setRangeText("", Math.max(0, selectionStart - 1), selectionEnd, "end");
  }
}
