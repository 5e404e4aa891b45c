//! Turns the way in which a child ended into a verdict.

use std::os::unix::process::ExitStatusExt;

use bugsmith_jail::Exit;
use bugsmith_python::probes::REACHED_MARK;
use bugsmith_records::{Comparison, Failure, IoTest, Verdict};

use crate::Outcome;

/// The most characters of a value that are kept as evidence.
const MAX_SHOWN_CHARS: usize = 1000;

/// Judges a run by the child's own report, unless a limit or a signal ended it.
pub(crate) fn by_report(exit: &Exit) -> Outcome {
    let report = ChildReport::parse(exit.report.as_deref().unwrap_or_default());
    let steps = report.steps;

    // An examiner whose sample has ended gives no verdict, but tells which test was running.
    let running_test = report.verdict.is_none().then(|| report.failure.clone());
    let Ending {
        verdict,
        mut failure,
    } = rule_on(exit, report);
    if let Some(running_test) = running_test {
        failure = Failure {
            message: failure.message,
            ..running_test
        };
    }
    Outcome {
        verdict,
        failure,
        steps,
        cpu: exit.cpu,
        slowest_call: exit.slowest_call,
        slept: exit.slept,
        doubt: None,
        missing_library: None,
    }
}

/// The same for a harness of another language than Python, which knows where the steps ran out.
pub(crate) fn by_harness(exit: &Exit) -> Outcome {
    let mut outcome = by_report(exit);
    let report = ChildReport::parse(exit.report.as_deref().unwrap_or_default());
    if report.verdict == Some(Verdict::Timeout) {
        outcome.failure.test = report.failure.test;
    }
    outcome
}

/// As [`by_report`], with the time asleep counted as used. The limits that follow from a reference's run
/// then have room for tests that wait.
pub(crate) fn by_report_with_sleep(exit: &Exit) -> Outcome {
    let mut outcome = by_report(exit);
    outcome.cpu += exit.slept;

    outcome
}

/// Judges how a contest program ended. It is a pass if only its output is left to check.
pub(crate) fn by_ending(exit: &Exit) -> Outcome {
    let mut outcome = by_report(exit);
    // The output is checked here and not in the child, so the program may exit as it likes.
    if outcome.verdict == Verdict::EarlyExit && exit.status.success() {
        outcome.verdict = Verdict::Pass;
        outcome.failure = Failure::default();
    } else if outcome.verdict == Verdict::EarlyExit {
        outcome.verdict = Verdict::Error;
    } else if outcome.passed() && !exit.status.success() {
        // The report is written before the interpreter's own exit, which may still fail.
        let status = exit.status.code().unwrap_or(0);
        outcome.verdict = Verdict::Error;
        outcome.failure = Failure::from_message(format!("exited with status {status}"));
    }
    outcome
}

/// Judges a contest program by what it printed for one test.
pub(crate) fn by_output(
    exit: &Exit,
    test: &IoTest,
    comparison: Comparison,
    is_probed: bool,
) -> Outcome {
    let mut outcome = by_ending(exit);
    let printed = String::from_utf8_lossy(&exit.output);
    if outcome.passed() {
        let is_right = match printed.strip_suffix(REACHED_MARK) {
            Some(start) if is_probed => comparison.accepts_start(&test.output, start),
            _ => comparison.accepts(&test.output, &printed),
        };
        if is_right {
            return outcome;
        }
        outcome.verdict = Verdict::Fail;
    }

    outcome.failure.test = Some(test.name.clone());
    outcome.failure.input = Some(shorten(&test.input));
    outcome.failure.expected = Some(shorten(&test.output));
    // What a killed program had printed depends on when it was killed, so it is no evidence.
    outcome.failure.actual = if outcome.verdict == Verdict::Fail {
        Some(as_evidence(&printed))
    } else {
        None
    };
    outcome
}

/// The child's own account of its run, as `Run.report` in `bugsmith_run.py` writes it.
struct ChildReport {
    /// It is `None` if the child did not live to write a report.
    verdict: Option<Verdict>,

    steps: u64,
    failure: Failure,
}

impl ChildReport {
    /// The fields are separated by NUL, and the later ones may be missing.
    fn parse(text: &str) -> Self {
        let mut fields = text.split('\0');
        let verdict = fields.next().unwrap_or_default();
        let steps = fields.next().unwrap_or_default();

        let failure = Failure {
            message: detail(fields.next()),
            test: detail(fields.next()),
            input: detail(fields.next()),
            expected: detail(fields.next()),
            actual: detail(fields.next()),
            tests: Vec::new(),
        };

        Self {
            verdict: serde_json::from_value(verdict.into()).ok(),

            steps: steps.parse().unwrap_or(0),
            failure,
        }
    }
}

/// A field of the report that describes a failure. The child leaves empty what it does not know.
fn detail(field: Option<&str>) -> Option<String> {
    match field {
        None | Some("") => None,
        Some(text) => Some(as_evidence(text)),
    }
}

/// A verdict, with what went wrong.
struct Ending {
    verdict: Verdict,
    failure: Failure,
}

impl Ending {
    fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            failure: Failure::from_message(message),
        }
    }
}

/// What was seen from outside the child counts before what the child says.
fn rule_on(exit: &Exit, report: ChildReport) -> Ending {
    let signal = exit.status.signal();

    // Steps and time share one wording, since the machine can decide which runs out first.
    let is_out_of_steps = report.verdict == Some(Verdict::Timeout);
    if exit.timed_out || is_out_of_steps {
        return Ending::new(Verdict::Timeout, "did not end within its limit");
    }
    if exit.output_is_full || signal == Some(libc::SIGXFSZ) {
        return Ending::new(Verdict::OutputLimit, "wrote more than its limit");
    }
    if let Some(signal) = signal {
        return Ending::new(Verdict::Crash, format!("died by signal {signal}"));
    }

    let Some(verdict) = report.verdict else {
        let status = exit.status.code().unwrap_or(0);
        return Ending::new(Verdict::EarlyExit, format!("exited with status {status}"));
    };
    if verdict == Verdict::MemoryLimit {
        return Ending::new(verdict, "asked for more memory than its limit");
    }
    Ending {
        verdict,
        failure: report.failure,
    }
}

/// Makes a program's text fit to keep: short, and the same in every run.
pub fn as_evidence(text: &str) -> String {
    shorten(&without_addresses(text))
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Hides the digits in texts such as `<map object at 0x7f12>`, which differ from run to run.
fn without_addresses(text: &str) -> String {
    let mut parts = text.split(" at 0x");
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        result.push_str(" at 0x…");
        result.push_str(part.trim_start_matches(|next: char| next.is_ascii_hexdigit()));
    }
    result
}
