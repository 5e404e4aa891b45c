//! Makes a line of a file of samples into a program to judge.

use bugsmith_files::{Error, Record, content_key};
use bugsmith_tally::{Gap, Group, Shortfalls};

use crate::answer::Answer;
use crate::sample_fields::{Draw, Fields};
use crate::settings::Settings;
use crate::targets::{Target, Targets};
use crate::written::Written;

/// How many hexadecimal digits of a completion's hash are kept.
const COMPLETION_HASH_DIGITS: usize = 12;

const NO_SAMPLE_LISTS: &str = "looks like results of EvalPlus, but its `eval` does not map tasks \
    to lists of samples; score the file of samples that EvalPlus was given";

/// What is known about a sample, apart from its program.
pub(crate) struct Sample<'a> {
    pub(crate) target: &'a Target,
    pub(crate) group: Group,
    /// Whether nothing named the mode of its instance, so that it was told from the program's
    /// start.
    pub(crate) is_mode_guessed: bool,
    /// Identifies what the model wrote after the prefix.
    pub(crate) completion_hash: String,
    pub(crate) gap: Option<Gap>,
    pub(crate) draw: Option<Draw>,
    /// The settings with which it was drawn, in words.
    pub(crate) sampling: Option<String>,
    /// Whether it is of an instance, but has no hash to prove which prefix it follows.
    pub(crate) is_matched_by_id_alone: bool,
    pub(crate) shortfalls: Shortfalls,
}

impl<'a> Sample<'a> {
    /// Returns the sample and its program.
    pub(crate) fn parse(
        record: &Record,
        targets: &'a Targets,
        settings: &Settings,
    ) -> Result<(Self, String), Error> {
        Self::from_fields(Fields::parse(record)?, targets, settings)
            .map_err(|cause| record.error(cause))
    }

    /// The id of its instance, or else of its problem.
    pub(crate) fn id(&self) -> &str {
        let task_id = &self.target.problem.task_id;
        self.target.instance_id.as_ref().unwrap_or(task_id)
    }

    pub(crate) fn is_unanswered(&self) -> bool {
        self.shortfalls.unanswered > 0
    }

    fn from_fields(
        fields: Fields,
        targets: &'a Targets,
        settings: &Settings,
    ) -> Result<(Self, String), String> {
        if fields.is_result_file() {
            return Err(NO_SAMPLE_LISTS.to_owned());
        }
        let task_id = fields
            .task_id()
            .map(|id| targets.id_in(fields.language(), id));
        let target = targets.find(fields.instance_id().as_deref(), task_id.as_deref())?;
        let own = target.problem.language;
        if let Some(other) = fields.language().filter(|&other| other != own) {
            return Err(format!(
                "is in {}, but its problem is in {}",
                other.title(),
                own.title()
            ));
        }
        let written = fields.written();
        let mut shortfalls = fields.shortfalls(written.as_ref());
        let mut answer = Answer {
            fields: &fields,
            written: written.as_ref(),
            shortfalls: &mut shortfalls,
            target,
        };
        let made = match &target.repair {
            Some(row) => answer.repair(row)?,
            None => answer.completion(targets, settings)?,
        };

        let written = written_by_model(&made.program, made.prefix, written.as_ref());
        let sample = Self {
            target,
            is_mode_guessed: made.is_mode_guessed,
            completion_hash: content_key(&[written.trim_end()])[..COMPLETION_HASH_DIGITS].into(),
            gap: fields.gap(),
            draw: fields.draw(),
            sampling: fields.sampling(),
            is_matched_by_id_alone: target.is_instance() && fields.prefix_hash.is_none(),
            shortfalls,
            group: Group::new(
                fields.model.or_else(|| settings.model.clone()),
                fields.method.or_else(|| settings.method.clone()),
                made.mode,
            ),
        };
        Ok((sample, made.program))
    }
}

/// The part of the program that the model wrote, as nearly as it can be told.
fn written_by_model<'p>(
    program: &'p str,
    prefix: Option<&str>,
    written: Option<&'p Written>,
) -> &'p str {
    if let Some(prefix) = prefix
        && let Some(rest) = program.strip_prefix(prefix)
    {
        return rest;
    }
    written.map_or(program, |written| &written.text)
}
