//! Whether what a contest program printed is the expected answer.

use serde::{Deserialize, Serialize};

/// How far a decimal may be off where the statement does not say.
const UNSTATED_ERROR: f64 = 1e-6;

/// How a contest problem's answers are compared. The default is for a statement that says nothing
/// about it, and for a data set that records nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    /// How far any number may be off, whole numbers included.
    pub absolute_error: Option<f64>,
    /// The same, as a share of the expected number. Being within either error is enough.
    pub relative_error: Option<f64>,
    /// Whether `YES` will do for `Yes`.
    pub any_case: bool,
}

impl Comparison {
    /// Compares token by token, so the amount and kind of white space do not matter.
    pub fn accepts(&self, expected: &str, actual: &str) -> bool {
        let mut actual_tokens = actual.split_ascii_whitespace();
        for expected_token in expected.split_ascii_whitespace() {
            let Some(actual_token) = actual_tokens.next() else {
                return false;
            };
            if !self.accepts_token(expected_token, actual_token) {
                return false;
            }
        }
        actual_tokens.next().is_none()
    }

    /// Whether a program that has printed `start` could still go on to an answer that is accepted.
    pub fn accepts_start(&self, expected: &str, start: &str) -> bool {
        let finished = start.trim_end_matches(|last: char| !last.is_ascii_whitespace());
        let mut expected_tokens = expected.split_ascii_whitespace();
        for token in finished.split_ascii_whitespace() {
            match expected_tokens.next() {
                Some(expected) if self.accepts_token(expected, token) => {}
                _ => return false,
            }
        }

        let unfinished = &start[finished.len()..];
        let next = expected_tokens.next().unwrap_or_default();
        // More digits or an exponent can turn the start of one number into nearly any other.
        if self.has_tolerance_for(next) && finite_number(next).is_some() {
            return true;
        }
        next.get(..unfinished.len())
            .is_some_and(|head| self.is_same_word(head, unfinished))
    }

    fn is_same_word(&self, expected: &str, actual: &str) -> bool {
        expected == actual || (self.any_case && expected.eq_ignore_ascii_case(actual))
    }

    fn is_error_stated(&self) -> bool {
        self.absolute_error.is_some() || self.relative_error.is_some()
    }

    fn has_tolerance_for(&self, expected: &str) -> bool {
        self.is_error_stated() || expected.contains('.')
    }

    fn accepts_token(&self, expected: &str, actual: &str) -> bool {
        if self.is_same_word(expected, actual) {
            return true;
        }
        if !self.has_tolerance_for(expected) {
            return false;
        }
        let (Some(expected), Some(actual)) = (finite_number(expected), finite_number(actual))
        else {
            return false;
        };

        let fallback = if self.is_error_stated() {
            0.0
        } else {
            UNSTATED_ERROR
        };
        let absolute = self.absolute_error.unwrap_or(fallback);
        let relative = self.relative_error.unwrap_or(fallback);
        (expected - actual).abs() <= absolute.max(relative * expected.abs())
    }
}

fn finite_number(token: &str) -> Option<f64> {
    let number = token.parse::<f64>().ok();
    number.filter(|number| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn by_default_only_decimals_have_a_tolerance() {
        let plain = Comparison::default();
        assert!(plain.accepts("0.5 2.000000\r\n", "0.5000001\n2"));
        assert!(plain.accepts("1000000000.0", "1000000001"));
        assert!(!plain.accepts("1000000000", "1000000001"));
        assert!(!plain.accepts("3", "3.0"));
        assert!(!plain.accepts("0.5", "0.50001"));
        assert!(!plain.accepts("1.5", "inf"));
    }

    #[test]
    fn an_absolute_error_does_not_grow_with_the_number() {
        let absolute = Comparison {
            absolute_error: Some(0.01),
            ..Comparison::default()
        };
        assert!(absolute.accepts("1000000", "1000000.009"));
        assert!(!absolute.accepts("1000000.0", "1000000.1"));
    }

    #[test]
    fn a_start_is_accepted_while_more_text_could_make_it_right() {
        let plain = Comparison::default();
        for start in [
            "",
            "Yes\n",
            "Yes 1",
            "Yes 12\n",
            "Yes 12 0.4",
            "Yes 12 0.5\n",
        ] {
            assert!(plain.accepts_start("Yes\n12 0.5", start), "{start}");
        }
        for start in ["No", "Yes 1\n", "Yes 123", "Yes 12 0.4\n", "Yes 12 0.5 7"] {
            assert!(!plain.accepts_start("Yes\n12 0.5", start), "{start}");
        }
    }

    #[test]
    fn extra_or_missing_tokens_do_not_match() {
        assert!(!Comparison::default().accepts("1 2", "1"));
        assert!(!Comparison::default().accepts("1", "1 2"));
    }
}
