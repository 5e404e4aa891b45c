// Making, withdrawing and undoing decisions.

// How many decisions before the last a tab can still undo.
const MAX_EARLIER_DECISIONS = 500;
// With these statuses, the decision that was to be undone is gone for good.
const OVERTAKEN_STATUSES = [404, 410];

// Decides on this page's record, and moves on. A decision of null withdraws one.
function decide(decision, reason = null) {
  const address = shownAddress;
  const problem = find("#record").dataset.problem;
  runErrand(async () => {
    const saved = readSaved(await post(address, { decision, reason }));
    const undoable = recallUndoable().slice(-MAX_EARLIER_DECISIONS);
    undoable.push({ address, problem, undo: { ...saved.undo, receipt: saved.receipt } });
    rememberUndoable(undoable);

    if (decision) {
      await visitAfterSaving(saved.next ?? saved.list);
      announce(decision, problem, saved);
    } else {
      await visitAfterSaving(address);
      showNotice(`Withdrew the decision on ${problem}.`);
    }
  });
}

function announce(decision, problem, saved) {
  let text = `Saved: ${decision} ${problem}.`;
  if (saved.is_in_vain) text += " No build can restore it.";
  for (const other of saved.opposed) {
    const reason = other.reason ? ` (${other.reason})` : "";
    const name = other.reviewer || "an unsigned line";
    text += ` You disagree with ${name}: ${other.decision}${reason}.`;
  }
  const isDisputed = saved.opposed.length > 0;
  if (isDisputed) text += " The record is disputed, and a build follows you. Press u to undo.";
  if (!saved.next) text += " That was the last in this filter.";

  if (isDisputed) showWarning(text);
  else showNotice(text);
}

function undo() {
  const undoable = recallUndoable();
  const last = undoable.pop();
  if (!last) {
    showNotice("This tab has nothing to undo. On a record, w withdraws your decision.");
    return;
  }

  runErrand(async () => {
    const answer = await post(last.address, last.undo);
    if (OVERTAKEN_STATUSES.includes(answer?.status)) {
      rememberUndoable(undoable);
      throw new Error(`Not undone on ${last.problem}. ${answer.text}`);
    }
    readSaved(answer);
    rememberUndoable(undoable);
    await visitAfterSaving(last.address);
    showNotice(`Undid your decision on ${last.problem}.`);
  });
}

function post(address, asked) {
  return askServer(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...asked, review_id: reviewId() }),
  });
}

// Throws unless the answer says that the decision is on the disk.
function readSaved(answer) {
  if (!answer) {
    throw new Error(
      "Not saved, as far as this page knows: bugsmith review does not answer. Is it still running?",
    );
  }
  if (answer.status !== 200) throw new Error(`Not saved. ${answer.text}`);
  return JSON.parse(answer.text);
}

async function visitAfterSaving(address) {
  try {
    await visit(address);
  } catch (fault) {
    throw new Error(`Saved, but the next page did not come. ${fault.message}`);
  }
}

// The decisions that this tab has made in this folder and under this name, the oldest first.
function recallUndoable() {
  return recall("sessionStorage", `undoable-${reviewId()}`) ?? [];
}

function rememberUndoable(decisions) {
  remember("sessionStorage", `undoable-${reviewId()}`, decisions);
}

// What the reviewer has typed since the page came. The field starts with their earlier reason.
function newlyTypedReason() {
  const field = find("#reason");
  return field.value === field.defaultValue ? null : field.value.trim() || null;
}

function askForReason() {
  const field = find("#reason");
  field.focus({ preventScroll: true });
  field.select();
}
