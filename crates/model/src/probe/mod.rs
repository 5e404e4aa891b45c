//! Finds out what a server really does with a request: many accept a parameter and then ignore it.
//!
//! The probes ask which `parameters` it refuses, whether it wraps a prompt in a chat `template`,
//! whether its `sampling` is as asked for, and whether it can `infill`.

mod infill;
mod parameters;
mod sampling;
mod template;

use bugsmith_messages::Progress;

use crate::shortening::OPENING;
use crate::{Api, Client, Error, Message, Prompt, Request, Sampling, Server};

impl<'a> Client<'a> {
    /// Finds out, with a few short requests, what the server makes of `sampling` and of `n` samples
    /// at once.
    pub fn connect(
        server: Server,
        progress: &'a dyn Progress,
        sampling: Sampling,
        n: usize,
    ) -> Result<Self, Error> {
        let mut client = Self::open(
            server,
            progress,
            sampling,
            parameters::optional_in(sampling),
        )?;
        client.probe_sampling(sampling, n)?;
        Ok(client)
    }

    /// Connects to a server that will be asked for single answers, each as
    /// [`greedy`](Self::greedy) as it allows.
    pub fn connect_for_greedy_answers(
        server: Server,
        progress: &'a dyn Progress,
    ) -> Result<Self, Error> {
        let mut optional = parameters::optional_in(Sampling::GREEDY);
        optional.push("temperature");
        Self::open(server, progress, Sampling::GREEDY, optional)
    }

    /// Makes the probes that every client needs. The server may refuse the `optional` parameters.
    fn open(
        server: Server,
        progress: &'a dyn Progress,
        sampling: Sampling,
        optional: Vec<&'static str>,
    ) -> Result<Self, Error> {
        let mut client = Self::unprobed(server, progress)?;
        client.agree_on_parameters(sampling, optional)?;
        if client.api() == Api::Completions {
            client.check_that_prompts_are_plain(sampling)?;
        }
        Ok(client)
    }

    /// [`Sampling::GREEDY`] if the server takes that. A reasoning model may take only the
    /// temperature 1.
    pub fn greedy(&self) -> Result<Sampling, Error> {
        if self.refused.contains(&"temperature") || !self.takes(Sampling::GREEDY)? {
            return Ok(Sampling::at(1.0));
        }
        Ok(Sampling::GREEDY)
    }

    fn takes(&self, sampling: Sampling) -> Result<bool, Error> {
        match self.ask(&self.open_question(sampling), 1) {
            Ok(_) => Ok(true),
            Err(error) if error.objection().is_some() => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// A short request to which there are many likely answers.
    fn open_question(&self, sampling: Sampling) -> Request {
        let prompt = match self.api() {
            Api::Completions => Prompt::Text(format!("{OPENING}:")),
            Api::Chat => {
                let question = format!("{OPENING}: reply with ten and nothing else.");
                Prompt::Chat(vec![Message::User(question)])
            }
        };
        let mut request = Request::new(prompt, sampling, self.probe_tokens);
        request.stop = vec!["\n\n\n".into()];
        request
    }
}
