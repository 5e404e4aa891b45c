//! Tries a filter on every record, apart from its `sample`.

use std::convert::Infallible;
use std::ops::Range;

use bugsmith_records::Reason;

use super::filter::Filter;
use super::index::{ProblemEntry, Record};
use super::parallel::workers;
use super::search::Search;
use super::state::{DecisionStatus, ReviewState};

/// For fewer records, another thread would cost more than it saves.
const MIN_RECORDS_PER_WORKER: usize = 10_000;

/// A filter, with the work done that need not be repeated for each record.
pub(super) struct Matcher<'a> {
    state: &'a ReviewState,
    filter: &'a Filter,
    heeds_decisions: bool,
    search: Search,
    /// One for each of the index's problems.
    problems: Vec<ProblemMatch>,
    /// The build's reasons for dropping in which the search finds its text.
    found_reasons: Vec<Reason>,
}

/// What a problem settles for all of its records.
#[derive(Clone, Copy)]
enum ProblemMatch {
    /// The filter asks for another problem.
    Excluded,
    /// The problem's id or title holds the text that is searched for.
    Found,
    /// Each record must be searched.
    NotFound,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(state: &'a ReviewState, filter: &'a Filter) -> Self {
        let search = Search::new(filter.q.as_deref().unwrap_or_default());
        let mut problems = Vec::new();
        for problem in &state.index.problems {
            problems.push(match_problem(problem, filter, &search));
        }
        let mut found_reasons = Vec::new();
        for (step, _left) in state.index.funnel.losses() {
            if search.is_in_reason(step.reason) {
                found_reasons.push(step.reason);
            }
        }
        Self {
            state,
            filter,
            heeds_decisions: true,
            search,
            problems,
            found_reasons,
        }
    }

    /// One whose answers no decision can change. It passes over `review`, and does not search
    /// reviewers' reasons.
    pub(super) fn ignoring_decisions(state: &'a ReviewState, filter: &'a Filter) -> Self {
        Self {
            heeds_decisions: false,
            ..Self::new(state, filter)
        }
    }

    /// Gives an answer for each place. A search reads every record's text, so the cores share the
    /// records, and visit them as they lie in memory whatever order was asked for.
    pub(super) fn match_all(&self) -> Vec<bool> {
        let count = self.state.index.records.len();
        let part_length = count.div_ceil(workers()).max(MIN_RECORDS_PER_WORKER);
        let parts = (0..count)
            .step_by(part_length)
            .map(|start| start..count.min(start + part_length));

        let Ok(answers) = bugsmith_workers::map(parts.len(), parts, |places| {
            Ok::<_, Infallible>(self.match_part(places))
        });
        answers.concat()
    }

    fn match_part(&self, places: Range<usize>) -> Vec<bool> {
        let records = &self.state.index.records[places.clone()];
        let statuses = &self.state.statuses[places];
        records
            .iter()
            .zip(statuses)
            .map(|(record, &status)| self.matches(record, status))
            .collect()
    }

    fn matches(&self, record: &Record, status: DecisionStatus) -> bool {
        if self.heeds_decisions && !self.filter.admits_review(record, status) {
            return false;
        }
        match self.problems[record.problem] {
            ProblemMatch::Excluded => false,
            ProblemMatch::Found => self.filter.admits(record),
            ProblemMatch::NotFound => {
                self.filter.admits(record) && self.search_finds(record, status)
            }
        }
    }

    fn search_finds(&self, record: &Record, status: DecisionStatus) -> bool {
        if let Some(reason) = record.reason()
            && self.found_reasons.contains(&reason)
        {
            return true;
        }
        if self.search.is_in_record(record) {
            return true;
        }
        // The status spares an undecided record the look-up of its key.
        if !self.heeds_decisions || !status.is_decided() {
            return false;
        }
        let decisions = self.state.decisions.all_for(&record.key);
        decisions
            .iter()
            .filter_map(|decision| decision.reason.as_deref())
            .any(|reason| self.search.is_in(reason))
    }
}

fn match_problem(problem: &ProblemEntry, filter: &Filter, search: &Search) -> ProblemMatch {
    if let Some(id) = &filter.problem
        && !id.trim().eq_ignore_ascii_case(&problem.id)
    {
        return ProblemMatch::Excluded;
    }
    let title = problem.title.as_deref().unwrap_or_default();
    if search.is_in(&problem.id) || search.is_in(title) {
        ProblemMatch::Found
    } else {
        ProblemMatch::NotFound
    }
}
