//! Draws a given number of instances. The seed and the content decide, and never the order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};

use bugsmith_files::content_key;
use bugsmith_records::Selection;

use super::entry::Entry;

/// A hash that serves as a random number for the thing that `names` identify.
pub(super) fn lot(seed: u64, names: &[&str]) -> String {
    content_key(&[&[seed.to_string().as_str()], names].concat())
}

/// Takes at most `size` of the `entries`. With the same seed, a larger draw holds a smaller one.
pub(super) fn draw(mut entries: Vec<Entry>, size: usize, selection: &Selection) -> Vec<Entry> {
    let seed = selection.seed;
    entries.sort_by_cached_key(|entry| lot(seed, &[&entry.key, &entry.suffix_bytes.to_string()]));
    if selection.balance.is_none() {
        entries.truncate(size);
        return entries;
    }

    let size = size.min(entries.len());
    let mut families = by_family(entries, seed);
    let mut drawn = Vec::new();
    let mut drawn_by_problem = HashMap::new();
    while drawn.len() < size {
        for family in &mut families {
            if drawn.len() < size {
                drawn.extend(family.take_next(&mut drawn_by_problem));
            }
        }
    }
    drawn
}

/// The instances of one family that have not been drawn.
#[derive(Default)]
struct Family {
    /// The problems that have some left. The least one has the next turn.
    turns: BinaryHeap<Reverse<Turn>>,
    /// Each problem's instances, with the next one last.
    left: HashMap<String, Vec<Entry>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    drawn_in_family: usize,
    /// In all families, when this turn was last looked at. The count may have grown since.
    drawn_in_all: usize,
    lot: String,
    task_id: String,
}

/// The families in the order of their turns. The `entries` are in random order.
fn by_family(entries: Vec<Entry>, seed: u64) -> Vec<Family> {
    // A bug's second cut waits until each of its problem's other bugs has had a first.
    let mut cuts_of_bug: HashMap<String, usize> = HashMap::new();
    let mut numbered = Vec::new();
    for entry in entries {
        let cuts = cuts_of_bug.entry(entry.key.clone()).or_default();
        *cuts += 1;
        numbered.push((*cuts, entry));
    }
    numbered.sort_by_key(|&(number, _)| Reverse(number));

    let mut families: BTreeMap<String, Family> = BTreeMap::new();
    for (_, entry) in numbered {
        let family = families.entry(lot(seed, &[&entry.family])).or_default();
        let left = family.left.entry(entry.task_id.clone()).or_default();
        if left.is_empty() {
            family.turns.push(Reverse(Turn {
                drawn_in_family: 0,
                drawn_in_all: 0,
                lot: lot(seed, &[&entry.family, &entry.task_id]),
                task_id: entry.task_id.clone(),
            }));
        }
        left.push(entry);
    }
    families.into_values().collect()
}

impl Family {
    /// Takes from the problem that has given this family the fewest, and then all families.
    fn take_next(&mut self, drawn_by_problem: &mut HashMap<String, usize>) -> Option<Entry> {
        loop {
            let Reverse(mut turn) = self.turns.pop()?;
            let drawn_in_all = drawn_by_problem.entry(turn.task_id.clone()).or_default();
            if turn.drawn_in_all < *drawn_in_all {
                turn.drawn_in_all = *drawn_in_all;
                self.turns.push(Reverse(turn));
                continue;
            }

            let left = self.left.get_mut(&turn.task_id)?;
            let entry = left.pop();
            *drawn_in_all += 1;
            turn.drawn_in_family += 1;
            if !left.is_empty() {
                self.turns.push(Reverse(turn));
            }
            return entry;
        }
    }
}
