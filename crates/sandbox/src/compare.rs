//! Whether what a contest program printed is the expected answer.

/// How far a number may be off. It is absolute below 1, and relative above.
const TOLERANCE: f64 = 1e-6;

/// Compares token by token, so the amount and kind of white space do not matter.
pub(crate) fn outputs_match(expected: &str, actual: &str) -> bool {
    let mut actual_tokens = actual.split_ascii_whitespace();
    for expected_token in expected.split_ascii_whitespace() {
        let Some(actual_token) = actual_tokens.next() else {
            return false;
        };
        if actual_token != expected_token && !is_close(expected_token, actual_token) {
            return false;
        }
    }
    actual_tokens.next().is_none()
}

/// A number may be off only where a decimal is expected.
fn is_close(expected: &str, actual: &str) -> bool {
    if !expected.contains('.') {
        return false;
    }
    let Some(expected) = finite_number(expected) else {
        return false;
    };
    let Some(actual) = finite_number(actual) else {
        return false;
    };
    (expected - actual).abs() <= TOLERANCE * expected.abs().max(1.0)
}

fn finite_number(token: &str) -> Option<f64> {
    let number = token.parse::<f64>().ok();
    number.filter(|number| number.is_finite())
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
