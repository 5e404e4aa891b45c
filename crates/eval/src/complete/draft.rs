//! Has a model continue a prompt to a whole program. All methods share this step.

use bugsmith_model::{Api, Choice, Client, Error, Finish, Prompt, Request, Sampling};

use super::chat;
use super::instance::InstanceToComplete;
use super::stop::{self, StopAfter};
use super::trim::trim;

/// A program as the model wrote it, before any repair.
#[derive(Clone)]
pub(super) struct Draft {
    pub(super) completion: String,
    pub(super) solution: String,
    pub(super) finish: Finish,
    /// Whether a second request fetched a helper that the stop strings had cut off.
    pub(super) continued: bool,
}

pub(super) struct Drafter<'a> {
    pub(super) client: &'a Client,
    pub(super) instance: &'a InstanceToComplete,
    pub(super) sampling: Sampling,
    pub(super) max_tokens: u32,
}

impl Drafter<'_> {
    /// Makes `n` drafts, whose seeds count up from `first_seed`.
    pub(super) fn drafts(
        &self,
        prompt: &str,
        first_seed: u32,
        n: usize,
    ) -> Result<Vec<Draft>, Error> {
        // White space belongs to the token after it. A model that is given it alone goes astray.
        let prompt = prompt.trim_end();
        match self.client.api() {
            Api::Chat => self.ask_chat(
                chat::completion_question(self.instance, prompt),
                prompt,
                first_seed,
                n,
            ),
            Api::Completions => self.continue_text(prompt, first_seed, n),
        }
    }

    /// Asks a chat model a `question` about `prefix`, and makes a program of each reply.
    pub(super) fn ask_chat(
        &self,
        question: Prompt,
        prefix: &str,
        first_seed: u32,
        n: usize,
    ) -> Result<Vec<Draft>, Error> {
        let mut request = Request::new(question, self.sampling, self.max_tokens);
        request.seed = first_seed;

        let mut drafts = Vec::new();
        for Choice { text, finish } in self.client.sample(&request, n)? {
            drafts.push(Draft {
                solution: chat::program(self.instance, prefix, &text, finish),
                completion: text,
                finish,
                continued: false,
            });
        }
        Ok(drafts)
    }

    fn continue_text(&self, prompt: &str, first_seed: u32, n: usize) -> Result<Vec<Draft>, Error> {
        let stop_after = StopAfter::for_prompt(self.instance, prompt);
        let request = self.text_request(prompt, stop_after, first_seed);
        let choices = self.client.sample(&request, n)?;

        let mut drafts = Vec::new();
        for (seed, choice) in (first_seed..).zip(choices) {
            let may_be_cut_short =
                stop_after == StopAfter::Function && choice.finish == Finish::Stop;
            if may_be_cut_short && let Some(longer) = self.with_helper(prompt, &choice, seed)? {
                let mut draft = self.draft_of(prompt, &longer);
                draft.continued = true;
                drafts.push(draft);
            } else {
                drafts.push(self.draft_of(prompt, &choice));
            }
        }
        Ok(drafts)
    }

    /// Lets the model write on, if `choice` calls a helper that it had yet to write and the context
    /// has room. Returns all that it wrote in both requests.
    fn with_helper(
        &self,
        prompt: &str,
        choice: &Choice,
        seed: u32,
    ) -> Result<Option<Choice>, Error> {
        let so_far = choice.text.trim_end();
        let program = format!("{prompt}{so_far}");
        if !stop::lacks_helper(&program) {
            return Ok(None);
        }

        let request = self.text_request(&program, StopAfter::Program, seed);
        let mut choices = match self.client.sample(&request, 1) {
            Ok(choices) => choices,
            Err(Error::Context(_)) => return Ok(None),
            Err(error) => return Err(error),
        };
        Ok(choices.pop().map(|more| Choice {
            text: format!("{so_far}{}", more.text),
            finish: more.finish,
        }))
    }

    /// Joins a prompt and its continuation, without what the model added after the solution.
    pub(super) fn draft_of(&self, prompt: &str, choice: &Choice) -> Draft {
        let program = format!("{prompt}{}", choice.text);
        let solution = trim(self.instance, &program, prompt.len(), choice.finish);
        // If something was trimmed, the solution had ended before any limit was reached.
        let finish = if solution.len() < program.len() {
            Finish::Stop
        } else {
            choice.finish
        };
        Draft {
            completion: solution[prompt.len()..].to_owned(),
            solution: solution.to_owned(),
            finish,
            continued: false,
        }
    }

    pub(super) fn text_request(&self, prompt: &str, stop_after: StopAfter, seed: u32) -> Request {
        let text = Prompt::Text(prompt.to_owned());
        let mut request = Request::new(text, self.sampling, self.max_tokens);
        request.stop = stop::strings(self.instance, prompt, stop_after);
        request.seed = seed;
        request
    }
}
