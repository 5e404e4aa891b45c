//! The review page in a real headless Chromium, with real key presses.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};

use super::{MARKUP, with_markup, with_pairs};
use crate::support::review_server::{Server, send};
use crate::support::{Place, column, wait_for};

const ENTER: &str = "\u{e007}";
const ESCAPE: &str = "\u{e00c}";
const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1400,900";

/// Chromium, driven through the WebDriver protocol.
struct Browser {
    driver: Child,
    address: String,
    /// The start of every command's path.
    base: String,
}

impl Browser {
    fn open(place: &Place, server: &Server, path: &str) -> Self {
        let mut command = place.program("chromedriver");
        command
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0);
        let driver = command.spawn().expect("install Chromium and chromedriver");
        let mut browser = Self {
            driver,
            address: String::new(),
            base: "/session".to_owned(),
        };
        let mut lines = BufReader::new(browser.driver.stdout.as_mut().unwrap())
            .lines()
            .map(Result::unwrap);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', "")));
        browser.address = format!("127.0.0.1:{}", port.expect("chromedriver did not start"));

        let flags: Vec<_> = FLAGS
            .split(' ')
            .chain(geteuid().is_root().then_some("--no-sandbox"))
            .collect();
        let wanted = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "SEVERE"}});
        let started = browser
            .call("", json!({"capabilities": {"alwaysMatch": wanted}}))
            .unwrap();
        browser.base = format!("/session/{}", started["sessionId"].as_str().unwrap());
        browser
            .call(
                "/url",
                json!({"url": format!("http://{}{path}", server.host)}),
            )
            .unwrap();
        browser
    }

    fn call(&self, path: &str, body: Value) -> Result<Value, String> {
        let request = format!("POST {}{path}", self.base);
        let reply = send(
            &self.address,
            &request,
            &[("Host", &self.address)],
            &body.to_string(),
        );
        let value = serde_json::from_str::<Value>(&reply.body).unwrap()["value"].take();
        if reply.status == 200 {
            Ok(value)
        } else {
            Err(reply.body)
        }
    }

    fn eval(&self, expression: &str) -> Result<Value, String> {
        self.call(
            "/execute/sync",
            json!({"script": format!("return {expression}"), "args": []}),
        )
    }

    fn text(&self, selector: &str) -> String {
        self.eval(&format!("document.querySelector('{selector}').innerText"))
            .unwrap()
            .as_str()
            .unwrap()
            .to_owned()
    }

    fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard =
            json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.call("/actions", json!({"actions": [keyboard]}))
            .unwrap();
    }

    /// Presses keys that lead to a new page, which must be at `address`.
    #[track_caller]
    fn go(&self, keys: &str, address: &str) {
        self.eval("window.isOld = true").unwrap();
        self.press(keys);
        self.until("!window.isOld && document.readyState == 'complete'");
        assert_eq!(
            self.eval("location.pathname + location.search").unwrap(),
            address
        );
    }

    #[track_caller]
    fn until(&self, condition: &str) {
        wait_for(condition, || {
            (self.eval(condition) == Ok(json!(true))).then_some(())
        });
    }

    /// A script's error, or anything that the content security policy blocked, would be in the log.
    #[track_caller]
    fn assert_no_errors(&self) {
        assert_eq!(
            self.call("/se/log", json!({"type": "browser"})).unwrap(),
            json!([])
        );
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.driver), Signal::KILL);
        let _ = self.driver.wait();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_review_is_made_and_undone_by_keyboard() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let query = "show=kept&review=undecided";
    let keys = server.keys(query);
    let at = |number: usize| format!("/records/{}?{query}", keys[number]);
    let browser = Browser::open(&place, &server, "/");
    browser.go("j", &at(0));
    browser.go("j", &at(1));
    browser.go("k", &at(0));
    browser.go("y", &at(1));
    assert!(browser.text("#toast").starts_with("Saved: keep"));
    // Letters of a reason are no commands, and Escape gives the keys back.
    browser.press(&format!("xjy{ESCAPE}"));
    browser.go(&format!("xjust a typo, 1{ENTER}"), &at(2));
    browser.go("1", &at(3));
    let lines = place.rows("set/decisions.jsonl");
    assert_eq!(column(&lines, "key"), keys[..3]);
    assert_eq!(column(&lines, "decision"), ["keep", "exclude", "exclude"]);
    assert_eq!(
        column(&lines[1..], "reason"),
        ["just a typo, 1", "not a bug"]
    );

    browser.go("u", &at(2));
    browser.go("u", &at(1));
    assert_eq!(server.keys("review=decided"), keys[..1]);
    browser.assert_no_errors();

    drop(server);
    browser.press("y");
    browser.until("document.querySelector('#toast').innerText.startsWith('Not saved')");
}

#[test]
#[ignore = "needs Chromium"]
fn the_list_search_and_theme_answer_to_keys() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let keys = server.keys("q=ferry");
    let at = |number: usize| format!("/records/{}?q=ferry", keys[number]);
    let browser = Browser::open(&place, &server, "/");
    browser.go("/", "/records");
    browser.until("document.activeElement.id == 'search'");
    browser.go(&format!("ferry{ENTER}"), "/records?q=ferry");
    browser.go(&format!("jjjk{ENTER}"), &at(1));

    // Undoing a change of mind brings back the first decision.
    browser.go("2", &at(2));
    browser.go("k", &at(1));
    browser.go("y", &at(2));
    browser.go("u", &at(1));
    assert!(
        browser
            .text(".decision")
            .contains("exclude bug is outside the prefix")
    );
    browser.go("w", &at(1));
    assert!(server.keys("review=decided").is_empty());
    browser.go("l", "/records?q=ferry");
    browser.until(&format!(
        "document.activeElement.closest('tr')?.id == '{}'",
        keys[1]
    ));

    let ground = || {
        browser
            .eval("getComputedStyle(document.body).backgroundColor")
            .unwrap()
    };
    let before = ground();
    browser.go("to", "/");
    assert_ne!(ground(), before);
    browser.press("?");
    browser.until("document.querySelector('#help').open");
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium"]
fn markup_shows_as_typed() {
    let place = with_markup();
    let server = Server::start(&place, "one");
    let address = format!("/records/{}", server.keys("")[0]);
    let browser = Browser::open(&place, &server, &address);
    browser.go(&format!("x{MARKUP}{ENTER}"), "/records");
    assert!(browser.text("#toast").contains(MARKUP));
    browser.go(&format!("j{ENTER}"), &address);
    for selector in [
        "h1",
        ".statement",
        ".differs .source",
        "#failure",
        ".decision",
    ] {
        assert!(browser.text(selector).contains(MARKUP), "{selector}");
    }
    assert_eq!(
        browser.eval("document.getElementById('injected')"),
        Ok(Value::Null)
    );
    browser.assert_no_errors();
}
