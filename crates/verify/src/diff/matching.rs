//! Decides which row of one data set corresponds to which row of another.
//!
//! Ids are no sure guide. An id from content changes with any field of its row, and one of format 1
//! changes with the rows before it.

use std::collections::{HashMap, VecDeque};
use std::mem;

use super::brief::{Brief, FIELDS};

/// A row of each side that are taken to be the same row.
pub(super) struct Match {
    pub(super) before: Brief,
    pub(super) after: Brief,
}

pub(super) struct Matching {
    pub(super) matches: Vec<Match>,
    pub(super) only_before: Vec<Brief>,
    pub(super) only_after: Vec<Brief>,
}

/// What two rows must share to be matched.
#[derive(Clone, Copy)]
struct Likeness {
    /// So many of the [`FIELDS`], from the first.
    leading_fields: usize,
    also: Label,
}

/// What two rows must share besides fields.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    None,
    Id,
    Place,
}

/// They go from the surest to the weakest, and each sees only the rows that are still unmatched.
const LIKENESSES: [Likeness; 6] = [
    // Nothing has changed.
    Likeness {
        leading_fields: FIELDS.len(),
        also: Label::Id,
    },
    // Only the id has changed. The place tells equal rows apart.
    Likeness {
        leading_fields: FIELDS.len(),
        also: Label::Place,
    },
    // The row has moved too.
    Likeness {
        leading_fields: FIELDS.len(),
        also: Label::None,
    },
    // The problem's id and both prefixes are the same.
    Likeness {
        leading_fields: 3,
        also: Label::None,
    },
    // The ids and the clean prefix are the same, so the bug has changed.
    Likeness {
        leading_fields: 2,
        also: Label::Id,
    },
    // The same, where the id has changed with the bug.
    Likeness {
        leading_fields: 2,
        also: Label::Place,
    },
];

/// The part of a row that a [`Likeness`] looks at.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    hashes: Vec<u128>,
    instance_id: Option<String>,
    place: Option<usize>,
}

impl Likeness {
    fn signature(self, row: &Brief) -> Signature {
        Signature {
            hashes: row.hashes[..self.leading_fields].to_vec(),
            instance_id: (self.also == Label::Id).then(|| row.instance_id.clone()),
            place: (self.also == Label::Place).then_some(row.place),
        }
    }
}

/// The rows that stay unmatched keep their order.
pub(super) fn match_rows(before: Vec<Brief>, after: Vec<Brief>) -> Matching {
    let mut matching = Matching {
        matches: Vec::new(),
        only_before: before,
        only_after: after,
    };
    for likeness in LIKENESSES {
        matching.match_by(likeness);
    }
    matching
}

impl Matching {
    /// Where several rows are alike, the first of one side is matched with the first of the other.
    fn match_by(&mut self, likeness: Likeness) {
        // An old row leaves `None` in its place once it is matched.
        let mut old_rows = Vec::with_capacity(self.only_before.len());
        let mut waiting: HashMap<Signature, VecDeque<usize>> = HashMap::new();
        for (place, row) in mem::take(&mut self.only_before).into_iter().enumerate() {
            let alike = waiting.entry(likeness.signature(&row)).or_default();
            alike.push_back(place);
            old_rows.push(Some(row));
        }

        for after in mem::take(&mut self.only_after) {
            if let Some(alike) = waiting.get_mut(&likeness.signature(&after))
                && let Some(place) = alike.pop_front()
                && let Some(before) = old_rows[place].take()
            {
                self.matches.push(Match { before, after });
            } else {
                self.only_after.push(after);
            }
        }
        self.only_before = old_rows.into_iter().flatten().collect();
    }
}
