//! The lines of `decisions.jsonl` that have one key, and which of them stand.

use crate::schema::Decision;

/// Lines are numbered in the order of the file, and a higher number beats a lower one.
#[derive(Debug, Clone, Default)]
pub(super) struct History {
    reviewers: Vec<ReviewerLines>,
    /// Each reviewer's last line unless it is a withdrawal, the oldest first.
    standing: Vec<Decision>,
    /// The number of each of those.
    standing_numbers: Vec<usize>,
}

#[derive(Debug, Clone)]
struct ReviewerLines {
    reviewer: Option<String>,
    /// Those that were not reverted, the oldest first.
    lines: Vec<NumberedLine>,
}

#[derive(Debug, Clone)]
pub(super) struct NumberedLine {
    pub(super) number: usize,
    pub(super) decision: Decision,
}

impl History {
    pub(super) fn add(&mut self, line: NumberedLine) {
        let reviewer = line.decision.reviewer.clone();
        let lines = self.lines_of_mut(&reviewer);
        // With nothing to revert, the line counts for what its other fields say.
        if line.decision.reverts && !lines.is_empty() {
            lines.pop();
        } else {
            lines.push(line);
        }
        let last = lines.last().cloned();

        let earlier = self.standing.iter().position(|it| it.reviewer == reviewer);
        if let Some(index) = earlier {
            self.standing.remove(index);
            self.standing_numbers.remove(index);
        }
        // A line that stands again is as old as it was, so it beats no more than it did.
        if let Some(NumberedLine { number, decision }) = last
            && !decision.undone
        {
            let index = self.standing_numbers.partition_point(|&it| it < number);
            self.standing.insert(index, decision);
            self.standing_numbers.insert(index, number);
        }
    }

    pub(super) fn standing(&self) -> &[Decision] {
        &self.standing
    }

    /// Each reviewer's first decision that was not reverted. A withdrawal does not erase it.
    pub(super) fn first_decisions(&self) -> Vec<&Decision> {
        let mut first = Vec::new();
        for reviewer in &self.reviewers {
            let mut decisions = reviewer.lines.iter().map(|line| &line.decision);
            first.extend(decisions.find(|decision| !decision.undone));
        }
        first
    }

    pub(super) fn last_line_of(&self, reviewer: Option<&str>) -> Option<&NumberedLine> {
        let mut reviewers = self.reviewers.iter();
        let own = reviewers.find(|it| it.reviewer.as_deref() == reviewer)?;
        own.lines.last()
    }

    fn lines_of_mut(&mut self, reviewer: &Option<String>) -> &mut Vec<NumberedLine> {
        let known = self
            .reviewers
            .iter()
            .position(|it| it.reviewer == *reviewer);
        let own = match known {
            Some(index) => &mut self.reviewers[index],
            None => self.reviewers.push_mut(ReviewerLines {
                reviewer: reviewer.clone(),
                lines: Vec::new(),
            }),
        };
        &mut own.lines
    }
}
