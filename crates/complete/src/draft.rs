//! Has a model continue a prompt to a whole program. All methods share this step.

use bugsmith_model::{Api, Choice, Client, Error, Finish, Prompt, Request, Sampling};
use bugsmith_replies::stop::{self, StopAfter};
use bugsmith_replies::{InstanceToComplete, before_end_mark, chat, trim};
use bugsmith_syntax::Source;
use serde::Serialize;

use crate::ending::Ending;

/// A program that a model has written.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Draft {
    /// What the model wrote.
    pub(crate) completion: String,
    /// The program to judge.
    pub(crate) solution: String,
    #[serde(flatten)]
    pub(crate) ending: Ending,
    /// Whether a second request fetched a helper that the stop strings had cut off.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) continued: bool,
}

pub(crate) struct Drafter<'a> {
    pub(crate) client: &'a Client<'a>,
    pub(crate) instance: &'a InstanceToComplete,
    pub(crate) sampling: Sampling,
    pub(crate) max_tokens: u32,
}

impl Drafter<'_> {
    /// Makes `n` drafts, whose seeds count up from `first_seed`.
    pub(crate) fn drafts(
        &self,
        prompt: &str,
        first_seed: u32,
        n: usize,
    ) -> Result<Vec<Draft>, Error> {
        // White space belongs to the token after it. A model that is given it alone goes astray.
        let prompt = prompt.trim_end();
        match self.client.api() {
            Api::Chat => self.ask_to_continue(
                chat::completion_question(self.instance, prompt),
                prompt,
                first_seed,
                n,
            ),
            Api::Completions => self.continue_text(prompt, first_seed, n),
        }
    }

    /// Asks a chat model a `question` about `prefix`, and makes a program of each reply.
    pub(crate) fn ask_to_continue(
        &self,
        question: Prompt,
        prefix: &str,
        first_seed: u32,
        n: usize,
    ) -> Result<Vec<Draft>, Error> {
        self.ask_chat(question, first_seed, n, |answer| {
            chat::program(self.instance, prefix, &answer.text, answer.finish)
        })
    }

    pub(crate) fn ask_chat(
        &self,
        question: Prompt,
        first_seed: u32,
        n: usize,
        program_of: impl Fn(&Choice) -> String,
    ) -> Result<Vec<Draft>, Error> {
        let mut request = Request::new(question, self.sampling, self.max_tokens);
        request.seed = first_seed;

        let mut drafts = Vec::new();
        for answer in self.client.sample(&request, n)? {
            drafts.push(Draft {
                solution: program_of(&answer),
                ending: Ending::of(&answer),
                completion: answer.text,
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
                drafts.push(longer);
            } else {
                drafts.push(self.draft_of(prompt, &choice));
            }
        }
        Ok(drafts)
    }

    /// Lets the model write on, if `choice` uses a name that it had yet to define. It gives a draft
    /// of both requests if the second one defines such a name.
    fn with_helper(
        &self,
        prompt: &str,
        choice: &Choice,
        seed: u32,
    ) -> Result<Option<Draft>, Error> {
        let so_far = choice.text.trim_end();
        let program = format!("{prompt}{so_far}");
        let has_ended_itself =
            before_end_mark(self.instance.problem.language, &program, prompt.len()) != program;
        if has_ended_itself {
            return Ok(None);
        }
        let mut lacking = Source::parse(&program).missing_names();
        if !lacking.is_empty() {
            // What the statement itself lacks comes from an `import *`.
            for name in Source::parse(self.instance.prompt()).missing_names() {
                lacking.remove(name);
            }
        }
        if lacking.is_empty() {
            return Ok(None);
        }

        let request = self.text_request(&program, StopAfter::Program, seed);
        let more = match self.client.sample(&request, 1) {
            Ok(mut choices) => choices.remove(0),
            Err(error) if error.is_about_the_prompt() => return Ok(None),
            Err(error) => return Err(error),
        };
        let both = Choice::new(format!("{so_far}{}", more.text), more.finish);
        let mut draft = self.draft_of(prompt, &both);
        if lacking.is_subset(&Source::parse(&draft.solution).missing_names()) {
            return Ok(None);
        }
        draft.continued = true;
        Ok(Some(draft))
    }

    /// Joins a prompt and its continuation, without what the model added after the solution.
    pub(crate) fn draft_of(&self, prompt: &str, choice: &Choice) -> Draft {
        let written = format!("{prompt}{}", choice.text);
        let program = before_end_mark(self.instance.problem.language, &written, prompt.len());
        // If something is cut off, what comes before it had ended before any limit was reached.
        let finish_of = |kept: &str| {
            if !kept.starts_with(&written) {
                Finish::Stop
            } else {
                choice.finish
            }
        };
        let solution = trim(self.instance, program, prompt.len(), finish_of(program));
        Draft {
            completion: solution[prompt.len()..].to_owned(),
            ending: Ending::at(finish_of(&solution)),
            solution: solution.into_owned(),
            continued: false,
        }
    }

    pub(crate) fn text_request(&self, prompt: &str, stop_after: StopAfter, seed: u32) -> Request {
        let text = Prompt::Text(prompt.to_owned());
        let mut request = Request::new(text, self.sampling, self.max_tokens);
        request.stop = stop::strings(self.instance, prompt, stop_after);
        request.seed = seed;
        request
    }
}
