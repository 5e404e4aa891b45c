//! Streams samples through the sandbox.

use std::collections::HashSet;
use std::path::Path;

use bugsmith_records::{FileDigest, OutputFile, Progress, Record, Verdict};
use bugsmith_sandbox::{Runner, Sandbox, StageError as Error};
use indexmap::IndexMap;
use serde_json::value::{RawValue, to_raw_value};

use super::references::References;
use super::sample::Sample;
use super::sample_reader::SampleReader;
use super::scoreboard::Scoreboard;
use super::settings::Settings;
use super::tally::Tally;
use super::targets::Targets;
use super::trial::{Ruling, Trial};
use super::warnings::SampleWarnings;

/// What came of judging a file of samples.
#[derive(Debug)]
#[non_exhaustive]
pub struct Judged {
    /// They are in the order of `scores.jsonl`.
    pub tallies: Vec<Tally>,
    /// The index of each judged sample in the file.
    pub order: Vec<usize>,
    /// The hash of the file.
    pub samples: FileDigest,
}

/// Judges the samples in a file, and writes a row to `results` for each of them.
pub fn judge(
    samples: &Path,
    targets: &Targets,
    settings: &Settings,
    sandbox: &Sandbox,
    results: &mut OutputFile,
    progress: &dyn Progress,
) -> Result<Judged, Error> {
    let judge = Judge {
        targets,
        settings,
        trial: Trial {
            suites: &targets.suites,
            timeout: settings.timeout,
        },
    };
    progress.start("samples", judge.check_and_count(samples)?);

    let mut reader = SampleReader::open(samples, targets)?;
    let mut intake = Intake::default();
    let queue = reader
        .by_ref()
        .enumerate()
        .filter_map(|(index, record)| intake.admit(&judge, index, record).transpose());

    let mut scoreboard = Scoreboard::default();
    let mut references = References::default();
    sandbox.stream(
        queue,
        |runner, queued| judge.run_unless_repeated(runner, queued?),
        |finished| {
            let Some(ruling) = scoreboard.ruling_of(finished.program_key, finished.ruling) else {
                return Err(verdict_out_of_order());
            };
            references.note(finished.sample.target, &ruling);
            scoreboard.count(finished.sample, &ruling);
            progress.advance(1);
            write_result(results, &finished.record, &ruling)
        },
    )?;
    let failing_references = references.check(&judge.trial, sandbox, progress)?;

    if let Some(warning) = scoreboard.missing_modules_warning() {
        progress.warn(&warning);
    }
    if let Some(warning) = reader.warning() {
        progress.warn(&warning);
    }
    for warning in intake.warnings.messages(targets) {
        progress.warn(&warning);
    }
    Ok(Judged {
        tallies: scoreboard.into_tallies(&failing_references),
        order: intake.order,
        samples: reader.digest(),
    })
}

/// A sample must never be given a verdict that no run of its program earned.
fn verdict_out_of_order() -> Error {
    Error::Sandbox(bugsmith_sandbox::Error::Fault {
        action: "judge a sample",
        cause: "it came before the equal program that was run".to_owned(),
    })
}

/// A sample on its way to a worker.
struct Queued<'a> {
    record: Record,
    sample: Sample<'a>,
    program: String,
    program_key: String,
    /// Whether an earlier sample has the same program and tests.
    is_repeat: bool,
}

/// A sample on its way back. It has shed its program, since thousands may wait behind a slow one.
struct Finished<'a> {
    record: Record,
    sample: Sample<'a>,
    program_key: String,
    /// A repeated program is not run, and so has none.
    ruling: Option<Ruling>,
}

/// What is noted about the samples as they are read.
#[derive(Default)]
struct Intake {
    program_keys: HashSet<String>,
    order: Vec<usize>,
    warnings: SampleWarnings,
}

impl Intake {
    /// Makes the file's record at `index` ready for a worker, unless it is another shard's.
    fn admit<'a>(
        &mut self,
        judge: &Judge<'a>,
        index: usize,
        record: Result<Record, bugsmith_records::Error>,
    ) -> Result<Option<Queued<'a>>, Error> {
        let record = record?;
        let (sample, program) = Sample::parse(&record, judge.targets, judge.settings)?;
        if !judge.is_in_shard(&sample) {
            return Ok(None);
        }
        self.order.push(index);
        self.warnings.count(&sample, judge.settings);

        let program_key = sample.target.key_of(&program);
        let is_repeat = !self.program_keys.insert(program_key.clone());
        Ok(Some(Queued {
            record,
            sample,
            program,
            program_key,
            is_repeat,
        }))
    }
}

/// Gives samples their verdicts. All workers share it.
struct Judge<'a> {
    targets: &'a Targets,
    settings: &'a Settings,
    trial: Trial<'a>,
}

impl<'a> Judge<'a> {
    /// Reads the whole file first, so that a bad last line does not wait for hours of judging.
    /// Returns how many samples will be judged, or `None` for a pipe, which can be read only once.
    fn check_and_count(&self, samples: &Path) -> Result<Option<usize>, Error> {
        if !samples.is_file() {
            return Ok(None);
        }
        let mut count = 0;
        for record in SampleReader::open(samples, self.targets)? {
            let (sample, _) = Sample::parse(&record?, self.targets, self.settings)?;
            if self.is_in_shard(&sample) {
                count += 1;
            }
        }
        Ok(Some(count))
    }

    fn is_in_shard(&self, sample: &Sample<'_>) -> bool {
        let task_id = &sample.target.problem.task_id;
        self.settings.shard.is_none_or(|shard| shard.holds(task_id))
    }

    fn run_unless_repeated(
        &self,
        runner: &mut Runner,
        queued: Queued<'a>,
    ) -> Result<Finished<'a>, Error> {
        let mut ruling = None;
        if !queued.is_repeat {
            let span = tracing::debug_span!(
                "sample",
                line = queued.record.line(),
                id = ?queued.sample.id(),
            );
            let _entered = span.enter();
            let target = queued.sample.target;
            ruling = Some(self.trial.run_sample(runner, target, &queued.program)?);
        }
        Ok(Finished {
            record: queued.record,
            sample: queued.sample,
            program_key: queued.program_key,
            ruling,
        })
    }
}

/// A sample's fields as they were written, so that no number is rounded.
type RawFields = IndexMap<String, Box<RawValue>>;

fn write_result(results: &mut OutputFile, record: &Record, ruling: &Ruling) -> Result<(), Error> {
    let fields = result_row(record.parse()?, ruling).map_err(|cause| record.error(cause))?;
    Ok(results.write_row(&fields)?)
}

fn result_row(mut fields: RawFields, ruling: &Ruling) -> serde_json::Result<RawFields> {
    // A sample may be spread over several lines, but its result must fit on one.
    const LINE_BREAKS: [char; 2] = ['\n', '\r'];
    for value in fields.values_mut() {
        if value.get().contains(LINE_BREAKS) {
            *value = RawValue::from_string(value.get().replace(LINE_BREAKS, " "))?;
        }
    }

    let passed = ruling.verdict == Verdict::Pass;
    fields.insert("passed".to_owned(), to_raw_value(&passed)?);
    fields.insert("verdict".to_owned(), to_raw_value(&ruling.verdict)?);
    if let Some(passed_base) = ruling.passed_base {
        fields.insert("base_passed".to_owned(), to_raw_value(&passed_base)?);
    }
    Ok(fields)
}
