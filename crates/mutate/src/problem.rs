//! One problem of a plan: all that is known about it before anything runs.

use std::ops::RangeInclusive;

use bugsmith_judge::{
    Baseline, Doubt, Error, Hunter, Job, MutantLimits, Outcome, Quarry, Runner, Suite,
};
use bugsmith_records::{Problem, Reason, Verdict};
use bugsmith_syntax::{line_start, statement_lines};

use crate::reference::Reference;
use crate::sites::Sites;
use crate::{Recipe, cap};

/// Under a cap, so many mutants are proved for each bug of the largest combination, at least.
const MUTANTS_PER_COMBINED_BUG: usize = 3;

/// At most so many mutants are compiled at once, where that saves time.
const MAX_BATCH: usize = 64;

pub(crate) struct PlannedProblem {
    pub(crate) problem: Problem,
    pub(crate) reference: Reference,
    pub(crate) suite: Suite,
    /// Whether it is a project's function that no test reaches.
    pub(crate) is_unreached: bool,
    /// The indices of the mutants that could become instances: those that are new and have a cut.
    /// Under a cap, they are in the order of their turns.
    pub(crate) sites_to_run: Vec<usize>,
    /// Once so many mutants are kept, no more are run.
    pub(crate) most_mutants: usize,
}

impl PlannedProblem {
    pub(crate) fn new(problem: Problem, suite: Suite, sites: Sites, recipe: &Recipe) -> Self {
        let reference = Reference::new(&problem.task_id, sites, recipe);
        let is_unreached = problem
            .tests
            .in_project()
            .is_some_and(|it| it.pytest.is_empty());

        let mut sites_to_run = Vec::new();
        for (site, mutant) in reference.mutants.iter().enumerate() {
            if !mutant.cuts.is_empty() && !mutant.is_repeat && !is_unreached {
                sites_to_run.push(site);
            }
        }
        let mut most_mutants = sites_to_run.len();
        if let Some(most) = recipe.max_per_problem {
            let mut wanted = most;
            if recipe.combines() {
                wanted = most.max(MUTANTS_PER_COMBINED_BUG * recipe.most_bugs());
            }
            most_mutants = most_mutants.min(wanted);
            sites_to_run.sort_by_cached_key(|&site| {
                cap::mutant_lot(recipe.seed, &reference.mutants[site].key)
            });
        }

        Self {
            is_unreached,
            suite,
            problem,
            reference,
            sites_to_run,
            most_mutants,
        }
    }

    /// A project's tests are known to pass, so its reference only sets the limits of its mutants.
    pub(crate) fn needs_reference_run(&self) -> bool {
        self.problem.tests.in_project().is_none() || !self.sites_to_run.is_empty()
    }

    /// The lines of a project's file of which one must run for a change at these `sites` to show.
    pub(crate) fn lines_of(&self, sites: &[usize]) -> RangeInclusive<usize> {
        let first_line = self.problem.tests.in_project().map_or(1, |it| it.line);
        let program = &self.reference.program;
        let start = line_start(program, first_line);
        let mut first = usize::MAX;
        let mut last = 0;
        for &site in sites {
            let changed = &self.reference.mutants[site].edit.range;
            let lines = statement_lines(
                &program[start..],
                changed.start - start..changed.end - start,
            );
            first = first.min(first_line + lines.start());
            last = last.max(first_line + lines.end());
        }
        first..=last
    }

    /// Runs the program with the changes of these `sites`, which are in the order of the text.
    pub(crate) fn judge(
        &self,
        runner: &mut Runner,
        sites: &[usize],
        limits: MutantLimits,
        hunter: Option<&Hunter>,
    ) -> Result<Outcome, Error> {
        let program = self.reference.mutated(sites);
        let mut job = self.job(&program);
        let batch = match sites {
            [site] => self.batch_with(Some(*site)),
            _ => Vec::new(),
        };
        job.mode.batch = &batch;
        let Some((hunter, function)) = hunter.zip(self.suite.in_project()) else {
            return limits.judge(runner, job);
        };
        let quarry = Quarry {
            job,
            function,
            lines: self.lines_of(sites),
        };
        hunter.judge(runner, &quarry)
    }

    /// The reference and some mutants, among them that of this `site` or else the first to be run.
    /// The batches do not depend on what has been run.
    pub(crate) fn batch_with(&self, site: Option<usize>) -> Vec<String> {
        if !self.suite.gains_by_batches() {
            return Vec::new();
        }
        let mut groups = self
            .sites_to_run
            .chunks(MAX_BATCH.min(2 * self.most_mutants).max(1));
        let group = groups.find(|group| site.is_none_or(|site| group.contains(&site)));
        let mut batch = vec![self.reference.program.clone()];
        for &site in group.unwrap_or_default() {
            batch.push(self.reference.mutated(&[site]));
        }
        batch
    }

    /// Why a program with this `outcome` is not proved buggy, if it is not.
    pub(crate) fn lack_of_proof(&self, outcome: &Outcome) -> Option<Reason> {
        if outcome.passed() {
            Some(Reason::Survived)
        } else if outcome.verdict == Verdict::SyntaxError {
            Some(Reason::SyntaxError)
        } else if let Some(doubt) = outcome.doubt {
            Some(match doubt {
                Doubt::OnlyTheClock => Reason::TooCloseToCall,
                Doubt::UndefinedBehaviour => Reason::UndefinedBehaviour,
            })
        } else if self.suite.needs_failing_test() && outcome.failure.tests.is_empty() {
            Some(Reason::Unfinished)
        } else {
            None
        }
    }

    pub(crate) fn job<'a>(&'a self, program: &'a str) -> Job<'a> {
        Job::new(program, &self.suite).explained()
    }
}

/// What came of the runs of one problem.
pub(crate) struct ProblemOutcomes {
    pub(crate) baseline: Baseline,
    /// One for each site. It is `None` where the mutant was not run.
    pub(crate) mutants: Vec<Option<Outcome>>,
}
