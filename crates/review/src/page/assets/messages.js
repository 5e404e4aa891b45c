// The one line in which the page speaks to the reviewer.

const NOTICE_MILLISECONDS = 4000;
const WARNING_MILLISECONDS = 12000;

// It is carried over from one page to the next.
const toast = document.createElement("p");
toast.id = "toast";
toast.role = "status";
toast.hidden = true;

let toastTimer;

// Shows a message that goes away by itself.
function showNotice(text) {
  showToast(text, "");
  toastTimer = setTimeout(hideToast, NOTICE_MILLISECONDS);
}

// Shows a message that must not be missed, for longer.
function showWarning(text) {
  showToast(text, "warning");
  toastTimer = setTimeout(hideToast, WARNING_MILLISECONDS);
}

// Shows a message that stays until something succeeds.
function showFault(text) {
  showToast(text, "fault");
}

function hideFault() {
  if (toast.className === "fault") hideToast();
}

// Adds to the message on the screen, which may be the one that explains this one.
function addWarning(text) {
  if (toast.hidden) {
    showWarning(text);
  } else if (!toast.textContent.includes(text)) {
    const both = `${toast.textContent} ${text}`;
    if (toast.className === "fault") showFault(both);
    else showWarning(both);
  }
}

function showToast(text, className) {
  clearTimeout(toastTimer);
  toast.textContent = text;
  toast.className = className;
  toast.hidden = false;
}

function hideToast() {
  toast.hidden = true;
}
