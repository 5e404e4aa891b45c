//! Derives from a stack trace the three fields in which the paper's GHRB data records a failure.

/// The fields of the same names in a [`Sample`](crate::runs::Sample).
pub(crate) struct GhrbFields {
    pub(crate) exception_type: String,
    pub(crate) failure_message: String,
    /// The text that holds the expected and the actual value.
    pub(crate) value_matching: Option<String>,
}

impl GhrbFields {
    /// `output` starts at the exception.
    pub(crate) fn from_output(output: &str) -> Self {
        let first_line = output.trim_start().lines().next().unwrap_or_default();
        let first_line = first_line.trim();
        let values = expected_and_actual(output);

        // The Truth library puts no message on the first line, so the values stand in for one.
        let mut failure_message = first_line.to_owned();
        if first_line.contains("ComparisonFailureWithFacts")
            && let Some(values) = values
        {
            failure_message.push_str(values);
        }

        Self {
            exception_type: exception_type(first_line).to_owned(),
            failure_message,
            value_matching: values.map(str::to_owned),
        }
    }
}

/// The type in a line such as `java.io.IOException: no such file`.
pub(crate) fn exception_type(line: &str) -> &str {
    line.split(':').next().unwrap_or_default()
}

/// The text from `expected:` to the end of the line that holds `but was`.
fn expected_and_actual(output: &str) -> Option<&str> {
    let rest = &output[output.find("expected:")?..];
    let but_was = rest.find("but was")?;
    match rest[but_was..].find('\n') {
        Some(length) => Some(&rest[..but_was + length]),
        None => Some(rest),
    }
}
