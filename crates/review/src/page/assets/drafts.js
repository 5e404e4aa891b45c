// The reasons that have been typed and are not saved. They outlast a visit to another page.

// By the key of what they are about. Each has a `text`, and `isNote` if it was given with a keep.
const drafts = new Map();

function onReasonInput(event) {
  const form = event.target.closest("[data-subject]");
  if (form) rememberDraft(form);
}

function rememberDraft(form) {
  drafts.set(form.dataset.subject, { text: form.elements.reason.value });
}

function restoreDrafts() {
  for (const form of document.querySelectorAll("[data-subject]")) {
    const draft = drafts.get(form.dataset.subject);
    if (!draft?.text) continue;
    form.elements.reason.value = draft.text;
    form.closest("details")?.setAttribute("open", "");
  }
}

// The field starts with the reason of an earlier exclusion, which is no note for a keep.
function noteForKeeping(form) {
  const field = form.elements.reason;
  return field.value === field.defaultValue ? null : field.value.trim() || null;
}

function reasonForExcluding(form) {
  return drafts.get(form.dataset.subject)?.isNote ? "" : form.elements.reason.value.trim();
}

function askForReason(form) {
  const field = form.elements.reason;
  field.value = reasonForExcluding(form);
  delete form.dataset.isUnasked;
  field.focus({ preventScroll: true });
  field.select();
}
