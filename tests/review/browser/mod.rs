//! The review page in a real browser, with real key presses and clicks.

mod audit;
mod deciding;
mod finding;
mod keys;
mod layout;
mod problems;
mod project;
mod slips;
mod slow_server;
mod undo;

use crate::support::Scratch;
use crate::support::browser::Browser;

/// Opens a page of the server at `host` in Chromium.
fn open(scratch: &Scratch, host: &str, path: &str) -> Browser {
    let browser = Browser::chromium(scratch);
    browser.load(&format!("http://{host}{path}"));
    browser
}

/// The address of each record's page, inside the filter `query`.
fn record_addresses(keys: &[String], query: &str) -> Vec<String> {
    keys.iter()
        .map(|key| format!("/records/{key}?{query}"))
        .collect()
}

/// The keys of the rows that the list shows.
fn listed_keys(browser: &Browser) -> Vec<String> {
    let keys = browser.eval("[...document.querySelectorAll('tbody tr')].map((row) => row.id)");
    serde_json::from_value(keys.unwrap()).unwrap()
}
