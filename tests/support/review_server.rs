//! A running `bugsmith review`, and a plain HTTP client that sends exactly the headers it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::Place;

/// It is killed when dropped.
pub(crate) struct Server {
    child: Child,
    /// Such as `127.0.0.1:40000`.
    pub(crate) host: String,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: String,
}

impl Server {
    pub(crate) fn start(place: &Place, reviewer: &str) -> Self {
        let mut command = place.command(&format!("review set --port 0 --reviewer {reviewer}"));
        let child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (mut server, mut line) = (
            Self {
                child,
                host: String::new(),
            },
            String::new(),
        );
        BufReader::new(server.child.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        server.host = line
            .strip_prefix("http://")
            .expect("an address")
            .trim_end_matches(['/', '\n'])
            .to_owned();
        server
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        send(
            &self.host,
            &format!("GET {path}"),
            &[("Host", &self.host)],
            "",
        )
    }

    #[track_caller]
    pub(crate) fn page(&self, path: &str) -> String {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.body);
        reply.body
    }

    /// The keys on a page of the list.
    #[track_caller]
    pub(crate) fn keys(&self, query: &str) -> Vec<String> {
        let page = self.page(&format!("/records?{query}"));
        page.split("<tr id=\"")
            .skip(1)
            .map(|row| row.split('"').next().unwrap().to_owned())
            .collect()
    }

    /// `record` is a key, with a query if it has one.
    pub(crate) fn post(&self, record: &str, body: &Value) -> Reply {
        let origin = format!("http://{}", self.host);
        let headers = [
            ("Host", &*self.host),
            ("Origin", &origin),
            ("Content-Type", "application/json"),
        ];
        send(
            &self.host,
            &format!("POST /records/{record}"),
            &headers,
            &body.to_string(),
        )
    }

    #[track_caller]
    pub(crate) fn decide(&self, record: &str, decision: Option<&str>) -> Value {
        let reply = self.post(record, &json!({"decision": decision}));
        assert_eq!(reply.status, 200, "{}", reply.body);
        serde_json::from_str(&reply.body).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// `request` is a method and a path.
pub(crate) fn send(address: &str, request: &str, headers: &[(&str, &str)], body: &str) -> Reply {
    let headers: String = headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"))
        .collect();
    let mut stream = TcpStream::connect(address).unwrap();
    let message = format!(
        "{request} HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(message.as_bytes()).unwrap();
    let (mut reader, mut head, mut body) = (BufReader::new(stream), String::new(), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length = head
        .to_lowercase()
        .lines()
        .find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    reader
        .take(length.unwrap_or(0))
        .read_to_string(&mut body)
        .unwrap();
    Reply {
        status: head.split(' ').nth(1).unwrap().parse().unwrap(),
        head,
        body,
    }
}
