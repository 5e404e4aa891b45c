//! Answers each line of a live stream of samples with a line.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;
use std::{iter, thread};

use bugsmith_files::{Error as FileError, Record, RecordLines};
use bugsmith_judge::{Error, Runner, Sandbox, Trial};
use bugsmith_messages::printable;
use serde::Serialize;

use crate::queue::{Queued, RecentPrograms};
use crate::references::StreamReferences;
use crate::result_row::result_row;
use crate::sample::Sample;
use crate::sample_reader::STANDARD_INPUT;
use crate::settings::Settings;
use crate::targets::Targets;

const READ_AHEAD_LINES: usize = 16;
/// How often a worker that waits for a line looks whether the stream has been given up.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);

/// A line's record, or what is wrong with the line.
type ReadLine = Result<Record, FileError>;

/// What is to be answered.
enum Request<'a> {
    Sample(Box<Queued<'a>>),
    Refused(ErrorRow),
}

/// The answer to a line that holds no sample of the data set, or one that cannot be scored.
#[derive(Serialize)]
struct ErrorRow {
    error: String,
    line: Option<u64>,
    /// Whether the line is good, but its problem's reference fails here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unscorable: bool,
}

impl ErrorRow {
    fn of_bad_line(error: FileError) -> Self {
        let (error, line) = match error {
            FileError::Input { line, cause, .. } => (cause, line),
            other => (other.to_string(), None),
        };
        Self {
            error,
            line,
            unscorable: false,
        }
    }
}

/// Reads a sample a line until `input` ends. Each line's answer is written and flushed in order, as
/// soon as it is known: a result, or an error if the line is bad.
///
/// A fault of the machine ends the stream, and so does a reader that leaves.
pub fn judge_stream(
    input: Box<dyn Read + Send>,
    mut output: &mut dyn Write,
    targets: &Targets,
    settings: &Settings,
    sandbox: &Sandbox<'_>,
) -> Result<(), Error> {
    let lines = read_in_background(input)?;
    let is_given_up = &AtomicBool::new(false);
    let give_up = |_: &Error| is_given_up.store(true, Ordering::Relaxed);

    let mut recent = RecentPrograms::default();
    let requests = iter::from_fn(move || wait_for_line(&lines, is_given_up))
        .map(|line| Ok::<_, Error>(Request::of(line?, &mut recent, targets, settings)));

    let trial = targets.trial(settings);
    let references = StreamReferences::default();
    let streamed = sandbox.stream(
        requests,
        |runner, request| {
            request?
                .run(runner, &trial, &references)
                .inspect_err(give_up)
        },
        |request| request.answer(&mut output).inspect_err(give_up),
    );
    match streamed {
        Err(error) if is_broken_pipe(&error) => Ok(()),
        result => result,
    }
}

/// A read cannot be called off, so it has a thread of its own, for which nothing waits.
fn read_in_background(
    input: impl Read + Send + 'static,
) -> Result<Receiver<Result<ReadLine, FileError>>, Error> {
    let (sender, receiver) = sync_channel(READ_AHEAD_LINES);
    let mut lines = RecordLines::new(STANDARD_INPUT, input);
    let started = thread::Builder::new().spawn(move || {
        while let Some(line) = lines.next_line().transpose() {
            let has_failed = line.is_err();
            if sender.send(line).is_err() || has_failed {
                break;
            }
        }
    });
    match started {
        Ok(_) => Ok(receiver),
        Err(cause) => Err(Error::fault("start a thread", cause)),
    }
}

fn wait_for_line<T>(lines: &Receiver<T>, is_given_up: &AtomicBool) -> Option<T> {
    while !is_given_up.load(Ordering::Relaxed) {
        match lines.recv_timeout(LOOK_INTERVAL) {
            Ok(line) => return Some(line),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    None
}

impl<'a> Request<'a> {
    fn of(
        line: ReadLine,
        recent: &mut RecentPrograms,
        targets: &'a Targets,
        settings: &Settings,
    ) -> Self {
        let record = match line {
            Ok(record) => record,
            Err(error) => return Self::Refused(ErrorRow::of_bad_line(error)),
        };
        match Sample::parse(&record, targets, settings) {
            Ok((sample, program)) => Self::Sample(Box::new(recent.queue(record, sample, program))),
            Err(error) => Self::Refused(ErrorRow::of_bad_line(error)),
        }
    }

    fn run(
        self,
        runner: &mut Runner,
        trial: &Trial<'_>,
        references: &StreamReferences,
    ) -> Result<Self, Error> {
        let Self::Sample(queued) = self else {
            return Ok(self);
        };
        let finished = queued.run_unless_repeated(runner, trial)?;
        let target = finished.sample.target;
        if let Some(failure) = references.check(runner, trial, target, finished.ruling_so_far())? {
            let task_id = &target.problem.task_id;
            return Ok(Self::Refused(ErrorRow {
                error: format!(
                    "{task_id} is unscorable: its reference fails its own tests here ({failure})"
                ),
                line: Some(finished.record.line()),
                unscorable: true,
            }));
        }
        Ok(Self::Sample(Box::new(finished)))
    }

    fn answer(self, output: &mut impl Write) -> Result<(), Error> {
        let written = match self {
            Self::Sample(finished) => match result_row(&finished) {
                Ok(row) => write_line(output, &row),
                Err(Error::File(error)) => write_line(output, &ErrorRow::of_bad_line(error)),
                Err(error) => return Err(error),
            },
            Self::Refused(row) => write_line(output, &row),
        };
        Ok(written.map_err(FileError::writing("standard output".as_ref()))?)
    }
}

fn write_line(output: &mut impl Write, row: &impl Serialize) -> io::Result<()> {
    // The output may be a terminal.
    let line = printable(&serde_json::to_string(row)?) + "\n";
    output.write_all(line.as_bytes())?;
    output.flush()
}

fn is_broken_pipe(error: &Error) -> bool {
    matches!(
        error,
        Error::File(FileError::Write { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe
    )
}
