//! Takes settled pairs in order, applies the rules that depend on earlier pairs, and hands them on.

use std::sync::Arc;

use bugsmith_files::Error as FileError;
use bugsmith_messages::Progress;
use bugsmith_records::{
    Choice, ContestRow, Decisions, Dropped, IoTest, Kept, Liveness, Problem, TestedProblem,
};

use crate::Error;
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

/// Takes what a build hands on.
pub trait Sink {
    fn add(&mut self, output: Output<'_>) -> Result<(), FileError>;

    /// Takes a kept pair whose prefix was probed. By default, it is passed to `add` like any other.
    fn add_probed(
        &mut self,
        problem: &Problem,
        kept: Box<Kept>,
        _found: Liveness,
    ) -> Result<(), FileError> {
        self.add(Output::Kept(problem, kept))
    }

    /// It is called after a problem's last pair, with all that is then known of its tests.
    fn end_problem(&mut self, problem: &TestedProblem) -> Result<(), FileError>;
}

/// Turns settled pairs into [`Output`]s and warnings. The pairs of a problem must come together.
pub(crate) struct Collector<'a> {
    decisions: &'a Decisions,
    progress: &'a dyn Progress,
    sink: &'a mut dyn Sink,
    current: CurrentProblem<'a>,
}

/// What is known about the problem whose pairs are arriving.
#[derive(Default)]
struct CurrentProblem<'a> {
    /// There is none before the first pair.
    problem: Option<Arc<PreparedProblem<'a>>>,
    has_sent_tests: bool,
    prefix_groups: PrefixGroups,
}

impl<'a> Collector<'a> {
    pub(crate) fn new(
        decisions: &'a Decisions,
        progress: &'a dyn Progress,
        sink: &'a mut dyn Sink,
    ) -> Self {
        Self {
            decisions,
            progress,
            sink,
            current: CurrentProblem::default(),
        }
    }

    /// Takes the next pair.
    pub(crate) fn add(
        &mut self,
        problem: &Arc<PreparedProblem<'a>>,
        settled: Settled,
    ) -> Result<(), Error> {
        let current = self.current.problem.as_ref();
        if !current.is_some_and(|current| Arc::ptr_eq(current, problem)) {
            self.end_problem()?;
            self.current.problem = Some(Arc::clone(problem));
            self.send(Output::Problem(&problem.row))?;
        }
        if settled.was_run() && !self.current.has_sent_tests {
            let tests: Vec<IoTest> = problem.all_tests()?.cloned().collect();
            self.send(Output::Tests(&problem.row.task_id, &tests))?;
            self.current.has_sent_tests = true;
        }

        match settled {
            Settled::Dropped(dropped) => self.add_dropped(dropped),
            Settled::Proved(proved) => self.add_proved(problem, *proved),
        }
    }

    /// It must also be called after the last pair.
    pub(crate) fn end_problem(&mut self) -> Result<(), Error> {
        let ended = std::mem::take(&mut self.current);
        for warning in ended.prefix_groups.warnings() {
            self.progress.warn(&warning);
        }
        if let Some(problem) = ended.problem {
            self.sink
                .end_problem(&problem.summary(ended.has_sent_tests)?)?;
        }
        Ok(())
    }

    fn add_dropped(&mut self, dropped: Box<Dropped>) -> Result<(), Error> {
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
        let ProvedPair {
            examined,
            splice,
            liveness,
        } = proved;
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
        match liveness {
            Some(found) => Ok(self.sink.add_probed(&row, kept, found)?),
            None => self.send(Output::Kept(&row, kept)),
        }
    }

    fn send(&mut self, output: Output<'_>) -> Result<(), Error> {
        Ok(self.sink.add(output)?)
    }
}
