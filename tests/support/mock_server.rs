//! A model server on loopback, whose answers a test decides.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub(crate) struct Asked {
    pub(crate) path: String,
    pub(crate) authorization: Option<String>,
    pub(crate) body: Value,
}

pub(crate) enum Reply {
    Json(Value),
    /// A status, and the message of its error.
    Error(u16, String),
    /// 429, with this `Retry-After`.
    Busy(&'static str),
    /// The connection closes half-way through the body.
    CutOff,
}

impl Asked {
    /// The text to continue, or the last message.
    pub(crate) fn prompt(&self) -> &str {
        let last = self.body["messages"]
            .as_array()
            .and_then(|messages| messages.last());
        last.map_or(&self.body["prompt"], |message| &message["content"])
            .as_str()
            .unwrap_or_default()
    }

    /// Whether it is one of the requests with which a client starts.
    pub(crate) fn is_probe(&self) -> bool {
        self.prompt().starts_with("Some random words")
    }

    /// As many choices as were asked for. `text` gets each one's seed, which is counted up as llama.cpp does.
    pub(crate) fn choices(&self, text: impl Fn(u64) -> String) -> Reply {
        let choice = |index: u64| {
            let text = text(self.body["seed"].as_u64().unwrap_or(0) + index);
            match self.path.ends_with("/chat/completions") {
                true => {
                    json!({"index": index, "message": {"content": text}, "finish_reason": "stop"})
                }
                false => json!({"index": index, "text": text, "finish_reason": "stop"}),
            }
        };
        Reply::Json(
            json!({"choices": (0..self.body["n"].as_u64().unwrap_or(1)).map(choice).collect::<Vec<_>>()}),
        )
    }

    pub(crate) fn say(&self, text: &str) -> Reply {
        self.choices(|_| text.to_owned())
    }

    /// What a server that applies every parameter answers to a probe.
    pub(crate) fn answer_probe(&self) -> Reply {
        let below =
            |name: &str, bound: f64| self.body[name].as_f64().is_some_and(|value| value < bound);
        let greedy = below("temperature", 0.01)
            || below("top_p", 0.01)
            || self.body["top_k"] == 1
            || self.body["min_p"] == 1.0;
        self.choices(|seed| {
            if greedy {
                "word".to_owned()
            } else {
                format!("word {seed}")
            }
        })
    }
}

pub(crate) struct Mock {
    address: SocketAddr,
    asked: Arc<Mutex<Vec<Asked>>>,
    stopped: Arc<AtomicBool>,
}

impl Mock {
    /// A server that passes the probes, has no other routes than OpenAI's, and leaves the rest to `answer`.
    pub(crate) fn new(answer: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        Self::raw(move |asked| match asked.path.as_str() {
            "/v1/completions" | "/v1/chat/completions" if asked.is_probe() => asked.answer_probe(),
            "/v1/completions" | "/v1/chat/completions" => answer(asked),
            _ => Reply::Error(404, "no such route".into()),
        })
    }

    /// A server that leaves every request to `answer`.
    pub(crate) fn raw(answer: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            address: listener.local_addr().unwrap(),
            asked: Arc::default(),
            stopped: Arc::default(),
        };
        let (answer, log, stopped) = (
            Arc::new(answer),
            Arc::clone(&mock.asked),
            Arc::clone(&mock.stopped),
        );
        thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !stopped.load(Ordering::SeqCst))
            {
                let (answer, log) = (Arc::clone(&answer), Arc::clone(&log));
                thread::spawn(move || {
                    let asked = read(&stream)?;
                    log.lock().unwrap().push(asked.clone());
                    (&stream).write_all(http(answer(&asked)).as_bytes()).ok()
                });
            }
        });
        mock
    }

    pub(crate) fn endpoint(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The requests so far, but for the probes.
    pub(crate) fn asked(&self) -> Vec<Asked> {
        self.asked
            .lock()
            .unwrap()
            .iter()
            .filter(|asked| !asked.is_probe())
            .cloned()
            .collect()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // This wakes the listener.
        _ = TcpStream::connect(self.address);
    }
}

fn read(stream: &TcpStream) -> Option<Asked> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let header = |name: &str| {
        let mut fields = head.iter().filter_map(|line| line.split_once(": "));
        fields
            .find(|(field, _)| field.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.to_owned())
    };
    let mut body = vec![0; header("content-length")?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    let path = head.first()?.split(' ').nth(1)?.to_owned();
    Some(Asked {
        path,
        authorization: header("authorization"),
        body: serde_json::from_slice(&body).ok()?,
    })
}

fn http(reply: Reply) -> String {
    let error = |message: &str| json!({"error": {"message": message}}).to_string();
    let (status, header, body, missing) = match reply {
        Reply::Json(body) => (200, String::new(), body.to_string(), 0),
        Reply::Error(status, message) => (status, String::new(), error(&message), 0),
        Reply::Busy(wait) => (
            429,
            format!("Retry-After: {wait}\r\n"),
            error("slow down"),
            0,
        ),
        Reply::CutOff => (
            200,
            String::new(),
            r#"{"choices": [{"text": "ha"#.to_owned(),
            20,
        ),
    };
    let length = body.len() + missing;
    format!(
        "HTTP/1.1 {status} Mock\r\n{header}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
    )
}
