// Goes from page to page without unloading the document, which would lose the keys pressed
// meanwhile. The server makes every page, and escapes all text in it.

// The path and query of the page on the screen. After Back, the address bar is ahead of it.
let shownAddress = location.pathname + location.search;
let pageShownTime = 0;

function goTo(address) {
  runErrand(() => visit(address));
}

// Shows the page at an address, as a new entry of the tab's history.
async function visit(address) {
  const page = await fetchPage(address);
  // Browsers limit how often the history may change, and `j` may be held down.
  if (scrollY > 0 || history.state) history.replaceState({ scrollY }, "");
  if (page.address === shownAddress) {
    history.replaceState(null, "", page.address + page.fragment);
  } else {
    history.pushState(null, "", page.address + page.fragment);
  }
  showPage(page);
  scrollTo(0, 0);
  showWhatMatters();
}

// Shows the page that Back or Forward has led to, as it is now.
async function revisit() {
  const place = history.state?.scrollY;
  showPage(await fetchPage(location.href));
  scrollTo(0, place ?? 0);
  if (place === undefined) showWhatMatters();
}

async function fetchPage(address) {
  const wanted = new URL(address, location.href);
  const answer = await askServer(wanted);
  if (!answer) throw new Error("bugsmith review does not answer. Is it still running?");

  const parsed = new DOMParser().parseFromString(answer.text, "text/html");
  if (!parsed.body.dataset.reviewId) throw new Error(answer.text);
  // The server may have redirected.
  const reached = new URL(answer.url);
  return { parsed, address: reached.pathname + reached.search, fragment: wanted.hash };
}

function showPage({ parsed, address }) {
  const isOtherReview = parsed.body.dataset.reviewId !== reviewId();
  shownAddress = address;
  document.title = parsed.title;
  document.body.replaceWith(parsed.body);
  hideFault();
  preparePage();
  if (isOtherReview) {
    showWarning("bugsmith review now serves another folder or reviewer.");
    dropHeldKeys();
  }
}

function preparePage() {
  document.body.append(toast);
  markLinkToThisPage();
  indentWrappedLines();
  restoreDrafts();
  endUndoOfAudits();
  pageShownTime = performance.now();
}

// It stands for the folder and the reviewer of the page on the screen.
function reviewId() {
  return document.body.dataset.reviewId;
}

// A link may name the search field, a row of a list or a test.
function showWhatMatters() {
  const named = location.hash && document.getElementById(location.hash.slice(1));
  if (!named) {
    bringChangeIntoSight();
  } else if (named.id === "search") {
    focusSearch();
  } else if (named.closest(".records")) {
    named.querySelector("a").focus();
  } else {
    named.classList.add("named");
    named.scrollIntoView();
  }
}
