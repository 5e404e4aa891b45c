//! Guesses where a token ends, for a server whose tokenizer cannot be asked.

use super::candidates::Candidates;

/// The length in bytes of the token with which `rest` most likely starts.
///
/// It is the longest of the model's own candidates that fits. Python's operators are no guide,
/// since `)-` can be one token.
pub(super) fn guess_token_length(rest: &str, candidates: &Candidates) -> usize {
    let longest = candidates
        .0
        .iter()
        .filter(|candidate| rest.starts_with(&candidate.token))
        .map(|candidate| candidate.token.len())
        .filter(|&length| length > 0 && !parts_space_from_word(rest, length))
        .max();
    if let Some(length) = longest {
        return length;
    }

    let length = first_run_length(rest);
    if length > 1 && parts_space_from_word(rest, length) {
        length - 1
    } else {
        length
    }
}

/// Whether a token of this `length` would end in the space before a word. That space belongs to the
/// word, and a prompt that ends in it gets a quite different distribution.
fn parts_space_from_word(rest: &str, length: usize) -> bool {
    let (token, after) = rest.split_at(length);
    token.ends_with(' ')
        && after.starts_with(|next: char| !next.is_whitespace() && !next.is_numeric())
}

/// The length of the first run of characters of one class, with one space before it if there is
/// one.
fn first_run_length(rest: &str) -> usize {
    let run = rest.strip_prefix(' ').unwrap_or(rest);
    let Some(first) = run.chars().next() else {
        return rest.len();
    };
    let after_run = run.trim_start_matches(|next| is_same_class(first, next));
    rest.len() - after_run.len()
}

/// The classes are white space, letters, digits and all the rest.
fn is_same_class(one: char, other: char) -> bool {
    one.is_whitespace() == other.is_whitespace()
        && one.is_alphabetic() == other.is_alphabetic()
        && one.is_numeric() == other.is_numeric()
}

#[cfg(test)]
mod tests {
    use super::super::candidates::Candidate;
    use super::*;

    #[test]
    fn a_guessed_token_never_leaves_a_space_before_a_word() {
        let mut candidates = Candidates::default();
        for token in [" ", ")", ")-", ""] {
            candidates.0.push(Candidate {
                token: token.to_owned(),
                probability: 0.1,
            });
        }
        for (rest, token) in [
            (")-1", ")-"),
            (" total)", " total"),
            (" 1", " "),
            ("\n    x", "\n   "),
            ("é", "é"),
            (" <= 1", " <="),
        ] {
            assert_eq!(&rest[..guess_token_length(rest, &candidates)], token);
        }
    }
}
