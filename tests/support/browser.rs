//! A headless Chromium or Firefox, driven through the WebDriver protocol.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};

use super::http::send;
use super::{Scratch, wait_until};

// WebDriver's characters for some keys.
pub(crate) const BACKSPACE: &str = "\u{e003}";
pub(crate) const ENTER: &str = "\u{e007}";
pub(crate) const ESCAPE: &str = "\u{e00c}";
pub(crate) const DOWN: &str = "\u{e015}";

const CHROMIUM_FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --disable-dev-shm-usage --window-size=1400,900";

/// The driver and its browser are killed when this is dropped.
pub(crate) struct Browser {
    driver: Child,
    driver_address: String,
    /// The start of every command's path.
    session_path: String,
}

impl Browser {
    pub(crate) fn chromium(scratch: &Scratch) -> Self {
        let mut flags: Vec<&str> = CHROMIUM_FLAGS.split(' ').collect();
        if geteuid().is_root() {
            flags.push("--no-sandbox");
        }
        let wanted = json!({
            "goog:chromeOptions": {"args": flags},
            "goog:loggingPrefs": {"browser": "SEVERE"},
        });
        let driver = scratch.program("chromedriver");
        Self::start(driver, "successfully on port ", wanted)
    }

    pub(crate) fn firefox(scratch: &Scratch) -> Self {
        let folder = std::env::var("BUGSMITH_FIREFOX")
            .expect("set BUGSMITH_FIREFOX; see docs/development.md");
        let programs = Path::new(&folder).canonicalize().unwrap().join("bin");
        let wanted = json!({"moz:firefoxOptions": {
            "binary": programs.join("FirefoxApp/firefox"),
            "args": ["-headless"],
            // Without names, it can reach only the addresses that the test gives it.
            "prefs": {"network.dns.disabled": true},
        }});
        let mut driver = scratch.program(programs.join("geckodriver"));
        driver
            .arg("--websocket-port=0")
            .env("HOME", scratch.path("tmp"));
        Self::start(driver, "Listening on 127.0.0.1:", wanted)
    }

