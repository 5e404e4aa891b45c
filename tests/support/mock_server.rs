//! A model server on loopback, whose replies a test decides.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

/// The server stops when this is dropped.
pub(crate) struct MockServer {
    address: SocketAddr,
    state: Arc<State>,
}

/// What the test and the server's threads share.
struct State {
    answer: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    requests: Mutex<Vec<Request>>,
    is_stopped: AtomicBool,
}

impl MockServer {
    /// A server that passes the probes, has only OpenAI's routes, and leaves the rest to `answer`.
    pub(crate) fn new(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::raw(move |request| match request.path.as_str() {
            "/v1/completions" | "/v1/chat/completions" => {
                if request.is_probe() {
                    request.reply_to_probe()
                } else {
                    answer(request)
                }
            }
            _ => Reply::Error(404, "no such route".into()),
        })
    }

    /// A server like [`Self::new`] whose model writes `text`, whatever the prompt.
    pub(crate) fn always_saying(text: &str) -> Self {
        let text = text.to_owned();
        Self::new(move |request| request.reply_with(&text))
    }

    /// A server that leaves every request to `answer`, the probes too.
    pub(crate) fn raw(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            state: Arc::new(State {
                answer: Box::new(answer),
                requests: Mutex::default(),
                is_stopped: AtomicBool::new(false),
            }),
        };
        let state = Arc::clone(&server.state);
        thread::spawn(move || accept_connections(&listener, &state));
        server
    }

    pub(crate) fn endpoint(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The requests so far, without the probes.
    pub(crate) fn requests(&self) -> Vec<Request> {
        let mut requests = self.state.requests.lock().unwrap().clone();
        requests.retain(|request| !request.is_probe());
        requests
    }
}

impl Drop for MockServer {
    fn drop(&mut self) {
        self.state.is_stopped.store(true, Ordering::SeqCst);
        // This wakes the listener.
        let _ = TcpStream::connect(self.address);
    }
}

fn accept_connections(listener: &TcpListener, state: &Arc<State>) {
    for stream in listener.incoming().flatten() {
        if state.is_stopped.load(Ordering::SeqCst) {
            return;
        }
        let state = Arc::clone(state);
        thread::spawn(move || serve_one_request(stream, &state));
    }
}

fn serve_one_request(mut stream: TcpStream, state: &State) {
    let Some(request) = Request::read(&stream) else {
        return;
    };
    state.requests.lock().unwrap().push(request.clone());
    let reply = (state.answer)(&request);
    // The test may have killed the client by now.
    let _ = stream.write_all(reply.into_http().as_bytes());
}

/// What a client sent.
#[derive(Debug, Clone)]
pub(crate) struct Request {
    path: String,
    pub(crate) authorization: Option<String>,
    pub(crate) body: Value,
}

impl Request {
    /// Returns `None` unless a whole request with a JSON body arrives.
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<String> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();

        let length = find_header(&head, "content-length")?.parse().ok()?;
        let mut body = vec![0; length];
        reader.read_exact(&mut body).ok()?;

        let request_line = head.first()?;
        Some(Self {
            path: request_line.split(' ').nth(1)?.to_owned(),
            authorization: find_header(&head, "authorization"),
            body: serde_json::from_slice(&body).ok()?,
        })
    }

    /// The text to continue, or the last message of a chat.
    pub(crate) fn prompt(&self) -> &str {
        let messages = self.body["messages"].as_array();
        let prompt = match messages.and_then(|messages| messages.last()) {
            Some(message) => &message["content"],
            None => &self.body["prompt"],
        };
        prompt.as_str().unwrap_or_default()
    }

    /// Whether this is one of the requests with which a client finds out what the server can do.
    pub(crate) fn is_probe(&self) -> bool {
        self.prompt().starts_with("Some random words")
    }

    /// Gives as many choices as were asked for, each of them `text`.
    pub(crate) fn reply_with(&self, text: &str) -> Reply {
        self.reply_by_seed(|_| text.to_owned())
    }

    /// Gives as many choices as were asked for. Their seeds are counted up, as llama.cpp does.
    pub(crate) fn reply_by_seed(&self, text_for_seed: impl Fn(u64) -> String) -> Reply {
        let first_seed = self.body["seed"].as_u64().unwrap_or(0);
        let count = self.body["n"].as_u64().unwrap_or(1);
        let choices: Vec<Value> = (0..count)
            .map(|index| self.choice(index, &text_for_seed(first_seed + index)))
            .collect();
        Reply::Json(json!({"choices": choices}))
    }

    fn choice(&self, index: u64, text: &str) -> Value {
        if self.path.ends_with("/chat/completions") {
            json!({"index": index, "message": {"content": text}, "finish_reason": "stop"})
        } else {
            json!({"index": index, "text": text, "finish_reason": "stop"})
        }
    }

    /// Replies as a server does that applies every parameter.
    pub(crate) fn reply_to_probe(&self) -> Reply {
        if self.is_greedy() {
            self.reply_with("word")
        } else {
            self.reply_by_seed(|seed| format!("word {seed}"))
        }
    }

    /// Whether the parameters leave the model only its likeliest token.
    fn is_greedy(&self) -> bool {
        is_near_zero(&self.body["temperature"])
            || is_near_zero(&self.body["top_p"])
            || self.body["top_k"] == 1
            || self.body["min_p"] == 1.0
    }
}

fn find_header(head: &[String], wanted: &str) -> Option<String> {
    for line in head {
        if let Some((name, value)) = line.split_once(": ")
            && name.eq_ignore_ascii_case(wanted)
        {
            return Some(value.to_owned());
        }
    }
    None
}

fn is_near_zero(parameter: &Value) -> bool {
    parameter.as_f64().is_some_and(|value| value < 0.01)
}

/// What the server sends back.
pub(crate) enum Reply {
    Json(Value),
    /// A status, and the message of its error.
    Error(u16, String),
    /// A status, and the code and the message of its error.
    CodedError(u16, &'static str, &'static str),
    /// The status 429, with this `Retry-After`.
    Busy(&'static str),
    /// The connection closes half-way through the body.
    CutOff,
}

impl Reply {
    /// The same reply with a further field, if it is no error.
    pub(crate) fn with(mut self, field: &str, value: Value) -> Self {
        if let Self::Json(body) = &mut self {
            body[field] = value;
        }
        self
    }

    fn into_http(self) -> String {
        match self {
            Self::Json(body) => http_response(200, "", &body.to_string()),
            Self::Error(status, message) => http_response(status, "", &error_body(&message)),
            Self::CodedError(status, code, message) => {
                let body = json!({"error": {"code": code, "message": message}});
                http_response(status, "", &body.to_string())
            }
            Self::Busy(wait) => {
                let header = format!("Retry-After: {wait}\r\n");
                http_response(429, &header, &error_body("slow down"))
            }
            Self::CutOff => {
                let sent = r#"{"choices": [{"text": "ha"#;
                let never_sent = r#"lf of the answer"}]}"#;
                let mut response = http_response(200, "", &format!("{sent}{never_sent}"));
                response.truncate(response.len() - never_sent.len());
                response
            }
        }
    }
}

fn http_response(status: u16, header: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status} Mock\r\n\
         {header}\
         Content-Length: {length}\r\n\
         Connection: close\r\n\
         \r\n\
         {body}"
    )
}

fn error_body(message: &str) -> String {
    json!({"error": {"message": message}}).to_string()
}
