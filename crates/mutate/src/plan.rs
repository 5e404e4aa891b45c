//! A build from start to end: list the mutants, run them, and keep or drop each.

use bugsmith_messages::Progress;
use bugsmith_records::{Candidate, Decisions, Funnel, Liveness, Problem, ProblemKind, Reason};
use bugsmith_sandbox::{Baseline, Error, MutantLimits, Outcome, PrefixProbe, Sandbox, Tests};
use tracing::debug_span;

use crate::problem::PlannedProblem;
use crate::prove::{self, ProblemOutcomes};
use crate::sites::Sites;
use crate::{Family, Recipe, TooLarge, cap, settle, size};

/// The reasons for which a site is dropped, in the order in which they apply.
const FUNNEL_STEPS: &[Reason] = &[
    Reason::Unrepeatable,
    Reason::ReferenceFails,
    Reason::LastLine,
    Reason::Duplicate,
    Reason::SyntaxError,
    Reason::Survived,
    Reason::Excluded,
    Reason::MaxPerProblem,
];

/// The same for the functions of a project.
const PROJECT_FUNNEL_STEPS: &[Reason] = &[
    Reason::Unreached,
    Reason::ReferenceFails,
    Reason::LastLine,
    Reason::Duplicate,
    Reason::SyntaxError,
    Reason::Survived,
    Reason::Unfinished,
    Reason::Excluded,
    Reason::MaxPerProblem,
];

/// Every mutant of a problem set, before any is run.
pub struct Plan {
    problems: Vec<PlannedProblem>,
    recipe: Recipe,
    funnel_steps: &'static [Reason],
}

/// A problem, and what became of each of its sites.
#[derive(Debug)]
pub struct Proved {
    pub problem: Problem,
    /// If the reference fails its own tests, every site is dropped.
    pub reference_passes: bool,
    /// One for each site, in order.
    pub candidates: Vec<Candidate>,
    tests: Tests,
    limits: MutantLimits,
}

impl Proved {
    /// Finds out which buggy prefixes are dead. There is a list for each candidate, with an entry
    /// for each of its cuts.
    pub fn probe_prefixes(&self, sandbox: &Sandbox) -> Result<Vec<Vec<Liveness>>, Error> {
        let probe = if self.problem.kind() == ProblemKind::Project {
            PrefixProbe::in_project(&self.tests, self.limits)
        } else {
            PrefixProbe::of_function(&self.problem, self.limits)
        };
        sandbox.map(&self.candidates, |runner, candidate| {
            let Candidate::Kept(kept) = candidate else {
                return Ok(Vec::new());
            };
            let _span =
                debug_span!("mutant", task_id = ?self.problem.task_id, key = %kept.key).entered();
            probe.probe(runner, &kept.clean, &kept.buggy, &kept.cuts)
        })
    }
}

impl Plan {
    /// Finds the sites of each problem that the `recipe` asks for.
    pub fn new(problems: Vec<Problem>, recipe: &Recipe) -> Self {
        Self::from_sites(find_sites(problems, recipe), recipe)
    }

    /// Like [`new`](Self::new), but refuses a problem whose rows and dropped mutants could take
    /// more than so many `megabytes`. The refusal comes before any mutant is made.
    pub fn with_size_limit(
        problems: Vec<Problem>,
        recipe: &Recipe,
        megabytes: usize,
    ) -> Result<Self, TooLarge> {
        let problems = find_sites(problems, recipe);
        size::check(&problems, recipe, megabytes)?;
        Ok(Self::from_sites(problems, recipe))
    }

    /// Like [`with_size_limit`](Self::with_size_limit), for the functions of a project. Each comes
    /// with the tests that reach it.
    pub fn of_project(
        functions: Vec<(Problem, Tests)>,
        recipe: &Recipe,
        megabytes: usize,
    ) -> Result<Self, TooLarge> {
        let (problems, tests): (Vec<Problem>, Vec<Tests>) = functions.into_iter().unzip();
        let problems = find_sites(problems, recipe);
        size::check(&problems, recipe, megabytes)?;

        let mut planned = Vec::new();
        for ((problem, sites), tests) in problems.into_iter().zip(tests) {
            planned.push(PlannedProblem::new(problem, tests, sites, recipe));
        }
        Ok(Self {
            problems: planned,
            recipe: recipe.clone(),
            funnel_steps: PROJECT_FUNNEL_STEPS,
        })
    }

    fn from_sites(problems: Vec<(Problem, Sites)>, recipe: &Recipe) -> Self {
        let mut planned = Vec::new();
        for (problem, sites) in problems {
            let tests = Tests::function(&problem.test, &problem.entry_point).explained();
            planned.push(PlannedProblem::new(problem, tests, sites, recipe));
        }
        Self {
            problems: planned,
            recipe: recipe.clone(),
            funnel_steps: FUNNEL_STEPS,
        }
    }

