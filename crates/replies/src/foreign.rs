//! Reads what a model wrote for another tool, as `complete` reads what it writes for us.

use std::sync::Arc;

use bugsmith_model::Finish;
use bugsmith_records::{ByMode, Language, Mode, Problem};
use bugsmith_syntax::{Source, Syntax};

use crate::instance::InstanceToComplete;
use crate::marks::find_fence;
use crate::{chat, markdown, repair};

/// How a text that is a whole function or program, and continues nothing, may start.
const WHOLE_STARTS: [&str; 4] = ["def ", "class ", "import ", "from "];

/// Whether `text` is a chat reply. Text that makes a valid `program` as it stands never is.
pub fn is_chat_reply(language: Language, text: &str, program: &str) -> bool {
    // A sample in another language may lack its last braces, so its grammar cannot tell.
    if language.table().is_some() {
        let has_thought = markdown::after_thinking(text).len() < text.len();
        return find_fence(language, program).is_some()
            || (has_thought && language.parse(program).has_error());
    }
    // Nearly every completion is let through here, without being parsed.
    let is_whole = WHOLE_STARTS.iter().any(|start| text.starts_with(start));
    if !is_whole && !markdown::has_marks_of_chat(text) {
        return false;
    }
    // The grammar takes backticks for the quotes of Python 2.
    find_fence(language, program).is_some() || Source::parse(program).has_error()
}

/// A prefix that a model was shown.
pub struct ShownPrefix<'a> {
    instance: InstanceToComplete,
    text: &'a str,
}

impl<'a> ShownPrefix<'a> {
    /// A row of the follow-up paper `is_lone`, since it has no other prefix.
    pub fn new(problem: &Arc<Problem>, text: &'a str, is_lone: bool) -> Self {
        let prefixes = ByMode {
            clean: text.to_owned(),
            buggy: String::new(),
        };
        let mut instance = InstanceToComplete::new(String::new(), Arc::clone(problem), prefixes);
        if is_lone {
            instance.take_prompt_from_prefix(Mode::Clean);
        }
        Self { instance, text }
    }

    pub fn program_of(&self, reply: &str, is_cut_off: bool) -> String {
        chat::program(
            &self.instance,
            self.text.trim_end(),
            reply,
            finish(is_cut_off),
        )
    }

    /// The same where the text is a whole buggy program.
    pub fn repaired_by(&self, reply: &str, is_cut_off: bool) -> String {
        repair::program(&self.instance, self.text, reply, finish(is_cut_off))
    }

    pub fn is_kept_in(&self, program: &str) -> bool {
        self.instance.keeps_prefix(self.text, program)
    }
}

fn finish(is_cut_off: bool) -> Finish {
    if is_cut_off {
        Finish::Length
    } else {
        Finish::Stop
    }
}
