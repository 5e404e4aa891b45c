//! What several reviewers' decisions on one key come to.

use crate::schema::{Choice, Decision};

/// Each reviewer's standing decision on a key, the oldest first.
#[derive(Clone, Copy)]
pub struct Standing<'a>(pub &'a [Decision]);

impl<'a> Standing<'a> {
    /// The decision that a build follows: the one that has settled a dispute, or else the last.
    pub fn followed(self) -> Option<&'a Decision> {
        let settles = |decision: &&Decision| decision.settles && self.has_majority(decision);
        self.0.iter().rfind(settles).or(self.0.last())
    }

    /// Whether reviewers differ, and the decision that is followed has no majority behind it.
    pub fn is_disputed(self) -> bool {
        self.followed()
            .is_some_and(|decision| !self.has_majority(decision))
    }

    /// Whether reviewers differ, but a majority has settled it.
    pub fn is_settled(self) -> bool {
        let differ = self.0.iter().any(|it| it.decision != self.0[0].decision);
        differ && !self.is_disputed()
    }

    /// The choice of most reviewers, which no order of the lines can change. A tie has none.
    pub fn majority(self) -> Option<Choice> {
        let decision = self.0.iter().find(|decision| self.has_majority(decision))?;
        Some(decision.decision)
    }

    fn has_majority(self, decision: &Decision) -> bool {
        let on_its_side = self.0.iter().filter(|it| it.decision == decision.decision);
        2 * on_its_side.count() > self.0.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::Choice::{Exclude, Keep};

    /// A capital letter is a line that settles. The result is `None` while a dispute is open.
    fn result(letters: &str) -> Option<Choice> {
        let mut lines = Vec::new();
        for letter in letters.chars() {
            let choice = if "kK".contains(letter) { Keep } else { Exclude };
            let mut line = Decision::new(String::new(), choice);
            line.settles = letter.is_uppercase();
            lines.push(line);
        }
        let standing = Standing(&lines);
        (!standing.is_disputed()).then(|| standing.followed().unwrap().decision)
    }

    #[test]
    fn a_third_reviewer_settles_wherever_the_line_stands() {
        for letters in ["kxX", "xkX", "Xkx", "Xxk", "kXx", "xXk", "kxx"] {
            assert_eq!(result(letters), Some(Exclude), "{letters}");
        }
    }

    #[test]
    fn without_a_majority_behind_the_last_word_the_dispute_is_open() {
        for letters in ["kx", "xk", "kkx", "kxXK", "kkX"] {
            assert_eq!(result(letters), None, "{letters}");
        }
        assert_eq!(result("Xkk"), Some(Keep));
    }
}
