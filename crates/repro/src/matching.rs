//! Whether a failure, or a test, speaks of what the report speaks of.

use crate::BugReport;
use crate::failure::Failure;

const CRASH_WORDS: [&str; 4] = ["exception", "crash", "outofmemory", "overflow"];

pub(crate) struct Matcher {
    /// Whether the report is of an exception, and not of a wrong value.
    pub(crate) is_crash: bool,
    /// The lines that speak of a crash.
    context: String,
    full_text: String,
}

impl Matcher {
    pub(crate) fn new(report: &BugReport) -> Self {
        let title = report.title_lines.join("\n");
        let mut context = Vec::new();
        if has_crash_word(&title) || title.to_lowercase().contains("throw") {
            context.push(&*title);
        } else {
            for (line, is_code) in &report.body_lines {
                let is_cause = line.contains("Caused by:");
                let is_skipped = *is_code
                    || line.trim_start().starts_with("at")
                    || declares_exception(line)
                    || asks_for_exception(line);
                context
                    .extend((is_cause || (!is_skipped && has_crash_word(line))).then_some(&**line));
                if is_cause {
                    break;
                }
            }
        }
        let lines: Vec<&str> = report
            .title_lines
            .iter()
            .chain(report.body_lines.iter().map(|(line, _)| line))
            .map(String::as_str)
            .collect();
        Self {
            is_crash: !context.is_empty() && !asks_for_exception(&title),
            context: context.join("\n"),
            full_text: lines.join("\n"),
        }
    }

    /// By the exception's type for a crash report, and otherwise by the actual value.
    pub(crate) fn matches_failure(&self, failure: &Failure) -> bool {
        if self.is_crash {
            let name = failure
                .exception_type
                .rsplit('.')
                .next()
                .unwrap_or_default();
            return failure.is_crash()
                && !matches!(name, "Exception" | "")
                && self.context.contains(name);
        }
        !failure.is_crash()
            && failure
                .actual_value
                .as_ref()
                .is_some_and(|value| self.mentions(value))
    }

    /// Whether the test catches an exception that the report names. As in the original, plain `Exception` will do.
    pub(crate) fn matches_catch(&self, test: &str) -> bool {
        let is_named = |line: &str| {
            let after = line
                .match_indices("catch")
                .find_map(|(at, word)| line[at + word.len()..].trim_start().strip_prefix('('))?;
            Some(
                self.context
                    .contains(&after[..after.rfind("Exception")? + "Exception".len()]),
            )
        };
        self.is_crash && test.lines().any(|line| is_named(line) == Some(true))
    }

    /// A short or plain value must stand by itself, or `1` would match every report.
    fn mentions(&self, value: &str) -> bool {
        let text = &self.full_text;
        if value.chars().count() > 4
            && value.contains([',', '.', '<', '>', '"', '\'', '(', ')', '[', ']'])
        {
            return text.contains(value);
        }
        let is_border = |next: char, marks: &str| next.is_whitespace() || marks.contains(next);
        let starts = text
            .char_indices()
            .filter(|&(_, next)| is_border(next, ".,\"'([<"))
            .map(|(at, next)| at + next.len_utf8());
        starts
            .filter_map(|start| text[start..].strip_prefix(value))
            .any(|after| after.starts_with(|next| is_border(next, ".,\"')]>")))
    }
}

fn has_crash_word(line: &str) -> bool {
    let line = line.to_lowercase();
    CRASH_WORDS.iter().any(|word| line.contains(word))
}

fn asks_for_exception(line: &str) -> bool {
    line.split_once("should throw")
        .is_some_and(|(_, after)| after.contains("Exception"))
}

fn declares_exception(line: &str) -> bool {
    let mut afters = line.match_indices(')').map(|(at, _)| &line[at + 1..]);
    let clause = afters.find(|after| {
        after.starts_with(char::is_whitespace) && after.trim_start().starts_with("throws")
    });
    clause.is_some_and(|clause| clause.contains("Exception"))
}
