// What a tab or the browser remembers.
//
// A browser may refuse storage, and even throws when asked for it. So a store is passed by name,
// and looked up inside the `try`.

function recall(store, name) {
  try {
    return JSON.parse(window[store].getItem(name));
  } catch {
    return null;
  }
}

function remember(store, name, value) {
  try {
    window[store].setItem(name, JSON.stringify(value));
  } catch {
    // The page only forgets its theme and what it could undo.
  }
}
