//! Takes settled pairs in order, applies the rules that depend on earlier pairs, and hands them on.

use bugsmith_records::{Choice, ContestRow, Decisions, Dropped, IoTest, Kept, Problem, Progress};

use crate::Error;
use crate::missing_packages::MissingPackages;
use crate::prefix_groups::PrefixGroups;
use crate::problem::PreparedProblem;
use crate::settle::{ProvedPair, Settled};

/// What a build hands on, problem by problem.
#[derive(Debug)]
pub enum Output<'a> {
    /// It comes before a problem's first pair.
    Problem(&'a ContestRow),
    /// A task id and its tests. They come before the first pair of that problem that was run.
    Tests(&'a str, &'a [IoTest]),
    /// A pair that becomes an instance. The problem's solution is the pair's accepted program.
    Kept(&'a Problem, Box<Kept>),
    /// A pair that was left out, with the reason.
    Dropped(Box<Dropped>),
}

/// Turns settled pairs into [`Output`]s and warnings. The pairs of a problem must come together.
pub(crate) struct Collector<'a, Sink> {
    decisions: &'a Decisions,
    progress: &'a dyn Progress,
    sink: Sink,
    current: CurrentProblem,
    missing_packages: MissingPackages,
}

/// What is known about the problem whose pairs are arriving.
#[derive(Default)]
struct CurrentProblem {
    task_id: String,
    has_sent_tests: bool,
    prefix_groups: PrefixGroups,
}

impl<'a, Sink> Collector<'a, Sink>
where
    Sink: FnMut(Output<'_>) -> Result<(), bugsmith_records::Error>,
{
    pub(crate) fn new(decisions: &'a Decisions, progress: &'a dyn Progress, sink: Sink) -> Self {
        Self {
            decisions,
            progress,
            sink,
            current: CurrentProblem::default(),
            missing_packages: MissingPackages::default(),
        }
    }

    /// Takes the next pair.
    pub(crate) fn add(
        &mut self,
        problem: &PreparedProblem<'_>,
        settled: Settled,
    ) -> Result<(), Error> {
        let task_id = &problem.row.task_id;
        if *task_id != self.current.task_id {
            self.end_problem();
            self.start_problem(&problem.row)?;
        }
        if settled.was_run() && !self.current.has_sent_tests {
            self.send(Output::Tests(task_id, &problem.tests()?.list))?;
            self.current.has_sent_tests = true;
        }

        match settled {
            Settled::Dropped(dropped) => self.add_dropped(dropped),
            Settled::Proved(proved) => self.add_proved(problem, *proved),
        }
    }

    /// Gives the warnings that are left once every pair has been added.
    pub(crate) fn finish(self) {
        self.end_problem();
        if let Some(warning) = self.missing_packages.warning() {
            self.progress.warn(&warning);
        }
    }

    fn start_problem(&mut self, row: &ContestRow) -> Result<(), Error> {
        self.current = CurrentProblem {
            task_id: row.task_id.clone(),
            ..CurrentProblem::default()
        };
        self.send(Output::Problem(row))
    }

    fn end_problem(&self) {
        for warning in self.current.prefix_groups.warnings() {
            self.progress.warn(&warning);
        }
    }

    fn add_dropped(&mut self, dropped: Box<Dropped>) -> Result<(), Error> {
        self.missing_packages.count(&dropped);
        if self.decisions.choice(&dropped.key) == Some(Choice::Exclude) {
            let groups = &mut self.current.prefix_groups;
            let group = groups.group(&dropped.clean_prompt, &dropped.buggy_prompt);
            group.excluded_key = Some(dropped.key.clone());
        }
        self.send(Output::Dropped(dropped))
    }

    fn add_proved(
        &mut self,
        problem: &PreparedProblem<'_>,
        proved: ProvedPair,
    ) -> Result<(), Error> {
        let ProvedPair { examined, splice } = proved;
        let cut = &examined.cut;
        let groups = &mut self.current.prefix_groups;
        let group = groups.group(cut.accepted.prefix(), cut.rejected.prefix());

        let choice = self.decisions.choice(&examined.key);
        if let Err(reason) = group.admit(&examined.key, choice) {
            let dropped = examined.into_dropped(problem, reason, Some(splice));
            return self.send(Output::Dropped(dropped));
        }

        let row = examined.as_problem(problem);
        let kept = examined.into_kept(problem, splice);
        self.send(Output::Kept(&row, kept))
    }

    fn send(&mut self, output: Output<'_>) -> Result<(), Error> {
        Ok((self.sink)(output)?)
    }
}
