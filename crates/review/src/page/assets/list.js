// The list of records, and the form that filters it.

// Each arrow key changes a menu, so one that is worked by keys waits for Enter.
let isMenuWorkedByKeys = false;

// The chosen row is the one whose link has the focus, so Enter opens it.
function moveInList(step) {
  const links = [...document.querySelectorAll(".records tbody a")];
  if (links.length === 0) return;
  const wanted = links.indexOf(document.activeElement) + step;
  const last = links.length - 1;
  links[Math.max(0, Math.min(last, wanted))].focus();
}

function goToList() {
  if (!find("#filter[action='/records']")) goTo("/records");
}

function goToSearch() {
  if (find("#search")) {
    focusSearch();
    return;
  }
  // From a page that hides others' decisions, it would lead to a list that shows them.
  if (find("#problem [data-key=l]")) return;
  const list = find("#record")?.dataset.list ?? "/records";
  goTo(`${list.split("#")[0]}#search`);
}

function focusSearch() {
  const field = find("#search");
  field.focus();
  field.select();
}

// Leaves out the empty fields, so that the address is short enough to share.
function applyFilter(form) {
  const fields = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (value) fields.append(name, value);
  }
  // A new sample is drawn from what the search finds. Inside one, a search only narrows it.
  if (fields.has("sample") && fields.has("q") && form.elements.sample.type !== "hidden") {
    fields.set("among", fields.get("q"));
    fields.delete("q");
  }
  const path = form.getAttribute("action");
  const query = fields.toString();
  goTo(query ? `${path}?${query}` : path);
}

// A tab is a field of the form, so what has been typed there goes along.
function chooseTab(tab) {
  const form = find("#filter");
  if (!form.reportValidity()) return;
  form.elements[tab.dataset.field].value = tab.dataset.value;
  applyFilter(form);
}

function onFilterInput(event) {
  if (!event.target.matches("#filter *")) return;
  find("#apply").classList.add("primary");
  // Only the × of the search field empties it without any typing.
  const isCleared = event.target.id === "search" && !event.target.value && !event.inputType;
  if (isCleared) event.target.form.requestSubmit();
}

function onFilterChange(event) {
  if (event.target.matches("#filter select") && !isMenuWorkedByKeys) {
    event.target.form.requestSubmit();
  }
}
