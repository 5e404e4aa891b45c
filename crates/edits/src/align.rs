//! Matches the statements of two programs so that the fewest tokens differ.

use std::borrow::Cow;

use bugsmith_diffs::DiffTag;

use crate::common_ends::CommonEnds;
use crate::program::Statement;
use crate::statement_edit::StatementEdit;

/// An exact comparison takes a step for each pair of tokens. Past so many, a coarser one is made.
const MAX_STEPS: usize = 10_000_000;

pub(crate) fn edits<'a>(old: &[Statement<'a>], new: &[Statement<'a>]) -> Vec<StatementEdit<'a>> {
    let common = CommonEnds::of(old, new);
    let whole = Stretch {
        start: common.at_start,
        old: common.middle(old),
        new: common.middle(new),
    };
    if whole.is_small() {
        return whole.cheapest_edits();
    }

    // Equal statements divide a long stretch into short ones.
    let mut edits = Vec::new();
    for change in bugsmith_diffs::changes(&as_lines(whole.old), &as_lines(whole.new), None) {
        let (tag, in_old, in_new) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let part = Stretch {
            start: whole.start + in_old.start,
            old: &whole.old[in_old],
            new: &whole.new[in_new],
        };
        if part.is_small() {
            edits.extend(part.cheapest_edits());
        } else {
            edits.extend(part.edits_side_by_side());
        }
    }
    edits
}

fn as_lines(statements: &[Statement<'_>]) -> Vec<String> {
    let as_line = |one: &Statement<'_>| format!("{} {}", one.depth, one.words.join(" "));
    statements.iter().map(as_line).collect()
}

/// Some statements of the old program, and those that the new one has in their place.
struct Stretch<'s, 'a> {
    /// The index of the first of `old`.
    start: usize,
    old: &'s [Statement<'a>],
    new: &'s [Statement<'a>],
}

impl<'a> Stretch<'_, 'a> {
    fn is_small(&self) -> bool {
        let size = |all: &[Statement<'_>]| all.iter().map(|it| it.words.len()).sum::<usize>();
        size(self.old).saturating_mul(size(self.new)) <= MAX_STEPS
    }

    /// The edit distance's usual table, with a statement in the place of a letter.
    fn cheapest_edits(&self) -> Vec<StatementEdit<'a>> {
        let (old, new) = (self.old, self.new);
        // `rest[i][j]` is the least size of edits from `old[i..]` to `new[j..]`.
        let mut rest = vec![vec![0; new.len() + 1]; old.len() + 1];
        for j in (0..new.len()).rev() {
            rest[old.len()][j] = rest[old.len()][j + 1] + new[j].words.len();
        }
        for i in (0..old.len()).rev() {
            rest[i][new.len()] = rest[i + 1][new.len()] + old[i].words.len();
            for j in (0..new.len()).rev() {
                let changed = rest[i + 1][j + 1] + distance(&old[i], &new[j]);
                let taken_out = rest[i + 1][j] + old[i].words.len();
                let added = rest[i][j + 1] + new[j].words.len();
                rest[i][j] = changed.min(taken_out).min(added);
            }
        }

        let mut edits = Vec::new();
        let (mut i, mut j) = (0, 0);
        while i < old.len() || j < new.len() {
            let has_both = i < old.len() && j < new.len();
            if has_both && rest[i][j] == rest[i + 1][j + 1] + distance(&old[i], &new[j]) {
                edits.extend(self.edit(i, old.get(i), new.get(j)));
                i += 1;
                j += 1;
            } else if i < old.len() && rest[i][j] == rest[i + 1][j] + old[i].words.len() {
                edits.extend(self.edit(i, old.get(i), None));
                i += 1;
            } else {
                edits.extend(self.edit(i, None, new.get(j)));
                j += 1;
            }
        }
        edits
    }

    fn edits_side_by_side(&self) -> Vec<StatementEdit<'a>> {
        let mut edits = Vec::new();
        for i in 0..self.old.len().max(self.new.len()) {
            edits.extend(self.edit(i.min(self.old.len()), self.old.get(i), self.new.get(i)));
        }
        edits
    }

    /// There is none if the two are the same.
    fn edit(
        &self,
        index: usize,
        old: Option<&Statement<'a>>,
        new: Option<&Statement<'a>>,
    ) -> Option<StatementEdit<'a>> {
        let size = match (old, new) {
            (Some(old), Some(new)) => distance(old, new),
            _ => old.or(new)?.words.len(),
        };
        (size > 0).then(|| StatementEdit {
            at: self.start + index,
            takes_out: old.is_some(),
            new: new.cloned(),
            size,
        })
    }
}

fn distance(old: &Statement<'_>, new: &Statement<'_>) -> usize {
    let common = CommonEnds::of(&old.words, &new.words);
    let in_words = distance_in_words(common.middle(&old.words), common.middle(&new.words));
    in_words + usize::from(old.depth != new.depth)
}

fn distance_in_words(old: &[Cow<'_, str>], new: &[Cow<'_, str>]) -> usize {
    if old.len().saturating_mul(new.len()) > MAX_STEPS {
        return old.len().max(new.len());
    }
    strsim::generic_levenshtein(&Vec::from_iter(old), &Vec::from_iter(new))
}
