// Lets the page ask the server one thing at a time, and holds the keys that are pressed meanwhile.
//
// Those keys are meant for the page that is on its way. If it is late or never comes, they are
// thrown away: a reviewer who presses `y` again at a frozen page does not mean the next record.

const LATE_MILLISECONDS = 3000;
const GIVE_UP_MILLISECONDS = 20000;

const LATE = "bugsmith review has not answered yet. Keys do nothing until it does.";

const waiting = {
  // The number of errands that are running or have yet to start.
  errands: 0,
  lastErrand: Promise.resolve(),
  isLate: false,
  // Each has the `key` and the `timeStamp` of its event.
  heldKeys: [],
};

function isWaiting() {
  return waiting.errands > 0;
}

// Runs an async function once those before it have ended. What it throws is shown as a fault.
function runErrand(errand) {
  waiting.errands += 1;
  root.dataset.waiting = "true";
  waiting.lastErrand = waiting.lastErrand.then(() => watchErrand(errand));
}

async function watchErrand(errand) {
  const lateTimer = setTimeout(noticeLateness, LATE_MILLISECONDS);
  try {
    await errand();
  } catch (fault) {
    showFault(fault.message);
    dropHeldKeys();
  }
  clearTimeout(lateTimer);

  waiting.errands -= 1;
  if (isWaiting()) return;
  waiting.isLate = false;
  delete root.dataset.waiting;
  replayHeldKeys();
}

function noticeLateness() {
  waiting.isLate = true;
  showFault(LATE);
  dropHeldKeys();
}

// Gives the `status`, the final `url` and the `text` of the server's answer, or else null.
async function askServer(address, options = {}) {
  try {
    const signal = AbortSignal.timeout(GIVE_UP_MILLISECONDS);
    const response = await fetch(address, { ...options, signal });
    return { status: response.status, url: response.url, text: await response.text() };
  } catch {
    return null;
  }
}
