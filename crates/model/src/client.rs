//! Draws samples from a server, working around what probing has found out about it.
//! A client is made by [`Client::connect`], in `probe.rs`.

use serde_json::{Map, Value, json};

use crate::endpoint::Route;
use crate::request::Field;
use crate::transport::Transport;
use crate::{Api, Choice, Error, Request, Server};

/// A server that has been probed. [`Client::connect`] makes one, and threads can share it.
pub struct Client {
    transport: Transport,
    /// The most samples that one request asks for.
    pub(crate) batch: usize,
    /// The parameters that the server refuses. They are left out of every request.
    pub(crate) refused: Vec<&'static str>,
    /// The parameters that the server accepts without applying them.
    pub(crate) ignored: Vec<&'static str>,
    /// Whether the chat API wants `max_completion_tokens` in place of `max_tokens`.
    pub(crate) renames_max_tokens: bool,
}

impl Client {
    /// A client that knows nothing of its server yet.
    pub(crate) fn unprobed(server: Server) -> Result<Self, Error> {
        Ok(Self {
            transport: Transport::new(server)?,
            batch: 1,
            refused: Vec::new(),
            ignored: Vec::new(),
            renames_max_tokens: false,
        })
    }

    /// The name by which the server knows the model.
    pub fn model(&self) -> &str {
        &self.transport.server.model
    }

    /// The interface that the server was probed through.
    pub fn api(&self) -> Api {
        self.transport.server.api
    }

    /// The most samples that one request asks for.
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// The parameters that the server was seen to refuse or to ignore.
    pub fn not_applied(&self) -> Vec<&'static str> {
        self.refused.iter().chain(&self.ignored).copied().collect()
    }

    /// Draws exactly `n` choices, in as many requests as it takes.
    pub fn sample(&self, request: &Request, n: usize) -> Result<Vec<Choice>, Error> {
        let mut choices = Vec::new();
        let mut next_request = request.clone();
        while choices.len() < n {
            let wanted = self.batch.min(n - choices.len());
            next_request.seed = request.seed.wrapping_add(choices.len() as u32);
            let drawn = self.ask(&next_request, wanted)?;
            choices.extend(drawn.into_iter().take(wanted));
        }
        Ok(choices)
    }

    /// Makes one request, which may bring fewer than `n` choices but never none.
    pub(crate) fn ask(&self, request: &Request, n: usize) -> Result<Vec<Choice>, Error> {
        let mut extra_fields = Vec::new();
        if n > 1 {
            extra_fields.push(("n", json!(n)));
        }
        self.post(request, &extra_fields, |reply| {
            Choice::read_all(reply, request)
        })
    }

    /// Sends `request` with some extra fields. If `read` finds fault with the reply, it is sent
    /// again.
    pub(crate) fn post<T>(
        &self,
        request: &Request,
        extra_fields: &[Field],
        read: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<T, Error> {
        let body = self.body(request, extra_fields);
        let route = Route::Generate(request.api());
        self.transport.post(route, &body, read)
    }

    fn body(&self, request: &Request, extra_fields: &[Field]) -> Value {
        let mut body = Map::new();
        body.insert("model".to_owned(), self.model().into());
        for (name, value) in request.fields() {
            if !self.refused.contains(&name) {
                body.insert(name.to_owned(), value);
            }
        }
        if self.renames_max_tokens && request.api() == Api::Chat {
            body.remove("max_tokens");
            body.insert("max_completion_tokens".into(), request.max_tokens.into());
        }
        for (name, value) in extra_fields {
            body.insert(name.to_string(), value.clone());
        }
        body.into()
    }

    /// The length in bytes of each token of `text`, if the server tells them as llama.cpp does.
    pub(crate) fn token_lengths(&self, text: &str) -> Result<Option<Vec<usize>>, Error> {
        let body = json!({"model": self.model(), "content": text, "with_pieces": true});
        let result = self
            .transport
            .post(Route::Tokenize, &body, |reply| Ok(piece_lengths(reply)));
        match result {
            Ok(Some(lengths)) if lengths.iter().sum::<usize>() == text.len() => Ok(Some(lengths)),
            Ok(_) | Err(Error::Refused { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(crate) fn warn(&self, message: &str) {
        self.transport.warn(message);
    }
}

/// The length in bytes of each piece in a tokenizer's reply.
fn piece_lengths(reply: &Value) -> Option<Vec<usize>> {
    let mut lengths = Vec::new();
    for token in reply["tokens"].as_array()? {
        match &token["piece"] {
            Value::String(text) => lengths.push(text.len()),
            // A piece that is not a whole character comes as a list of bytes.
            Value::Array(bytes) => lengths.push(bytes.len()),
            _ => return None,
        }
    }
    Some(lengths)
}
