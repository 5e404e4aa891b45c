//! One problem of a plan: all that is known about it before anything runs.

use bugsmith_records::Problem;
use bugsmith_sandbox::Tests;

use crate::Recipe;
use crate::mutant::Reference;

pub(crate) struct PlannedProblem {
    pub(crate) problem: Problem,
    pub(crate) reference: Reference,
    pub(crate) tests: Tests,
}

impl PlannedProblem {
    pub(crate) fn new(problem: Problem, recipe: &Recipe) -> Self {
        Self {
            reference: Reference::new(&problem, recipe),
            tests: Tests::function(&problem.test, &problem.entry_point).explained(),
            problem,
        }
    }

    /// The indices of the mutants that could become instances: those that are new and have a cut.
    pub(crate) fn sites_to_run(&self) -> Vec<usize> {
        let mut sites = Vec::new();
        for (site, mutant) in self.reference.mutants.iter().enumerate() {
            if !mutant.cuts.is_empty() && !mutant.is_repeat {
                sites.push(site);
            }
        }
        sites
    }
}
