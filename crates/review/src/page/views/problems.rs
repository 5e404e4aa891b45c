//! One page of the list of problems, with the strength of their tests.

use bugsmith_files::Error;
use bugsmith_problems::count_own_tests;
use bugsmith_records::problem_key;
use serde_json::{Value, json};

use super::paging::Paging;
use super::set_aside::summary_of_set_aside;
use super::strength::Strength;
use crate::page::index::{Index, ProblemEntry};
use crate::page::problem_filter::{ProblemFilter, ProblemOrder, ProblemView, ShownProblems};
use crate::page::query::Query;
use crate::page::search::Search;
use crate::page::state::ReviewState;

/// What `problems.html` shows.
pub(crate) fn problems(state: &ReviewState, query: &Query<ProblemFilter>) -> Result<Value, Error> {
    let filter = &query.fields;
    let listed = select(state, filter);
    let paging = Paging::new(listed.len(), filter.page);

    let mut rows = Vec::new();
    for (problem, strength) in paging.rows(listed.iter()) {
        rows.push(json!({
            "id": problem.id,
            "title": problem.title,
            "href": ProblemView::default().address(&problem.id),
            "strength": strength,
            "tests": count_tests(&state.index, problem)?,
            "decisions": state.decisions.all_for(&problem_key(&problem.id)),
            "is_decided": state.decided_problems.contains(&problem.id),
        }));
    }

    let page_address = |page| {
        let mut other = filter.clone();
        other.page = Some(page);
        other.address()
    };
    Ok(json!({
        "filter": filter,
        "faults": (!query.faults.is_empty()).then(|| query.faults.join(" ")),
        "set_aside": summary_of_set_aside(&state.index),
        "rows": rows,
        "total": listed.len(),
        "pager": paging.links(page_address),
    }))
}

fn select<'a>(
    state: &'a ReviewState,
    filter: &ProblemFilter,
) -> Vec<(&'a ProblemEntry, Strength<'a>)> {
    let index = &state.index;
    let search = Search::new(filter.q.as_deref().unwrap_or_default());
    let mut listed = Vec::new();
    for &place in &index.orders.by_problem {
        let problem = index.problem_of(&index.records[place]);
        // Each problem has its turn at its first record.
        if problem.places.first() != Some(&place) || !search.is_in_problem(problem) {
            continue;
        }
        let strength = Strength::of(index, problem);
        let is_shown = match filter.show {
            Some(ShownProblems::Kept) => strength.instances > 0,
            Some(ShownProblems::Decided) => state.decided_problems.contains(&problem.id),
            None => true,
        };
        if is_shown {
            listed.push((problem, strength));
        }
    }
    if filter.order != Some(ProblemOrder::Problem) {
        listed.sort_by(|(_, one), (_, other)| one.weaker_first(other));
    }
    listed
}

/// A function's tests are known only from an instance. A contest's are counted in its `testing`.
fn count_tests(index: &Index, problem: &ProblemEntry) -> Result<Option<usize>, Error> {
    if problem.line.is_some() {
        return Ok(None);
    }
    let instance = index.instance_of(problem)?;
    let parsed = instance.and_then(|instance| instance.problem().parse().ok());
    Ok(parsed.and_then(|parsed| count_own_tests(&parsed)))
}
