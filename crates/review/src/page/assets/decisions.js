// Making, withdrawing and undoing decisions.

// How many decisions before the last a tab can still undo.
const MAX_EARLIER_DECISIONS = 500;
// With these statuses, the decision that was to be undone is gone for good.
const OVERTAKEN_STATUSES = [404, 410];

// Decides on what a `form` is about, and moves on from a record. A decision of null withdraws one.
function decide(form, decision, reason = null) {
  const { subject, name } = form.dataset;
  const page = shownAddress;
  const address = form.getAttribute("action") ?? page;
  const isRecord = form.id === "exclude";
  const isTyped = Boolean(reason) && reason === form.elements.reason.value.trim();
  runErrand(async () => {
    const saved = readSaved(await post(address, { decision, reason }));
    const draft = isTyped ? { text: reason, isNote: decision === "keep" } : null;
    if (isTyped) drafts.delete(subject);
    const undoable = recallUndoable().slice(-MAX_EARLIER_DECISIONS);
    const undo = { ...saved.undo, receipt: saved.receipt };
    undoable.push({ address, page, subject, name, draft, undo });
    rememberUndoable(undoable);

    if (decision) announce(`${decision} ${name}`, reason, saved);
    else showNotice(`Withdrew the decision on ${name}.`);
    if (decision && isRecord && !saved.next) showNotice("That was the last in this filter.");
    await visitAfterSaving(decision && isRecord ? (saved.next ?? saved.list) : page);
  });
}

function announce(what, reason, saved) {
  let text = reason ? `Saved: ${what} (${reason}).` : `Saved: ${what}.`;
  if (saved.is_in_vain) text += " No build can restore it.";
  if (saved.opposed.length === 0) {
    showNotice(text);
    return;
  }

  for (const other of saved.opposed) {
    const theirs = other.reason ? ` (${other.reason})` : "";
    const name = other.reviewer || "an unsigned line";
    text += ` You disagree with ${name}: ${other.decision}${theirs}.`;
  }
  if (saved.is_disputed) text += " It is disputed, and a build follows you until that is settled.";
  else if (saved.is_outvoted) text += " A build follows the majority.";
  else text += " That settles the dispute.";
  showWarning(text);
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
      throw new Error(`Not undone on ${last.name}. ${answer.text}`);
    }
    readSaved(answer);
    rememberUndoable(undoable);
    if (last.draft) drafts.set(last.subject, last.draft);
    showNotice(`Undid your decision on ${last.name}.`);
    await visitAfterSaving(last.page);
  });
}

// Once a reviewer has seen what others said in an audit, a change is no slip. An undo would take
// the first decision out of kappa.
function endUndoOfAudits() {
  if (!find("[data-ends-undo]:not(details *)")) return;
  const isOfAudit = (decision) => new URL(decision.page, location.href).searchParams.has("sample");
  const undoable = recallUndoable();
  // An undo must not pass over the last decisions, and reach an older one instead.
  rememberUndoable(undoable.slice(undoable.findLastIndex(isOfAudit) + 1));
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
    // A long page of tests stays where the reviewer was.
    const place = address === shownAddress && find("#problem") ? scrollY : null;
    await visit(address);
    if (place !== null) scrollTo(0, place);
  } catch (fault) {
    throw new Error(`Saved, but the next page did not come. ${fault.message}`);
  }
}

// The decisions that this tab has made in this folder and under this name, the oldest first.
function recallUndoable() {
  return recall("sessionStorage", `undo-${reviewId()}`) ?? [];
}

function rememberUndoable(decisions) {
  remember("sessionStorage", `undo-${reviewId()}`, decisions);
}
