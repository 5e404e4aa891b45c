//! Tells whether a failure, or a test, shows what the bug report describes.

use crate::failure::Failure;
use crate::report::BugReport;

const CRASH_WORDS: [&str; 4] = ["exception", "crash", "outofmemory", "overflow"];

/// A value is distinctive if it has more characters than this, and one of [`DISTINCTIVE_MARKS`].
const MAX_SHORT_VALUE_CHARS: usize = 4;
const DISTINCTIVE_MARKS: [char; 10] = [',', '.', '<', '>', '"', '\'', '(', ')', '[', ']'];
/// Besides white space, these may come directly before and after a value that stands by itself.
const MARKS_BEFORE_VALUE: &str = ".,\"'([<";
const MARKS_AFTER_VALUE: &str = ".,\"')]>";

/// A report, made ready for comparing with failures and tests.
pub(crate) struct ReportMatcher {
    /// Whether the report is of an exception, and not of a wrong value.
    pub(crate) is_crash: bool,
    /// The lines that speak of a crash.
    crash_context: String,
    full_text: String,
}

impl ReportMatcher {
    pub(crate) fn new(report: &BugReport) -> Self {
        let title = report.title_lines.join("\n");
        let crash_lines = if has_crash_word(&title) || title.to_lowercase().contains("throw") {
            vec![title.as_str()]
        } else {
            crash_lines_of_body(report)
        };

        let mut all_lines: Vec<&str> = report.title_lines.iter().map(String::as_str).collect();
        all_lines.extend(report.body_lines.iter().map(|line| line.text.as_str()));

        Self {
            is_crash: !crash_lines.is_empty() && !asks_for_exception(&title),
            crash_context: crash_lines.join("\n"),
            full_text: all_lines.join("\n"),
        }
    }

    /// A report of a crash must name the failure's exception. Any other must hold its actual value.
    pub(crate) fn matches_failure(&self, failure: &Failure) -> bool {
        if self.is_crash != failure.is_crash() {
            return false;
        }
        if self.is_crash {
            return self.names_exception(&failure.exception_type);
        }
        match &failure.actual_value {
            Some(value) => self.mentions_value(value),
            None => false,
        }
    }

    /// Whether the test catches an exception that the report names. As in the original, a plain
    /// `Exception` counts here.
    pub(crate) fn matches_catch(&self, test: &str) -> bool {
        if !self.is_crash {
            return false;
        }
        test.lines()
            .filter_map(caught_exception)
            .any(|exception| self.crash_context.contains(exception))
    }

    fn names_exception(&self, exception_type: &str) -> bool {
        let name = exception_type.rsplit('.').next().unwrap_or_default();
        !matches!(name, "Exception" | "") && self.crash_context.contains(name)
    }

    /// A value that is not distinctive must stand by itself, or `1` would match every report.
    fn mentions_value(&self, value: &str) -> bool {
        if value.chars().count() > MAX_SHORT_VALUE_CHARS && value.contains(DISTINCTIVE_MARKS) {
            return self.full_text.contains(value);
        }

        let mut rest = self.full_text.chars();
        while let Some(before) = rest.next() {
            if is_border(before, MARKS_BEFORE_VALUE)
                && let Some(after) = rest.as_str().strip_prefix(value)
                && after.starts_with(|next| is_border(next, MARKS_AFTER_VALUE))
            {
                return true;
            }
        }
        false
    }
}

/// The lines of prose that speak of a crash, up to the first line that gives a cause.
fn crash_lines_of_body(report: &BugReport) -> Vec<&str> {
    let mut crash_lines = Vec::new();
    for line in &report.body_lines {
        let text = line.text.as_str();
        if text.contains("Caused by:") {
            crash_lines.push(text);
            break;
        }

        // As in the original, any word that starts with `at` passes for a stack frame.
        let is_frame = text.trim_start().starts_with("at");
        if line.is_code || is_frame || declares_exception(text) || asks_for_exception(text) {
            continue;
        }
        if has_crash_word(text) {
            crash_lines.push(text);
        }
    }
    crash_lines
}

fn has_crash_word(line: &str) -> bool {
    let line = line.to_lowercase();
    CRASH_WORDS.iter().any(|word| line.contains(word))
}

/// Whether the line says that an exception should be thrown, which means that none is.
fn asks_for_exception(line: &str) -> bool {
    line.split_once("should throw")
        .is_some_and(|(_, after)| after.contains("Exception"))
}

/// Whether the line has a signature such as `read() throws IOException`.
fn declares_exception(line: &str) -> bool {
    for (offset, parenthesis) in line.match_indices(')') {
        let after = &line[offset + parenthesis.len()..];
        if after.starts_with(char::is_whitespace) && after.trim_start().starts_with("throws") {
            return after.contains("Exception");
        }
    }
    false
}

/// The text from the parenthesis of the line's first `catch` to the end of its last `Exception`.
fn caught_exception(line: &str) -> Option<&str> {
    for (offset, keyword) in line.match_indices("catch") {
        let after = line[offset + keyword.len()..].trim_start();
        if let Some(clause) = after.strip_prefix('(') {
            let end = clause.rfind("Exception")? + "Exception".len();
            return Some(&clause[..end]);
        }
    }
    None
}

fn is_border(character: char, marks: &str) -> bool {
    character.is_whitespace() || marks.contains(character)
}
