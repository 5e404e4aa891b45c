//! One problem, with all that a reviewer needs to judge its tests.

use std::collections::BTreeMap;

use bugsmith_files::Error;
use bugsmith_records::{Failure, Fate, Problem, Reason, Tests, problem_key};
use bugsmith_syntax::line_start;
use serde_json::{Value, json};

use super::catches::{Catch, catches};
use super::contest_tests::contest_tests;
use super::parts::{decision_form, excerpt, statement_of};
use super::strength::Strength;
use crate::page::filter::{Filter, Proof};
use crate::page::index::{Content, Index, ProblemEntry};
use crate::page::problem_filter::{ProblemView, anchor_of_test};
use crate::page::state::ReviewState;

/// The tests of HumanEval+ hold their inputs, which can be megabytes.
const MAX_CODE_BYTES_SHOWN: usize = 20_000;
/// What the address calls the code of a function's tests, to have it shown in full.
const WHOLE_CODE: &str = "check";

/// What `problem.html` shows.
pub(crate) fn problem(
    state: &ReviewState,
    view: &ProblemView,
    problem: &ProblemEntry,
) -> Result<Value, Error> {
    let index = &state.index;
    let catches = catches(index, problem, view.is_blind())?;
    let whole = ProblemView {
        from: view.from.clone(),
        ..ProblemView::default()
    };
    let whole_address = whole.address(&problem.id);

    let mut page = json!({
        "id": problem.id,
        "title": problem.title,
        "is_blind": view.is_blind(),
        "record_href": view.from.as_ref().map(|record| format!("/records/{record}")),
        "all_tests_href": view.test.as_ref().map(|_| &whole_address),
        "strength": Strength::of(index, problem),
        "links": links_to_records(problem),
        "form": decision_form(state, &problem_key(&problem.id), &whole_address, view.is_blind()),
    });
    if let Some(contest) = index.contest_of(problem)? {
        page["statement"] = statement_of(&contest);
        page["tests"] = contest_tests(state, view, problem, &catches)?.into();
        page["dispute"] = json!(dispute(index, problem)?);
        page["contest"] = json!(contest);
    } else if let Some(instance) = index.instance_of(problem)?
        && let Ok(parsed) = instance.problem().parse()
    {
        page["function"] = function(view, &parsed, catches);
    }
    Ok(page)
}

/// The input on which accepted programs differ, if that cost the problem its pairs.
fn dispute(index: &Index, problem: &ProblemEntry) -> Result<Option<Failure>, Error> {
    let mut records = index.records_of(problem);
    match records.find(|record| record.reason() == Some(Reason::Disputed)) {
        Some(record) => Ok(Content::read(index, record)?.failure),
        None => Ok(None),
    }
}

fn links_to_records(problem: &ProblemEntry) -> Value {
    let all = Filter::of_problem(&problem.id);
    let kept = Filter {
        show: Some(Fate::Kept),
        ..all.clone()
    };
    let only_generated = Filter {
        proof: Some(Proof::Generated),
        ..all.clone()
    };
    json!({
        "all": all.list_address(),
        "kept": kept.list_address(),
        "only_generated": only_generated.list_address(),
    })
}

/// The reference of a function, and its tests.
fn function(
    view: &ProblemView,
    problem: &Problem,
    mut catches: BTreeMap<String, Vec<Catch>>,
) -> Value {
    let reference = problem.reference();
    let mut start = 0;
    let mut code = Value::Null;
    let mut tests = Vec::new();
    match &problem.tests {
        Tests::Function(given) | Tests::Oracle(given) => {
            let most = match view.test {
                Some(_) => usize::MAX,
                None => MAX_CODE_BYTES_SHOWN,
            };
            code = excerpt(given.code.trim(), most);
        }
        Tests::Pytest(in_project) => {
            start = line_start(&reference, in_project.line);
            for name in &in_project.pytest {
                tests.push(named_test(name, catches.remove(name)));
            }
        }
        Tests::Stdio => {}
    }
    for (name, caught) in catches {
        tests.push(named_test(&name, Some(caught)));
    }

    let in_full = ProblemView {
        test: Some(WHOLE_CODE.to_owned()),
        ..view.clone()
    };
    json!({
        "reference": reference[start..].trim_matches('\n'),
        "code": code,
        "code_href": in_full.address(&problem.task_id),
        "tests": tests,
    })
}

fn named_test(name: &str, catches: Option<Vec<Catch>>) -> Value {
    json!({"name": name, "anchor": anchor_of_test(name), "catches": catches})
}
