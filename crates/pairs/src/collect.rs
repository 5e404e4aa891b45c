//! Takes settled pairs in order, applies the rules that depend on earlier pairs, and writes them.

use std::sync::Arc;

use bugsmith_messages::Progress;
use bugsmith_records::{
    Choice, DatasetWriter, Decisions, Dropped, OutputFile, OutputFolder, Task, files,
};

use crate::Error;
use crate::prefix_groups::PrefixGroups;
use crate::problem::PreparedProblem;
use crate::settle::{ProvedPair, Settled};

/// Turns settled pairs into rows and warnings. The pairs of a problem must come together.
pub(crate) struct Collector<'a, 'w> {
    task: Task,
    decisions: &'a Decisions,
    progress: &'a dyn Progress,
    writer: &'a mut DatasetWriter<'w>,
    /// A set of contest problems has these two files more than other data sets.
    problems: OutputFile,
    tests: OutputFile,
    current: CurrentProblem<'a>,
}

/// What is known about the problem whose pairs are arriving.
#[derive(Default)]
struct CurrentProblem<'a> {
    /// There is none before the first pair.
    problem: Option<Arc<PreparedProblem<'a>>>,
    has_written_tests: bool,
    instances: usize,
    prefix_groups: PrefixGroups,
}

impl<'a, 'w> Collector<'a, 'w> {
    pub(crate) fn new(
        task: Task,
        decisions: &'a Decisions,
        progress: &'a dyn Progress,
        writer: &'a mut DatasetWriter<'w>,
        folder: &OutputFolder,
    ) -> Result<Self, Error> {
        Ok(Self {
            task,
            decisions,
            progress,
            writer,
            problems: folder.create(files::PROBLEMS)?,
            tests: folder.create(files::TESTS)?,
            current: CurrentProblem::default(),
        })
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
            self.writer.count_problem();
        }
        if settled.was_run() && !self.current.has_written_tests {
            for test in problem.all_tests()? {
                self.tests.write_row(&problem.row_of(test))?;
            }
            for key in problem.keys_of_generated_tests() {
                self.writer.count_generated_test(key);
            }
            self.current.has_written_tests = true;
        }

        match settled {
            Settled::Dropped(dropped) => self.add_dropped(dropped),
            Settled::Proved(proved) => self.add_proved(problem, *proved),
        }
    }

    /// Completes the files, after the last pair.
    pub(crate) fn finish(mut self, folder: &mut OutputFolder) -> Result<(), Error> {
        self.end_problem()?;
        folder.finish(self.problems)?;
        Ok(folder.finish(self.tests)?)
    }

    fn end_problem(&mut self) -> Result<(), Error> {
        let ended = std::mem::take(&mut self.current);
        for warning in ended.prefix_groups.warnings() {
            self.progress.warn(&warning);
        }
        if let Some(problem) = ended.problem {
            let row = problem.summary(ended.has_written_tests)?;
            if let Some(testing) = &row.tests {
                self.writer.count_tests(testing, ended.instances);
            }
            self.problems.write_row(&row)?;
        }
        Ok(())
    }

    fn add_dropped(&mut self, dropped: Box<Dropped>) -> Result<(), Error> {
        if self.decisions.choice(&dropped.key) == Some(Choice::Exclude) {
            let groups = &mut self.current.prefix_groups;
            let group = groups.group(&dropped.clean_prompt, &dropped.buggy_prompt);
            group.excluded_key = Some(dropped.key.clone());
        }
        Ok(self.writer.drop(&dropped)?)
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
            kind,
        } = proved;
        let cut = &examined.cut;
        let groups = &mut self.current.prefix_groups;
        let group = groups.group(cut.accepted.prefix(), cut.rejected.prefix());

        let task_id = &problem.row.task_id;
        let choice = self.decisions.choice_for_record(task_id, &examined.key);
        if let Err(reason) = group.admit(&examined.key, choice) {
            let dropped = examined.into_dropped(problem, reason, Some(splice));
            return Ok(self.writer.drop(&dropped)?);
        }

        let row = examined.as_problem(problem);
        let kept = examined.into_kept(problem, splice, liveness, kind, self.task);
        self.current.instances += kept.cuts.len();
        Ok(self.writer.keep(&row, &kept)?)
    }
}
