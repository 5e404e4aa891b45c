// Keys, whether they are pressed just now or were held while the page waited.

// A key does what the control with it as `data-key` does. These work without such a control too.
const KEY_ACTIONS = new Map([
  ["j", () => moveInList(1)],
  ["k", () => moveInList(-1)],
  ["l", goToList],
  ["u", undo],
  ["w", () => showNotice("Nothing was withdrawn: this page has no decision of yours on a record.")],
  ["/", goToSearch],
]);
// Where these have no control, they were meant for another page, and start no text.
const OTHER_COMMANDS = "ynp1234";
const EDITING_KEYS = ["Enter", "Escape", "Backspace"];

// When the last key of a text was pressed that has no field to go into. The letters of such a text
// must not act as commands.
let strayKeyTime = -Infinity;

function onKeyDown(event) {
  // No double click has a key between its halves.
  lastClick = null;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("select")) isMenuWorkedByKeys = true;
  if (!isCharacter(event.key) && !EDITING_KEYS.includes(event.key)) return;

  if (isWaiting()) {
    event.preventDefault();
    holdKey(event);
  } else if (event.target.matches("input, select")) {
    pressInField(event);
  } else if (!find("#help").open && pressOnPage(pressOf(event))) {
    event.preventDefault();
  }
}

function pressOf({ key, timeStamp, repeat }) {
  return { key, timeStamp, repeat };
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
  } else if (event.key === "Enter" && event.repeat) {
    event.preventDefault();
  }
}

// Returns whether the key has been dealt with.
function pressOnPage(press) {
  const { key, timeStamp, repeat } = press;
  if (!isCharacter(key)) return false;
  if (timeStamp - strayKeyTime < WORD_PAUSE_MILLISECONDS) {
    ignoreKey(timeStamp);
    return true;
  }
  // A key that is held down may browse, but never decide.
  if (repeat && key !== "j" && key !== "k") return false;
  if (key === " " && !followsALetter(press)) return false;

  const isDeciding = DECIDING_KEYS.includes(key);
  const isKnown = controlOf(key) || KEY_ACTIONS.has(key) || OTHER_COMMANDS.includes(key);
  if (press.isCommand) {
    obey(key);
  } else if (!isKnown || ((isDeciding || key === "x") && followsALetter(press))) {
    addToWord(press);
    takeWordAsText(press);
  } else if (isDeciding) {
    pressDecidingKey(press);
  } else {
    addToWord(press);
    obey(key);
  }
  return true;
}

function pressDecidingKey(press) {
  const { isText, wait, commands } = weighDecidingKey(press);
  controlOf(press.key)?.classList.toggle("pressed", wait > 0);
  if (isText) {
    addToWord(press);
    takeWordAsText(press);
  } else if (wait) {
    // It is weighed again after the wait, with the keys that have been held meanwhile.
    waiting.heldKeys.unshift(press);
    runErrand(() => new Promise((resolve) => setTimeout(resolve, wait)));
  } else {
    for (const command of commands) command.isCommand = true;
    lastCommandTime = commands.at(-1).timeStamp;
    obey(press.key);
  }
}

function controlOf(key) {
  return find(`[data-key="${CSS.escape(key)}"]`);
}

function obey(key) {
  if (!LETTER_COMMANDS.includes(key) && !"jk".includes(key)) word = null;
  if (controlOf(key)) {
    controlOf(key).click();
  } else if (find("#record") && (key === "j" || key === "k")) {
    showNotice(`This is the ${key === "j" ? "last" : "first"} record in this filter.`);
    // What was pressed next was meant for another record.
    dropHeldKeys();
  } else {
    KEY_ACTIONS.get(key)?.();
  }
}

function ignoreKey(timeStamp) {
  strayKeyTime = timeStamp;
  showWarning("Keys were ignored. They work again after a pause.");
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
    if (focused.matches("[name=reason], #search")) {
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
  if (field.name === "reason" && key !== "Enter") rememberDraft(field.form);
}
