//! A headless Chromium, driven through the WebDriver protocol.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};

use crate::support::http::send;
use crate::support::review_server::ReviewServer;
use crate::support::{Scratch, wait_until};

// WebDriver's characters for two keys.
pub(super) const ENTER: &str = "\u{e007}";
pub(super) const ESCAPE: &str = "\u{e00c}";

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --disable-dev-shm-usage --window-size=1400,900";

/// The driver and its browser are killed when this is dropped.
pub(super) struct Browser {
    driver: Child,
    driver_address: String,
    /// The start of every command's path.
    session_path: String,
}

impl Browser {
    /// Opens the server's page at `path`.
    pub(super) fn open(scratch: &Scratch, server: &ReviewServer, path: &str) -> Self {
        let mut browser = Self::start_driver(scratch);
        browser.start_session();
        let url = format!("http://{}{path}", server.host);
        browser.call("/url", json!({"url": url})).unwrap();
        browser
    }

    fn start_driver(scratch: &Scratch) -> Self {
        let mut command = scratch.program("chromedriver");
        command
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0);
        let mut browser = Self {
            driver: command.spawn().expect("install Chromium and chromedriver"),
            driver_address: String::new(),
            session_path: "/session".to_owned(),
        };

        let port = read_port(&mut browser.driver).expect("chromedriver did not start");
        browser.driver_address = format!("127.0.0.1:{port}");
        browser
    }

    fn start_session(&mut self) {
        let mut flags: Vec<&str> = FLAGS.split(' ').collect();
        if geteuid().is_root() {
            flags.push("--no-sandbox");
        }
        let wanted = json!({
            "goog:chromeOptions": {"args": flags},
            "goog:loggingPrefs": {"browser": "SEVERE"},
        });

        let capabilities = json!({"capabilities": {"alwaysMatch": wanted}});
        let session = self.call("", capabilities).unwrap();
        self.session_path = format!("/session/{}", session["sessionId"].as_str().unwrap());
    }

    /// Sends a WebDriver command. An error is the body of the driver's response.
    fn call(&self, path: &str, body: Value) -> Result<Value, String> {
        let request = format!("POST {}{path}", self.session_path);
        let headers = [("Host", self.driver_address.as_str())];
        let response = send(&self.driver_address, &request, &headers, &body.to_string());
        if response.status != 200 {
            return Err(response.body);
        }
        let mut answer: Value = serde_json::from_str(&response.body).unwrap();
        Ok(answer["value"].take())
    }

    /// The value of a JavaScript expression on the page.
    pub(super) fn eval(&self, expression: &str) -> Result<Value, String> {
        let script = format!("return {expression}");
        self.call("/execute/sync", json!({"script": script, "args": []}))
    }

    /// The text that the first element with this selector shows.
    pub(super) fn text(&self, selector: &str) -> String {
        let expression = format!("document.querySelector('{selector}').innerText");
        let text = self.eval(&expression).unwrap();
        text.as_str().unwrap().to_owned()
    }

    pub(super) fn press(&self, keys: &str) {
        let mut strokes = Vec::new();
        for key in keys.chars() {
            strokes.push(json!({"type": "keyDown", "value": key}));
            strokes.push(json!({"type": "keyUp", "value": key}));
        }
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes});
        let actions = json!({"actions": [keyboard]});
        self.call("/actions", actions).unwrap();
    }

    /// Presses keys that lead to a new page, which must be at `address`.
    #[track_caller]
    pub(super) fn press_to_reach(&self, keys: &str, address: &str) {
        self.eval("window.isOld = true").unwrap();
        self.press(keys);
        self.wait_until("!window.isOld && document.readyState == 'complete'");

        let reached = self.eval("location.pathname + location.search").unwrap();
        assert_eq!(reached, address);
    }

    /// Waits until a JavaScript expression is true.
    #[track_caller]
    pub(super) fn wait_until(&self, condition: &str) {
        wait_until(condition, || self.eval(condition) == Ok(json!(true)));
    }

    /// Asserts that no script failed, and that the content security policy blocked nothing.
    #[track_caller]
    pub(super) fn assert_no_errors(&self) {
        let log = self.call("/se/log", json!({"type": "browser"})).unwrap();
        assert_eq!(log, json!([]));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.driver), Signal::KILL);
        let _ = self.driver.wait();
    }
}

/// Reads the driver's output up to the sentence that names its port.
fn read_port(driver: &mut Child) -> Option<String> {
    for line in BufReader::new(driver.stdout.as_mut().unwrap()).lines() {
        if let Some((_, port)) = line.unwrap().split_once("successfully on port ") {
            return Some(port.replace('.', ""));
        }
    }
    None
}
