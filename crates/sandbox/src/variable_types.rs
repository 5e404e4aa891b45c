//! The types that a reference's variables hold while its tests run.

use std::collections::{BTreeSet, HashMap};

use bugsmith_records::Problem;

use crate::inspection::Inspector;
use crate::policy::reference_limits;
use crate::{Error, Observe, Runner, Tests};

const TRACER: Inspector = Inspector {
    file: include_str!("../python/bugsmith_types.py"),
    function: "record_types",
};

/// Names such as `int` and `list[str]`. An empty list is just `list`.
type TypeNames = BTreeSet<String>;

/// The types that each variable held at the start of each line.
#[derive(Debug, Default)]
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

impl Runner {
    /// Traces a function of a project under its `tests`. Of other tests, no type is known.
    pub fn variable_types_in_project(
        &mut self,
        program: &str,
        tests: &Tests,
    ) -> Result<VariableTypes, Error> {
        match tests.observing(Observe::Types).in_project() {
            Some(function) => Ok(function.run(self, program, reference_limits())?.types),
            None => Ok(VariableTypes::default()),
        }
    }

    /// Traces `program` under the tests of its `problem`. If it fails them, no type is known.
    pub fn variable_types(
        &mut self,
        program: &str,
        problem: &Problem,
    ) -> Result<VariableTypes, Error> {
        let found = TRACER.run(self, program, &problem.test, &problem.entry_point)?;
        let by_line = serde_json::from_slice(&found).unwrap_or_default();
        Ok(VariableTypes(by_line))
    }
}
