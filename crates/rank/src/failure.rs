//! Reads from a failing test's output what the ranking needs to know.

use crate::ghrb::{GhrbFields, exception_type};
use crate::runs::{Sample, Style};

/// How a test failed.
pub(crate) struct Failure {
    /// Failures with the same key form one cluster.
    pub(crate) key: String,
    pub(crate) exception_type: String,
    /// What the test got in place of what it expected.
    pub(crate) actual_value: Option<String>,
}

impl Failure {
    pub(crate) fn of(sample: &Sample, style: Style) -> Self {
        let output = sample.output.as_deref().unwrap_or_default();
        match style {
            Style::D4j => Self::from_d4j(sample, output),
            Style::Ghrb => Self::from_ghrb(sample, output),
        }
    }

    fn from_d4j(sample: &Sample, output: &str) -> Self {
        let exception_line = output.split('\n').nth(1).unwrap_or_default().trim();

        // The host's name is masked, so that equal failures in different hosts share a cluster.
        let failed_test = sample.failed_test.as_deref().unwrap_or_default();
        let host = failed_test.split("::").next().unwrap_or_default();
        let key = if host.is_empty() {
            exception_line.to_owned()
        } else {
            exception_line.replace(host, "<host>")
        };

        Self {
            key,
            exception_type: exception_type(exception_line).to_owned(),
            actual_value: actual_value(output),
        }
    }

    fn from_ghrb(sample: &Sample, output: &str) -> Self {
        let fields = recorded_fields(sample).unwrap_or_else(|| GhrbFields::from_output(output));
        Self {
            key: fields.failure_message.trim().to_owned(),
            exception_type: fields.exception_type,
            actual_value: fields.value_matching.as_deref().and_then(actual_value),
        }
    }

    /// Whether the test threw an exception, as opposed to failing an assertion.
    pub(crate) fn is_crash(&self) -> bool {
        !self.exception_type.contains("Assertion") && !self.exception_type.contains("Comparison")
    }
}

fn recorded_fields(sample: &Sample) -> Option<GhrbFields> {
    Some(GhrbFields {
        exception_type: sample.exception_type.clone()?,
        failure_message: sample.failure_message.clone()?,
        value_matching: sample.value_matching.clone(),
    })
}

/// Finds the `2` in a text such as `expected:<1> but was:<2>`.
fn actual_value(text: &str) -> Option<String> {
    let (_, rest) = text.split_once("but was:")?;
    if !text.to_lowercase().contains("expected:") {
        return None;
    }

    let mut value = rest.split('\n').next().unwrap_or_default().trim();
    if let Some((_, inside)) = value.split_once('<') {
        value = inside;
    }
    value = value.strip_suffix('>').unwrap_or(value);

    // JUnit puts brackets around the part of a string that differs, and dots for what it omits.
    let value = value.replace(['[', ']'], "").replace("...", " ");
    if value.is_empty() { None } else { Some(value) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runs::Outcome;

    #[test]
    fn both_styles_give_key_type_and_value() {
        let mut sample = Sample::new(0, String::new(), Outcome::Fail);
        sample.set_failure(
            "a.T::test".into(),
            "org.junit.ComparisonFailure: in a.T expected:<[1]> but was:<...[2]>\n\tat a.T".into(),
        );
        let failure = Failure::of(&sample, Style::Ghrb);
        assert_eq!(failure.exception_type, "org.junit.ComparisonFailure");
        assert_eq!(failure.actual_value.as_deref(), Some(" 2"));
        assert!(!failure.is_crash());

        sample.output = Some("--- a.T::test\njava.lang.ClassCastException: a.T$1\n\tat a.T".into());
        let failure = Failure::of(&sample, Style::D4j);
        assert_eq!(failure.key, "java.lang.ClassCastException: <host>$1");
        assert!(failure.is_crash());
    }
}
