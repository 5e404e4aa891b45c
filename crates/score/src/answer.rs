//! Works out what a sample answers, and so which program it stands for.

use bugsmith_files::content_key;
use bugsmith_records::{ByMode, Mode, Tests};
use bugsmith_replies::top_level_name;
use bugsmith_syntax::Syntax;
use bugsmith_tally::Shortfalls;
use strum::VariantArray;

use crate::program::{ProgramSource, repaired};
use crate::repair::RepairRow;
use crate::sample_fields::Fields;
use crate::settings::Settings;
use crate::targets::{Target, Targets};
use crate::written::Written;

const MODE_WITHOUT_INSTANCE: &str =
    "has a mode, but no `instance_id` to say which prefix it follows";
const OTHER_PREFIX: &str = "was sampled from another prefix than this data set has under that id. \
    Score it against the data set that it was sampled from, which `bugsmith rebuild` can make \
    again";
const NO_TEXT: &str =
    "has neither a `completion` nor a `solution` that is text, nor a chat `reply`";

/// What a sample holds, before it is a program.
pub(crate) struct Answer<'f, 'a> {
    pub(crate) fields: &'f Fields,
    pub(crate) written: Option<&'f Written>,
    pub(crate) shortfalls: &'f mut Shortfalls,
    pub(crate) target: &'a Target,
}

/// A sample's program, and what it follows. A repair follows no prefix, and has no mode.
#[derive(Default)]
pub(crate) struct MadeProgram<'a> {
    pub(crate) program: String,
    pub(crate) mode: Option<Mode>,
    pub(crate) is_mode_guessed: bool,
    pub(crate) prefix: Option<&'a str>,
}

impl<'a> Answer<'_, 'a> {
    pub(crate) fn repair(&self, row: &RepairRow) -> Result<MadeProgram<'a>, String> {
        let fields = self.fields;
        let mode = fields.mode.as_deref().map(str::trim);
        if let Some(mode) = mode.filter(|it| !it.eq_ignore_ascii_case(Mode::Buggy.into_str())) {
            return Err(format!(
                "has the mode {mode:?}, but this data set is for repair"
            ));
        }
        check_hash(fields, &row.buggy)?;
        let solution = fields.solution.as_deref();
        if solution.is_none() && self.written.is_none() && self.shortfalls.unanswered == 0 {
            return Err(NO_TEXT.to_owned());
        }

        let written = self.written.map_or("", |written| &written.text);
        let is_cut_off = self.shortfalls.cut_off > 0;
        Ok(MadeProgram {
            program: repaired(self.target, &row.buggy, solution, written, is_cut_off),
            ..MadeProgram::default()
        })
    }

    pub(crate) fn completion(
        &mut self,
        targets: &Targets,
        settings: &Settings,
    ) -> Result<MadeProgram<'a>, String> {
        let (fields, target) = (self.fields, self.target);
        let whole_program = whole_program(fields, self.written, target);

        let mut mode = named_mode(fields, settings, target, targets)?;
        let is_mode_guessed = mode.is_none() && target.is_instance();
        if is_mode_guessed
            && let Some(prefixes) = &target.prefixes
            && let Some(program) = whole_program
        {
            mode = infer_mode(prefixes, program);
        }
        let prefix = checked_prefix(fields, target, mode)?;

        let source = ProgramSource {
            target,
            prefix,
            is_cut_off: self.shortfalls.cut_off > 0,
        };
        let is_answered = self.shortfalls.unanswered == 0;
        let program = match (whole_program, self.written) {
            // `complete` has made a program of the reply already.
            (Some(program), _) if fields.solution.is_some() && fields.prefix_kept().is_some() => {
                program.to_owned()
            }
            (Some(program), _) => source.whole(program),
            (None, Some(reply)) if reply.is_chat => source.chat(&reply.text)?,
            (None, Some(completion)) => source.continued(&completion.text)?,
            (None, None) if is_answered => return Err(NO_TEXT.to_owned()),
            (None, None) => source.continued("")?,
        };

        if is_answered {
            let is_kept = match fields.prefix_kept() {
                Some(is_kept) => is_kept,
                None => source.is_prefix_kept_in(&program),
            };
            self.shortfalls.prefix_not_kept = usize::from(!is_kept);
        }
        Ok(MadeProgram {
            program,
            mode,
            is_mode_guessed,
            prefix,
        })
    }
}

