//! Makes a program of what a sample holds: a completion, a whole program or a chat reply.

use bugsmith_records::Language;
use bugsmith_replies::markdown::has_marks_of_chat;
use bugsmith_replies::{ShownPrefix, find_fence, find_special_token, is_chat_reply, repair};
use bugsmith_syntax::Syntax;
use bugsmith_syntax::braces::ItemKind;

use crate::targets::Target;

const NO_MODE: &str = "has no `mode` to say which prefix its completion follows; pass --mode";

/// What a sample's text is an answer to.
pub(crate) struct ProgramSource<'a> {
    pub(crate) target: &'a Target,
    /// It is not known for a sample of an instance that has no mode.
    pub(crate) prefix: Option<&'a str>,
    pub(crate) is_cut_off: bool,
}

impl ProgramSource<'_> {
    /// The program of a `text` that is meant to be all of one.
    pub(crate) fn whole(&self, text: &str) -> String {
        let language = self.target.problem.language;
        let program = before_special_token(language, text, 0);
        // Code that is merely wrong stays as it is, and fails.
        if has_marks_of_chat(program) && is_chat_reply(language, program, program) {
            let prefix = self.prefix.unwrap_or(&self.target.problem.prompt);
            return self.shown(prefix).program_of(text, self.is_cut_off);
        }
        program.to_owned()
    }

    /// The program of a `text` that is meant to follow the prefix.
    pub(crate) fn continued(&self, text: &str) -> Result<String, String> {
        let prefix = self.prefix.ok_or(NO_MODE)?;
        let language = self.target.problem.language;
        // No body goes on with its own function's definition.
        if let Some((table, name)) = language
            .table()
            .zip(self.target.problem.tests.function_name())
            && table
                .items_and_members(text)
                .iter()
                .take_while(|it| it.kind != ItemKind::Other)
                .any(|it| it.name == name)
        {
            return self.chat(text);
        }
        let joined = format!("{prefix}{text}");
        let program = before_special_token(language, &joined, prefix.len());
        if !is_chat_reply(language, text, program) {
            return Ok(program.to_owned());
        }

        // A prefix may end inside a line, which only a true continuation can finish.
        if let Some(fence) = find_fence(language, program).filter(|&fence| fence > prefix.len())
            && finishes_last_line(language, prefix, &program[prefix.len()..fence])
        {
            return Ok(program[..fence].to_owned());
        }
        self.chat(text)
    }

    pub(crate) fn chat(&self, reply: &str) -> Result<String, String> {
        let prefix = self.prefix.ok_or(NO_MODE)?;
        Ok(self.shown(prefix).program_of(reply, self.is_cut_off))
    }

    /// A plain problem has no code in its prefix that could be lost.
    pub(crate) fn is_prefix_kept_in(&self, program: &str) -> bool {
        match self.prefix {
            Some(prefix) if self.target.is_instance() && !program.starts_with(prefix) => {
                self.shown(prefix).is_kept_in(program)
            }
            _ => true,
        }
    }

    fn shown<'p>(&self, prefix: &'p str) -> ShownPrefix<'p> {
        ShownPrefix::new(
            &self.target.problem,
            prefix,
            self.target.only_mode.is_some(),
        )
    }
}

/// The program that a sample makes of a `buggy` one, with its `solution` or else with what the
/// model has `written`.
pub(crate) fn repaired(
    target: &Target,
    buggy: &str,
    solution: Option<&str>,
    written: &str,
    is_cut_off: bool,
) -> String {
    let shown = ShownPrefix::new(&target.problem, buggy, false);
    let Some(solution) = solution else {
        return shown.repaired_by(written, is_cut_off);
    };
    let language = target.problem.language;
    let program = before_special_token(language, solution, 0);
    // Code that is merely wrong stays as it is, and fails.
    let may_be_other = has_marks_of_chat(program) || repair::is_diff(program);
    if may_be_other
        && (find_fence(language, program).is_some() || language.parse(program).has_error())
    {
        return shown.repaired_by(solution, is_cut_off);
    }
    program.to_owned()
}

/// Some servers pass on the token with which a model ends its text.
fn before_special_token(language: Language, program: &str, given: usize) -> &str {
    &program[..find_special_token(language, program, given).unwrap_or(program.len())]
}

/// Whether `code` goes on in the `prefix`'s last line, and makes a program of it.
fn finishes_last_line(language: Language, prefix: &str, code: &str) -> bool {
    let first_line = code.lines().next().unwrap_or_default();
    !prefix.ends_with('\n')
        && !first_line.trim().is_empty()
        && !language.parse(&format!("{prefix}{code}")).has_error()
}
