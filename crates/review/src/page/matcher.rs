//! Tries a filter on every record, apart from its `sample`.

use std::convert::Infallible;
use std::ops::Range;

use bugsmith_records::Reason;
use serde::Serialize;

use super::filter::{Filter, Scope};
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

/// Whether a record meets a filter, and where its search found the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Match {
    No,
    /// The filter has no search.
    Unsearched,
    Code,
    /// A title or an id.
    Name,
    Reason,
    /// It is left out, and a search of the reasons would find it.
    OnlyReason,
}

impl Match {
    pub(super) fn is_admitted(self) -> bool {
        !matches!(self, Self::No | Self::OnlyReason)
    }
}

/// What a problem settles for all of its records.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ProblemMatch {
    /// The filter asks for another problem.
    Excluded,
    /// The problem's id or title holds the text that is searched for.
    Found,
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
    pub(super) fn match_all(&self) -> Vec<Match> {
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

    fn match_part(&self, places: Range<usize>) -> Vec<Match> {
        let records = &self.state.index.records[places.clone()];
        let statuses = &self.state.statuses[places];
        records
            .iter()
            .zip(statuses)
            .map(|(record, &status)| self.matches(record, status))
            .collect()
    }

    pub(super) fn matches(&self, record: &Record, status: DecisionStatus) -> Match {
        let problem = self.problems[record.problem];
        if problem == ProblemMatch::Excluded
            || (self.heeds_decisions && !self.filter.admits_review(record, status))
            || !self.filter.admits(record)
        {
            return Match::No;
        }
        if self.search.is_empty() {
            return Match::Unsearched;
        }

        let scope = self.filter.scope;
        if scope != Some(Scope::Reasons) && self.search.is_in_code(record) {
            Match::Code
        } else if scope.is_none()
            && (problem == ProblemMatch::Found || self.search.is_in_ids(record))
        {
            Match::Name
        } else if !self.is_in_reasons(record, status) {
            Match::No
        } else if scope == Some(Scope::Reasons) {
            Match::Reason
        } else {
            Match::OnlyReason
        }
    }

    fn is_in_reasons(&self, record: &Record, status: DecisionStatus) -> bool {
        if let Some(reason) = record.reason()
            && self.found_reasons.contains(&reason)
        {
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
    if !search.is_empty() && search.is_in_problem(problem) {
        ProblemMatch::Found
    } else {
        ProblemMatch::NotFound
    }
}