    /// The driver prints its port after `port_sentence`.
    fn start(mut driver: Command, port_sentence: &str, wanted: Value) -> Self {
        driver
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .process_group(0);
        let mut browser = Self {
            driver: driver.spawn().expect("install the browser and its driver"),
            driver_address: String::new(),
            session_path: "/session".to_owned(),
        };
        let port = read_port(&mut browser.driver, port_sentence).expect("the driver did not start");
        browser.driver_address = format!("127.0.0.1:{port}");

        let capabilities = json!({"capabilities": {"alwaysMatch": wanted}});
        let session = browser.call("", capabilities).unwrap();
        browser.session_path = format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    /// Loads a page as if its address had been typed.
    pub(crate) fn load(&self, url: &str) {
        self.call("/url", json!({"url": url})).unwrap();
        self.settle();
    }

    pub(crate) fn back(&self) {
        self.call("/back", json!({})).unwrap();
    }

    /// Makes Chromium's page so many pixels wide and high.
    pub(crate) fn resize(&self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.emulate("setDeviceMetricsOverride", size);
    }

    /// Makes Chromium tell pages that the reader prefers a dark theme.
    pub(crate) fn prefer_dark(&self) {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]});
        self.emulate("setEmulatedMedia", features);
    }

    fn emulate(&self, command: &str, parameters: Value) {
        let body = json!({"cmd": format!("Emulation.{command}"), "params": parameters});
        self.call("/goog/cdp/execute", body).unwrap();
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
    pub(crate) fn eval(&self, expression: &str) -> Result<Value, String> {
        let script = format!("return {expression}");
        self.call("/execute/sync", json!({"script": script, "args": []}))
    }

    /// Asserts that a JavaScript expression is true.
    #[track_caller]
    pub(crate) fn assert(&self, condition: &str) {
        assert_eq!(self.eval(condition), Ok(json!(true)), "{condition}");
    }

    /// The text that each element with this selector shows.
    pub(crate) fn texts(&self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        let texts = self.eval(&format!("{all}.map((element) => element.innerText)"));
        serde_json::from_value(texts.unwrap()).unwrap()
    }

    /// The text of the first of those.
    #[track_caller]
    pub(crate) fn text(&self, selector: &str) -> String {
        self.texts(selector).into_iter().next().expect(selector)
    }

    /// The path and the query of the page.
    pub(crate) fn address(&self) -> String {
        let address = self.eval("location.pathname + location.search").unwrap();
        address.as_str().unwrap().to_owned()
    }

    /// Presses keys at once, and waits for nothing that they set off.
    pub(crate) fn press(&self, keys: &str) {
        self.press_with_pauses(keys, 0);
    }

    pub(crate) fn press_with_pauses(&self, keys: &str, milliseconds: u32) {
        let mut strokes = Vec::new();
        for key in keys.chars() {
            strokes.push(json!({"type": "keyDown", "value": key}));
            strokes.push(json!({"type": "keyUp", "value": key}));
            strokes.push(json!({"type": "pause", "duration": milliseconds}));
        }
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes});
        let actions = json!({"actions": [keyboard]});
        self.call("/actions", actions).unwrap();
    }

    /// Presses keys that must leave the review page at `address`.
    #[track_caller]
    pub(crate) fn press_to_reach(&self, keys: &str, address: &str) {
        self.press(keys);
        self.settle();
        assert_eq!(self.address(), address, "{}", self.text("#toast"));
    }

    /// Clicks the first element with this selector, and waits for what that sets off.
    #[track_caller]
    pub(crate) fn click(&self, selector: &str) {
        let query = json!({"using": "css selector", "value": selector});
        let found = self.call("/element", query).unwrap();
        let id = found.as_object().unwrap().values().next().unwrap();
        let path = format!("/element/{}/click", id.as_str().unwrap());
        self.call(&path, json!({})).unwrap();
        self.settle();
    }

    /// Clicks near the right edge of an element so many times, with a pause after each click.
    pub(crate) fn click_repeatedly(&self, selector: &str, clicks: usize, milliseconds: u32) {
        let place = self.eval(&format!(
            "(({{right, top, height}}) => [right - 16, top + height / 2].map(Math.round))
                (document.querySelector({}).getBoundingClientRect())",
            json!(selector)
        ));
        let place = place.unwrap();
        let mut steps = vec![json!({"type": "pointerMove", "x": place[0], "y": place[1]})];
        for _ in 0..clicks {
            steps.push(json!({"type": "pointerDown", "button": 0}));
            steps.push(json!({"type": "pointerUp", "button": 0}));
            steps.push(json!({"type": "pause", "duration": milliseconds}));
        }
        let mouse = json!({"type": "pointer", "id": "mouse", "actions": steps});
        self.call("/actions", json!({"actions": [mouse]})).unwrap();
        self.settle();
    }

    /// Waits until the review page has no request under way.
    #[track_caller]
    pub(crate) fn settle(&self) {
        self.wait_until("!document.documentElement.hasAttribute('data-waiting')");
    }

    /// Waits until a JavaScript expression is true.
    #[track_caller]
    pub(crate) fn wait_until(&self, condition: &str) {
        wait_until(condition, || self.eval(condition) == Ok(json!(true)));
    }

    /// Asserts that no script failed in Chromium, and that the security policy blocked nothing.
    #[track_caller]
    pub(crate) fn assert_no_errors(&self) {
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
fn read_port(driver: &mut Child, sentence: &str) -> Option<String> {
    for line in BufReader::new(driver.stdout.as_mut().unwrap()).lines() {
        if let Some((_, port)) = line.unwrap().split_once(sentence) {
            return Some(port.replace('.', ""));
        }
    }
    None
}
