//! Judges a file of samples.

use std::path::Path;

use bugsmith_files::{FileDigest, Record};
use bugsmith_judge::{Error, Runner, Sandbox, Trial};
use bugsmith_messages::Progress;
use bugsmith_records::OutputFile;
use bugsmith_tally::Tally;
use indexmap::IndexMap;

use crate::consistency::Consistency;
use crate::queue::{Queued, RecentPrograms};
use crate::references::References;
use crate::result_row::result_row;
use crate::sample::Sample;
use crate::sample_reader::{SampleReader, is_standard_input};
use crate::scoreboard::Scoreboard;
use crate::settings::Settings;
use crate::targets::{Target, Targets};
use crate::warnings::SampleWarnings;

/// What came of judging a file of samples.
#[derive(Debug)]
pub struct Judged {
    /// They are in the order of `scores.jsonl`.
    pub tallies: Vec<Tally>,
    /// The index of each judged sample in the file.
    pub order: Vec<usize>,
    /// The hash of the file.
    pub samples: FileDigest,
}

/// Judges the samples in a file, and writes a row to `results` for each of them. The path `-` is
/// standard input.
pub fn judge(
    samples: &Path,
    targets: &Targets,
    settings: &Settings,
    sandbox: &Sandbox<'_>,
    results: &mut OutputFile,
    progress: &dyn Progress,
) -> Result<Judged, Error> {
    let trial = targets.trial(settings);
    let preview = check_and_preview(samples, targets, settings)?;
    progress.start("samples", preview.as_ref().map(|preview| preview.samples));
    let problems = preview.unwrap_or_default().problems.into_values();

    let mut reader = SampleReader::open(samples, targets, settings)?;
    let mut intake = Intake::default();
    let queue = reader
        .by_ref()
        .enumerate()
        .filter_map(|(index, record)| intake.admit(index, record, targets, settings).transpose());

    let mut scoreboard = Scoreboard::default();
    let mut references = References::default();
    // A problem's samples come together, and so would all wait for its reference if that did not go
    // first.
    let work = problems
        .map(Work::Problem)
        .chain(queue.map(Box::new).map(Work::Sample))
        .chain((1..sandbox.jobs()).map(|_| Work::Help));
    sandbox.stream(
        work,
        |runner, work| work.run(runner, &trial),
        |finished| {
            let Some(finished) = finished else {
                return Ok(());
            };
            let ruling = finished.ruling()?;
            references.note(finished.sample.target, ruling);
            scoreboard.count(&finished.sample, ruling, finished.grade());
            progress.advance(1);
            Ok(results.write_row(&result_row(&finished)?)?)
        },
    )?;
    let failing_references = references.check(&trial, sandbox, progress)?;

    let mut warnings = Vec::from_iter(scoreboard.missing_modules_warning());
    warnings.extend(scoreboard.copies_warning());
    warnings.extend(reader.warnings());
    warnings.extend(intake.warnings.messages(targets));
    for warning in warnings {
        progress.warn(&warning);
    }
    Ok(Judged {
        tallies: scoreboard.into_tallies(&failing_references),
        order: intake.order,
        samples: reader.digest(),
    })
}

/// What a worker does next.
enum Work<'a> {
    Problem(&'a Target),
    Sample(Box<Result<Queued<'a>, Error>>),
    /// The samples have run out, and some may still be under way.
    Help,
}

impl<'a> Work<'a> {
    fn run(self, runner: &mut Runner, trial: &Trial<'_>) -> Result<Option<Queued<'a>>, Error> {
        match self {
            Self::Problem(target) => trial.prepare(runner, target.keyed_problem()).map(|()| None),
            Self::Sample(queued) => (*queued)?.run_unless_repeated(runner, trial).map(Some),
            Self::Help => trial.help(runner).map(|()| None),
        }
    }
}

/// What a file holds for this shard.
#[derive(Default)]
struct Preview<'a> {
    samples: usize,
    /// A target for each problem, by its key.
    problems: IndexMap<&'a str, &'a Target>,
}

/// Reads the whole file first, so that a bad last line does not wait for hours of judging.
/// Returns `None` for a pipe, which can be read only once.
fn check_and_preview<'a>(
    samples: &Path,
    targets: &'a Targets,
    settings: &Settings,
) -> Result<Option<Preview<'a>>, Error> {
    if is_standard_input(samples) || !samples.is_file() {
        return Ok(None);
    }
    let mut preview = Preview::default();
    let mut consistency = Consistency::default();
    for record in SampleReader::open(samples, targets, settings)? {
        let record = record?;
        let (sample, _) = Sample::parse(&record, targets, settings)?;
        consistency.check(&sample, &record)?;
        if is_in_shard(&sample, settings) {
            preview.samples += 1;
            preview
                .problems
                .insert(&sample.target.problem_key, sample.target);
        }
    }
    Ok(Some(preview))
}

fn is_in_shard(sample: &Sample<'_>, settings: &Settings) -> bool {
    let task_id = &sample.target.problem.task_id;
    settings.shard.is_none_or(|shard| shard.holds(task_id))
}

/// What is noted about the samples as they are read.
#[derive(Default)]
struct Intake {
    recent: RecentPrograms,
    order: Vec<usize>,
    consistency: Consistency,
    warnings: SampleWarnings,
}

impl Intake {
    /// Makes the file's record at `index` ready for a worker, unless it is another shard's.
    fn admit<'a>(
        &mut self,
        index: usize,
        record: Result<Record, bugsmith_files::Error>,
        targets: &'a Targets,
        settings: &Settings,
    ) -> Result<Option<Queued<'a>>, Error> {
        let record = record?;
        let (sample, program) = Sample::parse(&record, targets, settings)?;
        self.consistency.check(&sample, &record)?;
        if !is_in_shard(&sample, settings) {
            return Ok(None);
        }
        self.order.push(index);
        self.warnings.count(&sample, settings);
        Ok(Some(self.recent.queue(record, sample, program)))
    }
}
