//! Draws samples from a server, working around what probing has found out about it.
//! A client is made by [`Client::connect`], in the module `probe`.

use std::sync::Once;

use bugsmith_messages::Progress;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use crate::endpoint::Route;
use crate::reply::read_answers;
use crate::request::Field;
use crate::shortening::{LongPrompts, counted_tokens};
use crate::transport::Transport;
use crate::{Api, Choice, Error, Message, Prompt, Request, Sampling, Server};

/// How OpenAI refuses a request whose tokens all went into reasoning.
const OUT_OF_TOKENS: &str = "max_tokens or model output limit was reached";

/// A server that has been probed. [`Client::connect`] makes one, and threads can share it.
pub struct Client<'a> {
    transport: Transport<'a>,
    /// The most samples that one request asks for.
    pub(crate) batch: usize,
    /// The parameters that the server refuses. They are left out of every request.
    pub(crate) refused: Vec<&'static str>,
    /// The parameters that the server accepts without applying them.
    pub(crate) ignored: Vec<&'static str>,
    /// Whether the chat API wants `max_completion_tokens` in place of `max_tokens`.
    pub(crate) renames_max_tokens: bool,
    /// The `max_tokens` of a probe.
    pub(crate) probe_tokens: u32,
    long_prompts: Mutex<LongPrompts>,
    hint_about_reasoning: Once,
}

impl<'a> Client<'a> {
    /// A client that knows nothing of its server yet.
    pub(crate) fn unprobed(server: Server, progress: &'a dyn Progress) -> Result<Self, Error> {
        Ok(Self {
            transport: Transport::new(server, progress)?,
            batch: 1,
            refused: Vec::new(),
            ignored: Vec::new(),
            renames_max_tokens: false,
            probe_tokens: 4,
            long_prompts: Mutex::default(),
            hint_about_reasoning: Once::new(),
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
        let mut answers = Vec::new();
        let mut next_request = request.clone();
        while answers.len() < n {
            let wanted = self.batch.min(n - answers.len());
            next_request.seed = request.seed.wrapping_add(answers.len() as u32);
            let drawn = self.ask(&next_request, wanted)?;
            answers.extend(drawn.into_iter().take(wanted));
        }

        if answers.iter().any(|answer| answer.is_only_reasoning) {
            self.hint_about_reasoning.call_once(|| {
                self.warn(&format!(
                    "a reply has reasoning and no answer: reasoning counts against the limit of \
                     {} tokens, so raise --max-tokens",
                    request.max_tokens
                ));
            });
        }
        Ok(answers)
    }

    /// Makes one request, which may bring fewer than `n` answers but never none.
    pub(crate) fn ask(&self, request: &Request, n: usize) -> Result<Vec<Choice>, Error> {
        let mut extra_fields = Vec::new();
        if n > 1 {
            extra_fields.push(("n", json!(n)));
        }
        match self.post(request, &extra_fields, |reply| read_answers(reply, request)) {
            Err(Error::Refused { message, .. }) if message.contains(OUT_OF_TOKENS) => {
                if n == 1 {
                    return Ok(vec![Choice::out_of_tokens()]);
                }
                // The server does not say which of the choices ran out.
                self.ask_one_by_one(request, n)
            }
            result => result,
        }
    }

    fn ask_one_by_one(&self, request: &Request, n: usize) -> Result<Vec<Choice>, Error> {
        let mut answers = Vec::new();
        let mut single = request.clone();
        for _ in 0..n {
            answers.extend(self.ask(&single, 1)?.into_iter().take(1));
            single.seed = single.seed.wrapping_add(1);
        }
        Ok(answers)
    }

    /// The reply to `request`, for a caller that needs more of it than its answers.
    pub(crate) fn whole_reply(
        &self,
        request: &Request,
        extra_fields: &[Field],
    ) -> Result<Value, Error> {
        self.post(request, extra_fields, |reply| {
            read_answers(reply, request)?;
            Ok(reply.clone())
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
        let (result, counted) = self.post_unchecked(request, extra_fields, |reply| {
            Ok((read(reply)?, counted_tokens(reply)))
        })?;
        let count = |text| self.count_tokens(text, request.sampling);
        LongPrompts::check(&self.long_prompts, &request.prompt, counted, &count)?;
        Ok(result)
    }

    fn count_tokens(&self, text: String, sampling: Sampling) -> Result<u64, Error> {
        let prompt = match self.api() {
            Api::Completions => Prompt::Text(text),
            Api::Chat => Prompt::Chat(vec![Message::User(text)]),
        };
        let request = Request::new(prompt, sampling, self.probe_tokens);
        self.post_unchecked(&request, &[], |reply| Ok(counted_tokens(reply)))
    }

    /// Like [`post`](Self::post), whether or not the server has shortened the prompt.
    pub(crate) fn post_unchecked<T>(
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
