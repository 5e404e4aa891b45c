//! How precise the repairs of an instance are, and which of its bugs they mend.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::tally::Tally;

/// The measures of one repair.
#[derive(Debug, Clone, PartialEq)]
pub struct RepairGrade {
    /// The share of its edits that were needed.
    pub edit_precision: f64,
    /// There is one for each of the row's bugs.
    pub bugs_mended: Vec<bool>,
    pub first_edit_on_faulty_line: bool,
}

impl RepairGrade {
    /// For a sample that mends none of so many `bugs`, and has no edit to speak of.
    pub fn zeros(bugs: usize) -> Self {
        Self {
            edit_precision: 0.0,
            bugs_mended: vec![false; bugs],
            first_edit_on_faulty_line: false,
        }
    }

    pub fn of_true_fix(bugs: usize) -> Self {
        Self {
            edit_precision: 1.0,
            bugs_mended: vec![true; bugs],
            first_edit_on_faulty_line: true,
        }
    }

    pub fn bug_recall(&self) -> f64 {
        let mended = self
            .bugs_mended
            .iter()
            .filter(|&&is_mended| is_mended)
            .count();
        mended as f64 / self.bugs_mended.len().max(1) as f64
    }
}

/// The sums over the answered samples of a [`Tally`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RepairSums {
    pub edit_precision: f64,
    pub first_edit_on_faulty_line: usize,
    pub bugs: Vec<MendedBug>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MendedBug {
    /// Its family, or the kind of a bug that a person made.
    pub kind: String,
    /// The number of samples that mend it.
    pub mended: usize,
}

impl RepairSums {
    /// For an instance whose bugs are of these `kinds`, with no sample yet.
    pub fn new(kinds: impl Iterator<Item = String>) -> Self {
        Self {
            edit_precision: 0.0,
            first_edit_on_faulty_line: 0,
            bugs: kinds.map(|kind| MendedBug { kind, mended: 0 }).collect(),
        }
    }

    pub fn add(&mut self, grade: &RepairGrade) {
        self.edit_precision += grade.edit_precision;
        self.first_edit_on_faulty_line += usize::from(grade.first_edit_on_faulty_line);
        for (bug, &is_mended) in self.bugs.iter_mut().zip(&grade.bugs_mended) {
            bug.mended += usize::from(is_mended);
        }
    }

    /// The sum of the samples' recall, of the bugs of this `kind` or else of all.
    pub fn bug_recall(&self, kind: Option<&str>) -> f64 {
        let bugs = self
            .bugs
            .iter()
            .filter(|bug| kind.is_none_or(|kind| bug.kind == kind));
        crate::mean(bugs.map(|bug| bug.mended as f64))
    }
}

/// The means over the samples of a group, from 0 to 1.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct RepairMeans {
    pub(crate) edit_precision: f64,
    pub(crate) bug_recall: f64,
    first_edit_on_faulty_line: f64,
}

impl RepairMeans {
    /// It is `None` unless the `tallies` are of repairs. Each must have a sample.
    pub(crate) fn of(tallies: &[Tally]) -> Option<Self> {
        let samples = tallies.iter().map(Tally::samples).sum::<usize>() as f64;
        let sums = Vec::from_iter(tallies.iter().filter_map(|tally| tally.repairs.as_ref()));
        let mean = |sum_of: fn(&RepairSums) -> f64| {
            sums.iter().map(|it| sum_of(it)).sum::<f64>() / samples
        };
        (!sums.is_empty()).then(|| Self {
            edit_precision: mean(|sums| sums.edit_precision),
            bug_recall: mean(|sums| sums.bug_recall(None)),
            first_edit_on_faulty_line: mean(|sums| sums.first_edit_on_faulty_line as f64),
        })
    }
}

impl fmt::Display for RepairMeans {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "  edit precision {:.1}%   bug recall {:.1}%   first edit on a faulty line {:.1}%",
            100.0 * self.edit_precision,
            100.0 * self.bug_recall,
            100.0 * self.first_edit_on_faulty_line,
        )
    }
}
