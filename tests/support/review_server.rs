//! A running `bugsmith review`, and the requests that its page would send.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::http::{Response, send};
use super::processes::KilledOnDrop;
use super::scratch::Scratch;

/// The server is killed when this is dropped.
pub(crate) struct ReviewServer {
    _process: KilledOnDrop,
    /// Such as `127.0.0.1:40000`.
    pub(crate) host: String,
}

impl ReviewServer {
    /// Serves the data set `set` on a free port.
    pub(crate) fn start(scratch: &Scratch, reviewer: &str) -> Self {
        Self::start_on(scratch, "set", reviewer)
    }

    pub(crate) fn start_on(scratch: &Scratch, folder: &str, reviewer: &str) -> Self {
        let mut command =
            scratch.bugsmith(&format!("review {folder} --port 0 --reviewer {reviewer}"));
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = KilledOnDrop(command.spawn().unwrap());

        let mut first_line = String::new();
        let mut stdout = BufReader::new(process.0.stdout.take().unwrap());
        stdout.read_line(&mut first_line).unwrap();
        let address = first_line.strip_prefix("http://").expect("an address");

        Self {
            _process: process,
            host: address.trim_end_matches(['/', '\n']).to_owned(),
        }
    }

    pub(crate) fn get(&self, path: &str) -> Response {
        let headers = [("Host", self.host.as_str())];
        send(&self.host, &format!("GET {path}"), &headers, "")
    }

    /// The HTML of a page, which must be there.
    #[track_caller]
    pub(crate) fn page(&self, path: &str) -> String {
        let response = self.get(path);
        assert_eq!(response.status, 200, "{path}: {}", response.body);
        response.body
    }

    /// The HTML of one record's page.
    #[track_caller]
    pub(crate) fn record_page(&self, key: &str) -> String {
        self.page(&format!("/records/{key}"))
    }

    /// The keys on a page of the list.
    #[track_caller]
    pub(crate) fn keys(&self, query: &str) -> Vec<String> {
        let page = self.page(&format!("/records?{query}"));
        let mut keys = Vec::new();
        for row in page.split("<tr id=\"").skip(1) {
            let (key, _) = row.split_once('"').unwrap();
            keys.push(key.to_owned());
        }
        keys
    }

    /// Posts to a record. `record` is a key, with a query if it has one.
    pub(crate) fn post(&self, record: &str, body: &Value) -> Response {
        self.post_to(&format!("/records/{record}"), body)
    }

    pub(crate) fn post_to(&self, path: &str, body: &Value) -> Response {
        let origin = format!("http://{}", self.host);
        let headers = [
            ("Host", self.host.as_str()),
            ("Origin", origin.as_str()),
            ("Content-Type", "application/json"),
        ];
        let request = format!("POST {path}");
        send(&self.host, &request, &headers, &body.to_string())
    }

    /// Makes a decision, which must be accepted, and returns the server's answer.
    #[track_caller]
    pub(crate) fn decide(&self, record: &str, decision: &str) -> Value {
        self.post_accepted(record, json!(decision))
    }

    /// Withdraws this reviewer's decision, and returns the server's answer.
    #[track_caller]
    pub(crate) fn withdraw(&self, record: &str) -> Value {
        self.post_accepted(record, Value::Null)
    }

    #[track_caller]
    fn post_accepted(&self, record: &str, decision: Value) -> Value {
        let response = self.post(record, &json!({"decision": decision}));
        assert_eq!(response.status, 200, "{}", response.body);
        serde_json::from_str(&response.body).unwrap()
    }
}
