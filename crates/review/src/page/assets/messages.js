// What the page tells the reviewer. Each message has its own time, so that none hides another.

const NOTICE_MILLISECONDS = 4000;
const WARNING_MILLISECONDS = 12000;

// It is carried over from one page to the next.
const toast = document.createElement("div");
toast.id = "toast";
toast.role = "status";

// Shows a message that goes away by itself.
function showNotice(text) {
  const message = addMessage(text, "notice");
  setTimeout(() => message.remove(), NOTICE_MILLISECONDS);
}

// Shows a message that must not be missed, for longer.
function showWarning(text) {
  const message = addMessage(text, "warning");
  setTimeout(() => message.remove(), WARNING_MILLISECONDS);
}

// Shows a message that stays until something succeeds.
function showFault(text) {
  hideFault();
  addMessage(text, "fault");
}

function hideFault() {
  toast.querySelector(".fault")?.remove();
}

function addMessage(text, className) {
  // Two notices are of two decisions, but a warning need not be given twice.
  for (const earlier of toast.querySelectorAll(".warning")) {
    if (earlier.textContent === text) earlier.remove();
  }
  const message = document.createElement("p");
  message.textContent = text;
  message.className = className;
  toast.append(message);
  return message;
}