/// The sample's program, if it is written out and need not be joined to a prefix.
fn whole_program<'f>(
    fields: &'f Fields,
    written: Option<&'f Written>,
    target: &Target,
) -> Option<&'f str> {
    if let Some(solution) = &fields.solution {
        return Some(solution);
    }
    // In the paper's files, `completion` is the whole program.
    let completion = &written.filter(|written| !written.is_chat)?.text;
    // So it is in those of BigCode's harness.
    if (target.is_instance() || !target.problem.language.is_python())
        && is_whole_program(completion, target)
    {
        return Some(completion);
    }
    None
}

/// A whole program opens as the prompt does, where a true completion opens with the rest of a line
/// or with a line break.
fn is_whole_program(text: &str, target: &Target) -> bool {
    // The prefix of a row that has only one may be spaced otherwise than its prompt.
    if let Some(mode) = target.only_mode
        && let Some(prefixes) = &target.prefixes
        && opens_like(text, prefixes.get(mode), target)
    {
        return true;
    }
    opens_like(text, &target.problem.prompt, target)
}

fn opens_like(text: &str, start: &str, target: &Target) -> bool {
    let Some(first_line) = start.trim_start().lines().next() else {
        return false;
    };
    let opening = first_line.trim_end();
    match &target.problem.tests {
        Tests::Function(tests) if let Some(table) = target.problem.language.table() => {
            text.trim_start_matches(['\n', '\r']).starts_with(opening)
                && table.function(text, &tests.entry_point).is_some()
        }
        Tests::Function(tests) | Tests::Oracle(tests) => {
            let name = top_level_name(&tests.entry_point);
            let headers = [format!("def {name}"), format!("class {name}")];
            let is_header = |line: &str| headers.iter().any(|header| line.starts_with(header));
            text.trim_start_matches(['\n', '\r']).starts_with(opening)
                && text.lines().any(is_header)
        }
        Tests::Pytest(tests) => {
            let header = format!("def {}", tests.function_name());
            text.trim_start_matches(['\n', '\r']).starts_with(opening) && text.contains(&header)
        }
        Tests::Stdio => text.starts_with(opening),
    }
}

/// The mode that the sample names, or else the one in the settings, or else the only one there is.
fn named_mode(
    fields: &Fields,
    settings: &Settings,
    target: &Target,
    targets: &Targets,
) -> Result<Option<Mode>, String> {
    let Some(name) = fields.mode.as_ref().or(settings.mode.as_ref()) else {
        return Ok(target.only_mode);
    };
    let name = name.trim().to_ascii_lowercase();
    let mode = name.parse().ok();

    // A problem's prompt counts as a clean prefix only where the data set has no other prefixes.
    let has_such_prefix =
        target.is_instance() || (mode == Some(Mode::Clean) && !targets.has_instances());
    if !has_such_prefix {
        return Err(MODE_WITHOUT_INSTANCE.to_owned());
    }
    if mode.is_none() {
        return Err(format!("mode {name:?} is neither clean nor buggy"));
    }
    if target.only_mode.is_some() && target.only_mode != mode {
        return Err(format!("its instance has no {name} prefix"));
    }
    Ok(mode)
}

/// The paper's files name no mode, so it is told from the prefix with which the program starts. One
/// prefix may be the start of the other, and then the longer decides.
fn infer_mode(prefixes: &ByMode<String>, program: &str) -> Option<Mode> {
    Mode::VARIANTS
        .iter()
        .copied()
        .filter(|&mode| program.starts_with(prefixes.get(mode)))
        .max_by_key(|&mode| prefixes.get(mode).len())
}

/// The prefix that the sample follows, if that is known. It must be the one that the model saw.
fn checked_prefix<'t>(
    fields: &Fields,
    target: &'t Target,
    mode: Option<Mode>,
) -> Result<Option<&'t str>, String> {
    let Some(prefixes) = &target.prefixes else {
        return Ok(Some(&target.problem.prompt));
    };
    let Some(mode) = mode else {
        return Ok(None);
    };
    let prefix = prefixes.get(mode);
    check_hash(fields, prefix)?;
    Ok(Some(prefix))
}

fn check_hash(fields: &Fields, shown: &str) -> Result<(), String> {
    match &fields.prefix_hash {
        Some(hash) if *hash != content_key(&[shown]) => Err(OTHER_PREFIX.to_owned()),
        _ => Ok(()),
    }
}
