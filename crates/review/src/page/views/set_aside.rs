//! The tests of a project that prove nothing of its mutants, and why.

use std::collections::BTreeMap;

use bugsmith_records::{SetAside, SuiteTest};
use serde_json::{Value, json};

use crate::page::index::Index;
use crate::page::state::ReviewState;

/// What `set_aside.html` shows.
pub(crate) fn set_aside(state: &ReviewState) -> Value {
    let mut groups = Vec::new();
    for (kind, tests) in by_kind(&state.index) {
        groups.push(json!({"kind": kind, "explanation": kind.explain(), "tests": tests}));
    }
    json!({"groups": groups, "summary": summary_of_set_aside(&state.index)})
}

/// How many there are of each kind. It is null unless the data set is a project's.
pub(super) fn summary_of_set_aside(index: &Index) -> Value {
    let Some(project) = &index.manifest.project else {
        return Value::Null;
    };
    let mut kinds = Vec::new();
    for (kind, tests) in by_kind(index) {
        kinds.push(json!({"kind": kind, "explanation": kind.explain(), "count": tests.len()}));
    }
    json!({"used": project.tests.used, "count": index.set_aside.len(), "kinds": kinds})
}

fn by_kind(index: &Index) -> BTreeMap<SetAside, Vec<&SuiteTest>> {
    let mut groups: BTreeMap<SetAside, Vec<&SuiteTest>> = BTreeMap::new();
    for test in &index.set_aside {
        if let Some(kind) = test.set_aside {
            groups.entry(kind).or_default().push(test);
        }
    }
    groups
}
