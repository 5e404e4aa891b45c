//! From how a child ended to a verdict.

use std::os::unix::process::ExitStatusExt;

use bugsmith_records::{Failure, IoTest, Verdict};

use crate::Outcome;
use crate::server::Exit;

/// The most characters of a value that are kept as evidence.
const SHOWN: usize = 1000;
const TOLERANCE: f64 = 1e-6;

/// Judges a run by the child's own report, which it must have lived to write.
pub(crate) fn by_report(exit: &Exit) -> Outcome {
    let mut fields = exit.report.as_deref().unwrap_or_default().split('\0');
    let reported = fields
        .next()
        .and_then(|name| serde_json::from_value(name.into()).ok());
    let steps = fields
        .next()
        .and_then(|steps| steps.parse().ok())
        .unwrap_or(0);
    let mut next = || {
        fields
            .next()
            .filter(|text| !text.is_empty())
            .map(|text| shorten(&without_addresses(text)))
    };
    let mut failure = Failure::default();
    (
        failure.message,
        failure.test,
        failure.input,
        failure.expected,
        failure.actual,
    ) = (next(), next(), next(), next(), next());

    let limit = |verdict, message: &str| (verdict, Failure::from_message(message));
    let (verdict, failure) = match (reported, exit.status.signal()) {
        // One wording for steps and time, since which comes first can depend on the machine.
        (reported, signal)
            if exit.timed_out
                || reported == Some(Verdict::Timeout)
                || signal == Some(libc::SIGXCPU) =>
        {
            limit(Verdict::Timeout, "did not end within its limit")
        }
        (_, signal) if exit.output_is_full || signal == Some(libc::SIGXFSZ) => {
            limit(Verdict::OutputLimit, "wrote more than its limit")
        }
        (_, Some(signal)) => limit(Verdict::Crash, &format!("died by signal {signal}")),
        (Some(Verdict::MemoryLimit), _) => {
            limit(Verdict::MemoryLimit, "asked for more memory than its limit")
        }
        (Some(verdict), _) => (verdict, failure),
        (None, _) => limit(
            Verdict::EarlyExit,
            &format!("exited with status {}", exit.status.code().unwrap_or(0)),
        ),
    };
    Outcome {
        verdict,
        failure,
        steps,
        cpu: exit.cpu,
    }
}

/// Judges a contest program by what it printed. The check is ours, so the program may exit as it likes.
pub(crate) fn by_output(exit: &Exit, test: &IoTest) -> Outcome {
    let mut outcome = by_report(exit);
    let printed = String::from_utf8_lossy(&exit.stdout);
    if outcome.passed() || (outcome.verdict == Verdict::EarlyExit && exit.status.success()) {
        outcome.verdict = if outputs_match(&test.output, &printed) {
            Verdict::Pass
        } else {
            Verdict::Fail
        };
        outcome.failure = Failure::default();
    } else if outcome.verdict == Verdict::EarlyExit {
        outcome.verdict = Verdict::Error;
    }
    if !outcome.passed() {
        outcome.failure.test = Some(test.name.clone());
        outcome.failure.input = Some(shorten(&test.input));
        outcome.failure.expected = Some(shorten(&test.output));
        // What a killed program had printed depends on when it was killed.
        outcome.failure.actual =
            (outcome.verdict == Verdict::Fail).then(|| shorten(&without_addresses(&printed)));
    }
    outcome
}

/// Compares token by token. Only where a decimal is expected may a number be off, by 1e-6 absolute or relative.
fn outputs_match(expected: &str, actual: &str) -> bool {
    let number = |token: &str| {
        token
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
    };
    let close = |expected: &str, actual: &str| match (
        expected.contains('.'),
        number(expected),
        number(actual),
    ) {
        (true, Some(expected), Some(actual)) => {
            (expected - actual).abs() <= TOLERANCE * expected.abs().max(1.0)
        }
        _ => false,
    };
    let mut actual = actual.split_ascii_whitespace();
    let mut matches = |expected| {
        actual
            .next()
            .is_some_and(|actual| actual == expected || close(expected, actual))
    };
    expected.split_ascii_whitespace().all(&mut matches) && actual.next().is_none()
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `<map object at 0x7f…>` differs from run to run, and evidence must not.
fn without_addresses(text: &str) -> String {
    let mut parts = text.split(" at 0x");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        text + " at 0x…" + part.trim_start_matches(|next: char| next.is_ascii_hexdigit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_decimals_have_a_tolerance() {
        assert!(outputs_match("0.5 2.000000\r\n", "0.5000001\n2"));
        assert!(outputs_match("1000000000.0", "1000000001"));
        assert!(!outputs_match("1000000000", "1000000001"));
        assert!(!outputs_match("3", "3.0"));
        assert!(!outputs_match("0.5", "0.50001"));
        assert!(!outputs_match("1.5", "inf"));
    }

    #[test]
    fn extra_or_missing_tokens_do_not_match() {
        assert!(!outputs_match("1 2", "1"));
        assert!(!outputs_match("1", "1 2"));
    }
}
