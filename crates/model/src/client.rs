//! Draws samples from a server.

use serde_json::{Map, Value, json};

use crate::transport::{Route, Transport};
use crate::{Api, Choice, Error, Request, Sampling, Server};

/// A server that has been probed. Threads can share it.
pub struct Client {
    transport: Transport,
    pub(crate) batch: usize,
    /// Parameters that are left out, since the server refuses them.
    pub(crate) refused: Vec<&'static str>,
    pub(crate) ignored: Vec<&'static str>,
    pub(crate) renames_max_tokens: bool,
}

impl Client {
    /// Finds out, with a few short requests, what the server makes of `sampling` and of `n` samples at once.
    pub fn connect(server: Server, sampling: Sampling, n: usize) -> Result<Self, Error> {
        let transport = Transport::new(server)?;
        let mut client = Self {
            transport,
            batch: 1,
            refused: Vec::new(),
            ignored: Vec::new(),
            renames_max_tokens: false,
        };
        client.probe(sampling, n)?;
        Ok(client)
    }

    pub fn model(&self) -> &str {
        &self.transport.server.model
    }

    pub fn api(&self) -> Api {
        self.transport.server.api
    }

    /// The most samples that one request asks for.
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// The parameters that the server was seen to refuse or to ignore.
    pub fn not_applied(&self) -> Vec<&'static str> {
        [&self.refused[..], &self.ignored[..]].concat()
    }

    /// Exactly `n` choices, in as many requests as it takes.
    pub fn sample(&self, request: &Request, n: usize) -> Result<Vec<Choice>, Error> {
        let (mut choices, mut next) = (Vec::new(), request.clone());
        while choices.len() < n {
            let wanted = self.batch.min(n - choices.len());
            next.seed = request.seed.wrapping_add(choices.len() as u32);
            choices.extend(self.ask(&next, wanted)?.into_iter().take(wanted));
        }
        Ok(choices)
    }

    /// One request, which may bring fewer than `n` choices but never none.
    pub(crate) fn ask(&self, request: &Request, n: usize) -> Result<Vec<Choice>, Error> {
        let more = if n > 1 {
            json!({ "n": n })
        } else {
            Value::Null
        };
        self.post(request, more, |reply| Choice::all(reply, request))
    }

    /// Sends `request` with the fields of `more`.
    pub(crate) fn post<T>(
        &self,
        request: &Request,
        more: Value,
        read: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<T, Error> {
        let mut body = Map::from_iter([("model".to_owned(), self.model().into())]);
        body.extend(
            request
                .fields()
                .into_iter()
                .filter(|(name, _)| !self.refused.contains(&name.as_str())),
        );
        if self.renames_max_tokens && request.api() == Api::Chat {
            body.remove("max_tokens");
            body.insert("max_completion_tokens".into(), request.max_tokens.into());
        }
        if let Value::Object(more) = more {
            body.extend(more);
        }
        self.transport
            .post(Route::Generate(request.api()), &body.into(), read)
    }

    /// The length in bytes of each token of `text`, if the server tells them as llama.cpp does.
    pub(crate) fn token_lengths(&self, text: &str) -> Result<Option<Vec<usize>>, Error> {
        let body = json!({"model": self.model(), "content": text, "with_pieces": true});
        let read = |reply: &Value| {
            // A piece that is not a whole character comes as a list of bytes.
            let length = |token: &Value| {
                token["piece"]
                    .as_str()
                    .map(str::len)
                    .or(token["piece"].as_array().map(Vec::len))
            };
            Ok(reply["tokens"]
                .as_array()
                .and_then(|tokens| tokens.iter().map(length).collect::<Option<Vec<_>>>()))
        };
        match self.transport.post(Route::Tokenize, &body, read) {
            Err(Error::Refused { .. }) => Ok(None),
            result => Ok(result?.filter(|lengths| lengths.iter().sum::<usize>() == text.len())),
        }
    }

    pub(crate) fn warn(&self, message: &str) {
        (self.transport.server.warn)(message);
    }
}
