//! The tests of a contest problem, each with its answer, its witnesses and what it catches.

use std::collections::BTreeMap;

use bugsmith_files::Error;
use bugsmith_records::{TestOrigin, TestRow};
use serde_json::{Value, json};

use super::catches::Catch;
use super::parts::{decision_form, excerpt};
use crate::page::index::ProblemEntry;
use crate::page::problem_filter::{ProblemView, anchor_of_test};
use crate::page::state::ReviewState;

/// Of a longer input or answer, the page of all tests shows the start.
const MAX_BYTES_SHOWN: usize = 600;

/// In the order in which they run, with those that the build has left out.
pub(super) fn contest_tests(
    state: &ReviewState,
    view: &ProblemView,
    problem: &ProblemEntry,
    catches: &BTreeMap<String, Vec<Catch>>,
) -> Result<Vec<Value>, Error> {
    let left_out = problem.testing.as_ref().map_or(&[][..], |it| &it.excluded);
    let mut rows = state.index.tests_of(problem)?;
    rows.extend_from_slice(left_out);
    // The sort is stable, and real tests have no number.
    rows.sort_by_key(|row| row.test.generated_number());

    let mut tests = Vec::new();
    for row in &rows {
        let name = &row.test.name;
        if view.test.as_ref().is_some_and(|wanted| wanted != name) {
            continue;
        }
        let mut test = describe(state, view, row);
        test["catches"] = json!(catches.get(name));
        test["is_left_out"] = json!(!view.is_blind() && left_out.contains(row));
        tests.push(test);
    }
    Ok(tests)
}

fn describe(state: &ReviewState, view: &ProblemView, row: &TestRow) -> Value {
    let TestRow {
        task_id,
        test,
        votes,
    } = row;
    let most = if view.test.is_some() {
        usize::MAX
    } else {
        MAX_BYTES_SHOWN
    };
    let in_full = ProblemView {
        test: Some(test.name.clone()),
        ..view.clone()
    };

    let mut form = Value::Null;
    if let Some(key) = row.key() {
        let target = ProblemView {
            key: Some(key.clone()),
            ..view.clone()
        };
        form = decision_form(state, &key, &target.address(task_id), view.is_blind());
    }
    json!({
        "name": test.name,
        "anchor": anchor_of_test(&test.name),
        "origin": TestOrigin::of(&test.name),
        "input": excerpt(&test.input, most),
        "output": excerpt(&test.output, most),
        "href": in_full.address(task_id),
        "agreed": votes.agreed,
        "outvoted": votes.outvoted,
        "form": form,
    })
}
