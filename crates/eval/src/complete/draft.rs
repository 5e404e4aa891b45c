//! Has a model continue a prompt to a whole program: the step that all methods share.

use bugsmith_model::{Api, Choice, Client, Error, Finish, Prompt, Request, Sampling};

use super::task::Task;
use super::{chat, stop};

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
    pub(super) task: &'a Task,
    pub(super) sampling: Sampling,
    pub(super) max_tokens: u32,
}

impl Drafter<'_> {
    /// Draft `i` has `seed + i`.
    pub(super) fn drafts(&self, prompt: &str, seed: u32, n: usize) -> Result<Vec<Draft>, Error> {
        // White space belongs to the token after it. A model that is given it alone goes astray.
        let prompt = prompt.trim_end();
        if self.client.api() == Api::Chat {
            return self.replies(chat::completing(prompt), prompt, seed, n);
        }
        let early = stop::ends_with_function(self.task, prompt);
        let choices = self.client.sample(&self.request(prompt, early, seed), n)?;
        let finish = |(seed, mut choice): (u32, Choice)| {
            let program = format!("{prompt}{}", choice.text.trim_end());
            let mut continued =
                early && choice.finish == Finish::Stop && stop::lacks_helper(&program);
            if continued {
                match self
                    .client
                    .sample(&self.request(&program, false, seed), 1)
                    .map(|mut more| more.pop())
                {
                    Ok(Some(more)) => {
                        choice = Choice {
                            text: format!("{}{}", choice.text.trim_end(), more.text),
                            ..more
                        }
                    }
                    Ok(None) | Err(Error::Context(_)) => continued = false,
                    Err(error) => return Err(error),
                }
            }
            Ok(Draft {
                continued,
                ..self.continuation(prompt, &choice)
            })
        };
        (seed..).zip(choices).map(finish).collect()
    }

    /// Asks a chat model `question`, which is about `prefix`.
    pub(super) fn replies(
        &self,
        question: Prompt,
        prefix: &str,
        seed: u32,
        n: usize,
    ) -> Result<Vec<Draft>, Error> {
        let request = Request {
            seed,
            ..Request::new(question, self.sampling, self.max_tokens)
        };
        let read = |Choice { text, finish }| {
            let solution = chat::program(self.task, prefix, &text, finish == Finish::Stop);
            Draft {
                completion: text,
                solution,
                finish,
                continued: false,
            }
        };
        Ok(self
            .client
            .sample(&request, n)?
            .into_iter()
            .map(read)
            .collect())
    }

    pub(super) fn continuation(&self, prompt: &str, choice: &Choice) -> Draft {
        let program = format!("{prompt}{}", choice.text);
        let solution = stop::trim(
            self.task,
            &program,
            prompt.len(),
            choice.finish == Finish::Stop,
        )
        .to_owned();
        let finish = if solution.len() < program.len() {
            Finish::Stop
        } else {
            choice.finish
        };
        Draft {
            completion: solution[prompt.len()..].to_owned(),
            solution,
            finish,
            continued: false,
        }
    }

    pub(super) fn request(&self, prompt: &str, end_with_function: bool, seed: u32) -> Request {
        let stop = stop::strings(self.task, prompt, end_with_function);
        Request {
            stop,
            seed,
            ..Request::new(
                Prompt::Text(prompt.to_owned()),
                self.sampling,
                self.max_tokens,
            )
        }
    }
}
