// Tells commands from words. Most commands are letters, and "output" or "typo" has nothing else.
//
// So a key that decides or undoes acts only once a pause shows that no word goes on from it. The
// other keys act at once, and are taken back if they turn out to have started a word.

const DECIDING_KEYS = "y1234uw";
// The other letters that are commands. No key that decides follows one of them without a pause.
const LETTER_COMMANDS = "otlnp";

const DECIDING_PAUSE_MILLISECONDS = 700;
// Many words start with `u` or `w`, and these commands are seldom needed.
const UNDOING_PAUSE_MILLISECONDS = 1200;
// After such a pause, even a slow typist's word has ended.
const WORD_PAUSE_MILLISECONDS = 1500;
// `j` and `k` are far more often commands than letters.
const BROWSING_PAUSE_MILLISECONDS = 500;

// The keys that may follow each other with no pause, and still be commands. A number is text.
const COMMAND_RUN = /^(?![1-4]{2,}$)([yjk1-4]+|u+|w|y[yjk]*x)$/;

// The keys that have acted at once since the last pause, with the `address` and the `theme` that
// they started from, and the time at which the word `ends` if no key follows.
let word = null;
// When the last key was pressed that has decided or undone something.
let lastCommandTime = -Infinity;

// Adds a key to the word, or starts a new one.
function addToWord({ key, timeStamp }) {
  const isBrowsing = "jk".includes(key);
  if (!word || timeStamp > word.ends || (isBrowsing && /^[jk]+$/.test(word.text))) {
    word = { text: "", address: shownAddress, theme: root.dataset.theme };
  }
  word.text += key;
  word.ends = timeStamp + (isBrowsing ? BROWSING_PAUSE_MILLISECONDS : WORD_PAUSE_MILLISECONDS);
}

function followsALetter({ timeStamp }) {
  return word !== null && timeStamp <= word.ends && LETTER_COMMANDS.includes(word.text.at(-1));
}

// Looks at the keys that have come after a deciding one. The result has `isText` if they make a
// word, or `wait` if that is not known for so many milliseconds, or else the `commands`.
function weighDecidingKey(press) {
  const pause = "uw".includes(press.key) ? UNDOING_PAUSE_MILLISECONDS : DECIDING_PAUSE_MILLISECONDS;
  const run = [press];
  for (const next of waiting.heldKeys) {
    if (next.timeStamp - run.at(-1).timeStamp > pause || run.at(-1).key === "x") break;
    run.push(next);
  }

  const last = run.at(-1);
  const wait = last.timeStamp + pause - performance.now();
  const keys = run.map((each) => each.key).join("");
  if (wait > 0 && last.key !== "x" && /^[yjk1-4uw]+$/.test(keys)) return { wait };
  return COMMAND_RUN.test(keys) ? { commands: run } : { isText: true };
}

// Goes back to where the word began, and puts it in the field for a reason, if that page has one.
function takeWordAsText({ timeStamp }) {
  const { text, address, theme } = word;
  word = null;
  setTheme(theme);
  runErrand(async () => {
    if (address !== shownAddress) await visit(address);
    const form = find("#exclude");
    if (!form) {
      ignoreKey(timeStamp);
      return;
    }
    const field = form.elements.reason;
    field.value = text;
    field.focus({ preventScroll: true });
    rememberDraft(form);
    form.dataset.isUnasked = "true";
    showWarning("Your typing went into the field for a reason.");
    if (timeStamp - lastCommandTime < WORD_PAUSE_MILLISECONDS) {
      showWarning("The key before it was taken as a command.");
    }
  });
}
