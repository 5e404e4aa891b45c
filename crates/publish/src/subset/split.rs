//! Deals problems out to the parts of a split, so that none gives away another's answers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use bugsmith_messages::{JobError as Error, Progress, counted};
use bugsmith_records::{Selection, SplitPart};

use super::by_file::group_by_file;
use super::draw::lot;
use super::entry::Entry;

/// So far may the shares be from adding up to 1, so that three times 0.33 will do.
const SUM_TOLERANCE: f64 = 0.015;
/// A part that is further than this from its share gets a warning.
const SHARE_TOLERANCE: f64 = 0.05;

pub(super) fn check(parts: &[SplitPart]) -> Result<(), Error> {
    let mut names = HashSet::new();
    for SplitPart { name, share, .. } in parts {
        check_part_name(name)?;
        if !names.insert(name.to_ascii_lowercase()) {
            return Err(Error::input(format!(
                "the split has two parts called {name}"
            )));
        }
        if share.is_nan() || *share <= 0.0 {
            return Err(Error::input(format!("the share of {name} must be above 0")));
        }
    }

    let sum: f64 = parts.iter().map(|part| part.share).sum();
    if !parts.is_empty() && (sum - 1.0).abs() > SUM_TOLERANCE {
        return Err(Error::input(format!(
            "the shares of a split must add up to 1, as in train=0.8,test=0.2, and these make \
             {sum:.2}"
        )));
    }
    Ok(())
}

/// A part names a folder here, and a split on the Hub, where `all` stands for all of them.
pub(crate) fn check_part_name(name: &str) -> Result<(), Error> {
    let is_word = name
        .chars()
        .all(|next| next.is_ascii_alphanumeric() || next == '_');
    if name.is_empty() || !is_word || name.eq_ignore_ascii_case("all") {
        return Err(Error::input(format!(
            "{name:?} cannot name a part: use letters, digits and _, and not `all`"
        )));
    }
    Ok(())
}

/// The instances of each part. None is empty.
pub(super) fn deal(
    mut entries: Vec<Entry>,
    selection: &Selection,
    keeps_files_together: bool,
    progress: &dyn Progress,
) -> Result<Vec<Vec<Entry>>, Error> {
    if keeps_files_together {
        group_by_file(&mut entries);
    }
    let total = entries.len() as f64;
    let mut twins: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for entry in entries {
        twins
            .entry(lot(selection.seed, &["split", &entry.group]))
            .or_default()
            .push(entry);
    }
    if keeps_files_together && twins.len() < selection.split.len() {
        return Err(Error::input(format!(
            "the instances are from {}, too few for {} parts: a prompt holds the answers above it \
             in its file, so a file is never divided, nor parted from one with the same function",
            counted(twins.len(), "source file", "source files"),
            selection.split.len()
        )));
    }
    if twins.len() < selection.split.len() {
        return Err(Error::input(format!(
            "{} too few for {} parts, since problems with the same statement stay together",
            counted(twins.len(), "statement is", "different statements are"),
            selection.split.len()
        )));
    }

    let mut hands = Vec::new();
    for part in &selection.split {
        hands.push(Hand {
            wanted: part.share * total,
            entries: Vec::new(),
        });
    }
    let mut groups: Vec<Vec<Entry>> = twins.into_values().collect();
    if keeps_files_together {
        put_large_ones_first(&mut groups, &hands);
    }
    let mut groups_left = groups.len();
    for group in groups {
        // The last groups go to any parts that still have none.
        let empty_hands = hands.iter().filter(|hand| hand.entries.is_empty()).count();
        let takers = hands
            .iter_mut()
            .filter(|hand| groups_left > empty_hands || hand.entries.is_empty());
        if let Some(neediest) = takers.max_by(|one, other| one.lack().total_cmp(&other.lack())) {
            neediest.entries.extend(group);
        }
        groups_left -= 1;
    }

    let unit = if keeps_files_together {
        "file"
    } else {
        "problem"
    };
    for (part, hand) in selection.split.iter().zip(&hands) {
        if hand.lack().abs() > SHARE_TOLERANCE * total {
            progress.warn(&format!(
                "{} has {:.0}% of the instances and not {:.0}%, since a {unit} is never divided",
                part.name,
                100.0 * hand.entries.len() as f64 / total,
                100.0 * part.share
            ));
        }
    }
    Ok(hands.into_iter().map(|hand| hand.entries).collect())
}

/// One file may hold most of a project. If it came last, it could go to the smallest part. The
/// files that fit into any part keep their random order.
fn put_large_ones_first(groups: &mut [Vec<Entry>], hands: &[Hand]) {
    groups.sort_by_key(|group| {
        let fits_anywhere = hands.iter().all(|hand| group.len() as f64 <= hand.wanted);
        Reverse(if fits_anywhere { 0 } else { group.len() })
    });
}

/// What a part has been dealt so far.
struct Hand {
    wanted: f64,
    entries: Vec<Entry>,
}

impl Hand {
    fn lack(&self) -> f64 {
        self.wanted - self.entries.len() as f64
    }
}