    /// A funnel with this plan's steps, in which no site has been counted yet.
    pub fn funnel(&self) -> Funnel {
        let mut funnel = Funnel::new("sites", self.funnel_steps);
        funnel.problems_read = self.problems.len();
        funnel
    }

    /// Runs the references, and the mutants of those that pass. Problems and sites keep their
    /// order. Under `max_per_problem`, a problem's mutants are run only until it has enough.
    ///
    /// All runs are over when this returns. The iterator makes the candidates of one problem at a
    /// time, so that the texts of all mutants are never in memory together.
    pub fn prove<'a>(
        self,
        sandbox: &Sandbox,
        decisions: &'a Decisions,
        progress: &dyn Progress,
    ) -> Result<impl Iterator<Item = Proved> + use<'a>, Error> {
        let Self {
            mut problems,
            recipe,
            ..
        } = self;
        if recipe.same_type_variables && recipe.bugs.contains(&Family::Variable) {
            problems = with_same_type_variables(problems, &recipe, sandbox, progress)?;
        }

        let outcomes = prove::run_all(&problems, sandbox, decisions, progress)?;
        for (planned, outcomes) in problems.iter().zip(&outcomes) {
            warn_about_reference(planned, &outcomes.baseline, progress);
        }

        Ok(problems
            .into_iter()
            .zip(outcomes)
            .map(move |(planned, outcomes)| conclude(planned, outcomes, &recipe, decisions)))
    }
}

fn find_sites(problems: Vec<Problem>, recipe: &Recipe) -> Vec<(Problem, Sites)> {
    let mut with_sites = Vec::new();
    for problem in problems {
        let sites = Sites::find(&problem, recipe, None);
        with_sites.push((problem, sites));
    }
    with_sites
}

/// Plans each problem again, now that a run of its reference can show the variables' types. No
/// problem gains a site, so its size limit still holds.
fn with_same_type_variables(
    problems: Vec<PlannedProblem>,
    recipe: &Recipe,
    sandbox: &Sandbox,
    progress: &dyn Progress,
) -> Result<Vec<PlannedProblem>, Error> {
    progress.start("types", Some(problems.len()));
    sandbox.map(problems, |runner, planned| {
        if planned.tests.are_of_project() && planned.sites_to_run.is_empty() {
            progress.advance(1);
            return Ok(planned);
        }
        let problem = planned.problem;
        let _span = debug_span!("types", task_id = ?problem.task_id).entered();
        let program = &planned.reference.program;
        let types = if problem.kind() == ProblemKind::Project {
            runner.variable_types_in_project(program, &planned.tests)?
        } else {
            runner.variable_types(program, &problem)?
        };
        let sites = Sites::find(&problem, recipe, Some(&types));
        progress.advance(1);
        Ok(PlannedProblem::new(problem, planned.tests, sites, recipe))
    })
}

/// Tells the user of a problem that gives no instances, or fewer than it should.
fn warn_about_reference(planned: &PlannedProblem, baseline: &Baseline, progress: &dyn Progress) {
    let task_id = &planned.problem.task_id;
    let outcome = &baseline.reference;
    if let Some(cause) = &baseline.unrepeatable {
        progress.warn(&format!("{task_id} yields nothing: {cause}"));
    } else if !outcome.passed() {
        let failure = describe_failure(outcome);
        progress.warn(&format!(
            "{task_id} yields nothing: its reference fails its own tests ({failure})"
        ));
    } else if planned.reference.parsed_in_part {
        progress.warn(&format!(
            "{task_id}: tree-sitter could not parse all of the reference, so sites may be missing"
        ));
    }
}

/// The verdict, the message and the failing test, on one line.
fn describe_failure(outcome: &Outcome) -> String {
    let verdict = outcome.verdict.to_string();
    let mut parts = vec![verdict.as_str()];
    if let Some(message) = &outcome.failure.message {
        parts.push(first_line(message));
    }
    if let Some(test) = &outcome.failure.test {
        parts.push(first_line(test));
    }
    parts.join("; ")
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Keeps or drops each site of a problem whose runs are over.
fn conclude(
    planned: PlannedProblem,
    outcomes: ProblemOutcomes,
    recipe: &Recipe,
    decisions: &Decisions,
) -> Proved {
    // An unrepeatable reference is never said to fail, since it may pass in the next build.
    let baseline = &outcomes.baseline;
    let reference_passes = baseline.reference.passed() || baseline.unrepeatable.is_some();
    let limits = MutantLimits::beside(baseline);
    let mut candidates = settle::candidates(&planned, outcomes, decisions, recipe.max_per_problem);
    if let Some(most) = recipe.max_per_problem {
        cap::apply(&mut candidates, most, recipe.seed);
    }
    Proved {
        problem: planned.problem,
        reference_passes,
        candidates,
        tests: planned.tests,
        limits,
    }
}
