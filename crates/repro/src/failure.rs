//! What a failing test's output says.

use crate::{Sample, Style};

pub(crate) struct Failure {
    /// Failures with the same key are one cluster.
    pub(crate) key: String,
    pub(crate) exception_type: String,
    /// What the test got in place of what it expected.
    pub(crate) actual_value: Option<String>,
}

impl Failure {
    pub(crate) fn of(sample: &Sample, style: Style) -> Self {
        let output = sample.output.as_deref().unwrap_or_default();
        let (key, exception_type, searched) = match style {
            Style::D4j => {
                let line = output.split('\n').nth(1).unwrap_or_default().trim();
                let host = sample
                    .failed_test
                    .as_deref()
                    .and_then(|name| name.split("::").next())
                    .filter(|host| !host.is_empty());
                (
                    host.map_or_else(|| line.to_owned(), |host| line.replace(host, "<host>")),
                    before_colon(line),
                    output.to_owned(),
                )
            }
            Style::Ghrb => {
                let recorded = sample
                    .exception_type
                    .clone()
                    .zip(sample.failure_message.clone());
                let recorded = recorded.map(|(exception_type, message)| {
                    (exception_type, message, sample.value_matching.clone())
                });
                let (exception_type, message, value) =
                    recorded.unwrap_or_else(|| ghrb_fields(output));
                (
                    message.trim().to_owned(),
                    exception_type,
                    value.unwrap_or_default() + "\n",
                )
            }
        };
        Self {
            key,
            exception_type,
            actual_value: actual_value(&searched),
        }
    }

    /// An exception, as against a failed assertion.
    pub(crate) fn is_crash(&self) -> bool {
        !self.exception_type.contains("Assertion") && !self.exception_type.contains("Comparison")
    }
}

/// The exception's type, its message, and the text that holds the expected and the actual value.
pub(crate) fn ghrb_fields(output: &str) -> (String, String, Option<String>) {
    let first = output
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .trim();
    let values = output
        .find("expected:")
        .map(|start| &output[start..])
        .and_then(|rest| {
            let but = rest.find("but was")?;
            Some(rest[..rest[but..].find('\n').map_or(rest.len(), |end| but + end)].to_owned())
        });
    // Truth's first line holds no message.
    let facts = values
        .as_deref()
        .filter(|_| first.contains("ComparisonFailureWithFacts"))
        .unwrap_or_default();
    (before_colon(first), format!("{first}{facts}"), values)
}

fn before_colon(line: &str) -> String {
    line.split(':').next().unwrap_or_default().to_owned()
}

fn actual_value(text: &str) -> Option<String> {
    let (_, after) = text
        .split_once("but was:")
        .filter(|_| text.to_lowercase().contains("expected:"))?;
    let value = after.split('\n').next().unwrap_or_default().trim();
    let value = value.split_once('<').map_or(value, |(_, inside)| inside);
    let value = value
        .strip_suffix('>')
        .unwrap_or(value)
        .replace(['[', ']'], "")
        .replace("...", " ");
    (!value.is_empty()).then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Outcome;

    #[test]
    fn both_styles_give_key_type_and_value() {
        let mut sample = Sample::new(0, String::new(), Outcome::Fail);
        sample.set_failure(
            "a.T::test".into(),
            "org.junit.ComparisonFailure: in a.T expected:<[1]> but was:<...[2]>\n\tat a.T".into(),
        );
        let failure = Failure::of(&sample, Style::Ghrb);
        assert_eq!(
            (
                &*failure.exception_type,
                failure.actual_value.as_deref(),
                failure.is_crash()
            ),
            ("org.junit.ComparisonFailure", Some(" 2"), false)
        );

        sample.output = Some("--- a.T::test\njava.lang.ClassCastException: a.T$1\n\tat a.T".into());
        let failure = Failure::of(&sample, Style::D4j);
        assert_eq!(
            (&*failure.key, failure.is_crash()),
            ("java.lang.ClassCastException: <host>$1", true)
        );
    }
}
