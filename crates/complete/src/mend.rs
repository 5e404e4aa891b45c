//! Has a model write a buggy program again without its bugs.
//!
//! The repair task does that with a row's program, and the method complete-rewrite with a draft.

use bugsmith_model::{Api, Error, Prompt, Request};
use bugsmith_replies::stop::StopAfter;
use bugsmith_replies::{InstanceToComplete, repair};

use bugsmith_syntax::Syntax;

use crate::draft::{Draft, Drafter};

/// The comment lines before a base model's two copies of a program.
pub(crate) struct Headings {
    before: &'static str,
    after: &'static str,
}

pub(crate) const MAY_HAVE_BUG: Headings = Headings {
    before: "A program that may have a bug:",
    after: "The same program, with any bug fixed:",
};
const HAS_BUGS: Headings = Headings {
    before: "A program that has bugs:",
    after: "The same program, with its bugs fixed:",
};
const START_OF_AFTER: &str = "The same program";

/// Code seldom has fewer bytes in a token.
const BYTES_PER_TOKEN: usize = 2;
/// Room for a repair that is longer than the program.
const SPARE_TOKENS: usize = 64;
/// Room for what a chat model says around its code.
pub(crate) const CHAT_PROSE_TOKENS: u32 = 512;

impl Drafter<'_> {
    /// Makes `n` repairs of a row's buggy `program`, whose seeds count up from `first_seed`.
    pub(crate) fn repairs(
        &self,
        program: &str,
        first_seed: u32,
        n: usize,
    ) -> Result<Vec<Draft>, Error> {
        let instance = self.instance;
        let hint = instance.hint.as_deref();
        if self.client.api() == Api::Chat {
            let question = repair::question(instance, program, hint);
            return self.ask_chat(question, first_seed, n, |answer| {
                repair::program(instance, program, &answer.text, answer.finish)
            });
        }

        let mark = instance.problem.language.comment_mark();
        let mut shown = program.to_owned();
        for (place, line) in hint.unwrap_or_default().lines().enumerate() {
            shown += if place == 0 { "\n\n" } else { "\n" };
            shown += &format!("{mark} {line}");
        }
        let statement = instance.split(program).statement;
        // A file's head is long, and only the function is to be written again.
        let repeated = statement.strip_prefix(instance.head()).unwrap_or(statement);
        let mut request = self.request_to_rewrite(program, &HAS_BUGS, &shown, repeated);
        request.seed = first_seed;
        if let Some(first_line) = hint.and_then(|hint| hint.lines().next()) {
            // A model that has copied the program goes on to copy the hint.
            request.stop.insert(0, format!("\n{mark} {first_line}"));
        }

        let choices = self.client.sample(&request, n)?;
        Ok(choices
            .iter()
            .map(|choice| self.draft_of(statement, choice))
            .collect())
    }

    /// Gives a base model what is `shown` of a `program`, and has it go on after the `repeated`
    /// start of that.
    pub(crate) fn request_to_rewrite(
        &self,
        program: &str,
        headings: &Headings,
        shown: &str,
        repeated: &str,
    ) -> Request {
        let instance = self.instance;
        let statement = instance.split(program).statement;
        // Whatever the program has after its function must be written again too.
        let stop_after = if instance.ends_with_function(program) {
            StopAfter::for_prompt(instance, statement)
        } else {
            StopAfter::Program
        };

        let Headings { before, after } = headings;
        let mark = instance.problem.language.comment_mark();
        let mut request = self.text_request(statement, stop_after, 0);
        let prompt = format!("{mark} {before}\n{shown}\n\n{mark} {after}\n{repeated}");
        request.prompt = Prompt::Text(prompt);
        request.stop.insert(0, format!("\n{mark} {START_OF_AFTER}"));
        request.stop.push(format!("\n{mark} {before}"));
        request
    }
}

/// How many tokens are enough for a repair of a row's buggy `program`.
pub(crate) fn tokens_for_repair(instance: &InstanceToComplete, program: &str, api: Api) -> u32 {
    match api {
        Api::Completions => tokens_to_write(instance.split(program).code),
        Api::Chat => {
            let to_write = program.strip_prefix(instance.head()).unwrap_or(program);
            tokens_to_write(to_write).saturating_add(CHAT_PROSE_TOKENS)
        }
    }
}

/// How many tokens are enough to write `text` out again.
pub(crate) fn tokens_to_write(text: &str) -> u32 {
    u32::try_from(text.len() / BYTES_PER_TOKEN + SPARE_TOKENS).unwrap_or(u32::MAX)
}
