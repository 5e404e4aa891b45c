//! Says which instances of a project's set must stay in one part of a split.
//!
//! A prompt is its file up to the function, so it holds the answers of all functions above. A split
//! therefore deals out whole files. Files that have the same function go together too.

use std::collections::HashMap;

use super::entry::Entry;

/// Gives each entry the least path among the files that must stay with its own, as its group.
pub(super) fn group_by_file(entries: &mut [Entry]) {
    // A file points to a lesser one of its group, unless it is the least.
    let mut lesser: HashMap<String, String> = HashMap::new();
    let mut file_of_function: HashMap<&str, &str> = HashMap::new();
    for place in entries.iter().filter_map(|entry| entry.in_file.as_ref()) {
        let twin_file = *file_of_function
            .entry(&place.function)
            .or_insert(&place.path);
        let one = least_of(&place.path, &lesser).to_owned();
        let other = least_of(twin_file, &lesser).to_owned();
        if one != other {
            lesser.insert(one.clone().max(other.clone()), one.min(other));
        }
    }

    for entry in entries {
        if let Some(place) = &entry.in_file {
            entry.group = least_of(&place.path, &lesser).to_owned();
        }
    }
}

fn least_of<'a>(mut path: &'a str, lesser: &'a HashMap<String, String>) -> &'a str {
    while let Some(next) = lesser.get(path) {
        path = next;
    }
    path
}
