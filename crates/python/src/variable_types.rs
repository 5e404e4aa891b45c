//! The types that a reference's variables hold while its tests run.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;

/// Names such as `int` and `list[str]`. An empty list is just `list`.
type TypeNames = BTreeSet<String>;

/// The types that each variable held at the start of each line.
#[derive(Debug, Default, Deserialize)]
pub struct VariableTypes(HashMap<usize, HashMap<String, TypeNames>>);

impl VariableTypes {
    pub(crate) fn insert(&mut self, line: usize, variables: HashMap<String, TypeNames>) {
        self.0.insert(line, variables);
    }

    /// Whether two variables held the same types whenever the `line` ran. That is never so for a
    /// line that did not run.
    pub fn are_alike(&self, line: usize, one: &str, other: &str) -> bool {
        let Some(variables) = self.0.get(&line) else {
            return false;
        };
        let (Some(one), Some(other)) = (variables.get(one), variables.get(other)) else {
            return false;
        };
        if outer_types(one) != outer_types(other) {
            return false;
        }

        // A collection that was always empty could hold anything.
        let our_items = with_items(one);
        let their_items = with_items(other);
        our_items == their_items || our_items.is_empty() || their_items.is_empty()
    }
}

fn outer_types(names: &TypeNames) -> BTreeSet<&str> {
    names
        .iter()
        .filter_map(|name| name.split('[').next())
        .collect()
}

fn with_items(names: &TypeNames) -> Vec<&String> {
    names.iter().filter(|name| name.contains('[')).collect()
}
