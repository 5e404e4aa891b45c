//! A build from start to end: list the mutants, run them, and keep or drop each.

use std::sync::Arc;
use std::time::Duration;

use bugsmith_judge::{
    Baseline, Coverage, Error, Hunter, MutantLimits, Outcome, PrefixProbe, Sandbox, Suites,
};
use bugsmith_messages::{JobError, Progress};
use bugsmith_records::{
    Candidate, ContestTests, DatasetWriter, Decisions, Funnel, Language, Problem, Project, Reason,
    Verdict,
};
use tracing::debug_span;

use crate::combine::Combiner;
use crate::problem::PlannedProblem;
use crate::sites::Sites;
use crate::{Family, Recipe, cap, prove, settle, size};

/// The reasons for which a site is dropped, in the order in which they apply.
const FUNNEL_STEPS: &[Reason] = &[
    Reason::Unrepeatable,
    Reason::ReferenceFails,
    Reason::LastLine,
    Reason::OnlyClosing,
    Reason::Duplicate,
    Reason::SyntaxError,
    Reason::Survived,
    Reason::TooCloseToCall,
    Reason::UndefinedBehaviour,
    Reason::PartlyMended,
    Reason::Excluded,
    Reason::ExcludedBug,
    Reason::SingleBug,
    Reason::MaxPerProblem,
];

/// The same for the functions of a project.
const PROJECT_FUNNEL_STEPS: &[Reason] = &[
    Reason::Unreached,
    Reason::ReferenceFails,
    Reason::LastLine,
    Reason::OnlyClosing,
    Reason::Duplicate,
    Reason::SyntaxError,
    Reason::Survived,
    Reason::Unfinished,
    Reason::PartlyMended,
    Reason::Excluded,
    Reason::ExcludedBug,
    Reason::SingleBug,
    Reason::MaxPerProblem,
];

/// Every mutant of a problem set, before any is run.
pub struct Plan {
    problems: Vec<PlannedProblem>,
    recipe: Recipe,
    funnel_steps: &'static [Reason],
    hunter: Option<Hunter>,
}

impl Plan {
    /// Finds the sites of each problem that the `recipe` asks for. The functions of a `project`
    /// come with it.
    ///
    /// It refuses a problem whose rows and dropped mutants could take more than so many
    /// `megabytes`, before any mutant is made.
    pub fn of(
        problems: Vec<Problem>,
        project: Option<Project>,
        recipe: &Recipe,
        megabytes: usize,
    ) -> Result<Self, JobError> {
        let mut with_sites = Vec::new();
        for problem in problems {
            let sites = Sites::find(&problem, recipe, None);
            with_sites.push((problem, sites));
        }
        size::check(&with_sites, recipe, megabytes)?;

        let funnel_steps = if project.is_some() {
            PROJECT_FUNNEL_STEPS
        } else {
            FUNNEL_STEPS
        };
        let suites = Suites::new(ContestTests::default(), project);
        let mut planned = Vec::new();
        for (problem, sites) in with_sites {
            let suite = suites.get(&problem)?;
            planned.push(PlannedProblem::new(problem, suite, sites, recipe));
        }
        Ok(Self {
            problems: planned,
            recipe: recipe.clone(),
            funnel_steps,
            hunter: None,
        })
    }

    /// Runs a project's mutants only on the tests that reach their lines, until one fails. Without
    /// this, each is run on all its function's tests.
    pub fn with_coverage(self, coverage: Arc<Coverage>) -> Self {
        Self {
            hunter: Some(Hunter::new(coverage)),
            ..self
        }
    }

    /// About how long one worker would take for the mutants. It is zero without a coverage.
    pub fn estimate(&self) -> Duration {
        let mut time = Duration::ZERO;

        for planned in &self.problems {
            let Some((hunter, function)) = self.hunter.as_ref().zip(planned.suite.in_project())
            else {
                continue;
            };

            for &site in planned.sites_to_run.iter().take(planned.most_mutants) {
                let lines = planned.lines_of(&[site]);
                time += hunter.time_to_judge(function, &lines) * self.runs_per_mutant();
            }
        }
        time
    }

    /// A combination takes about as long as a mutant, for each run of its proof.
    fn runs_per_mutant(&self) -> u32 {
        let sizes = &self.recipe.bugs_per_program;
        let proofs: usize = sizes.iter().map(|size| (1 << size) - size - 1).sum();
        1 + proofs.div_ceil(sizes.len().max(1)) as u32
    }

    /// A funnel with this plan's steps, in which no site has been counted yet.
    pub fn funnel(&self, language: Language) -> Funnel {
        let mut steps = self.funnel_steps.to_vec();
        let recipe = &self.recipe;
        steps.retain(|step| match step {
            Reason::LastLine => recipe.task.is_completion(),
            Reason::OnlyClosing => recipe.refuses_closing_cuts(),
            Reason::PartlyMended | Reason::ExcludedBug | Reason::SingleBug => recipe.combines(),
            Reason::TooCloseToCall => !language.is_python(),
            Reason::UndefinedBehaviour => language == Language::Cpp,
            _ => true,
        });
        let unit = if recipe.combines() {
            "mutants"
        } else {
            "sites"
        };
        let mut funnel = Funnel::new(unit, &steps);
        funnel.problems_read = self.problems.len();
        funnel
    }

    /// Runs the references, and the mutants of those that pass. Problems and sites keep their
    /// order. Under `max_per_problem`, a problem's mutants are run only until it has enough.
    ///
    /// Candidates are made and written for one problem at a time, so that the texts of all mutants
    /// are never in memory together. Returns how many mutants were kept for a time-out.
    pub fn prove(
        self,
        sandbox: &Sandbox<'_>,
        decisions: &Decisions,
        writer: &mut DatasetWriter<'_>,
        progress: &dyn Progress,
    ) -> Result<usize, Error> {
        let Self {
            mut problems,
            recipe,
            hunter,
            ..
        } = self;
        if recipe.same_type_variables && recipe.bugs.contains(&Family::Variable) {
            problems = with_same_type_variables(problems, &recipe, sandbox, progress)?;
        }

        let outcomes = prove::run_all(&problems, hunter.as_ref(), sandbox, decisions, progress)?;
        let any_passes = outcomes.iter().any(|it| it.baseline.reference.passed());
        for (planned, outcomes) in problems.iter().zip(&outcomes) {
            // An empty data set would hide that the machine lacks something.
            if !any_passes && let Some(library) = missing_library(planned, &outcomes.baseline) {
                return Err(Error::lacking(library, &planned.problem));
            }
            warn_about_reference(planned, &outcomes.baseline, progress);
        }

        let combiner = Combiner {
            recipe: &recipe,
            hunter: hunter.as_ref(),
            decisions,
        };
        let combined = combiner.run_all(&problems, &outcomes, sandbox, progress)?;

        if recipe.probe_prefixes {
            progress.start("probing", Some(problems.len()));
        }
        let mut kept_for_timeout = 0;
        for ((planned, outcomes), combinations) in problems.into_iter().zip(outcomes).zip(combined)
        {
            // An unrepeatable reference is never said to fail, since it may pass in the next build.
            let baseline = &outcomes.baseline;
            if !baseline.reference.passed() && baseline.unrepeatable.is_none() {
                writer.count_failed_reference(&planned.problem.task_id);
            }
            let limits = MutantLimits::beside(baseline);

            let kept = combinations.iter().filter(|it| it.is_kept()).count();
            let mut candidates = settle::candidates(&planned, outcomes, decisions, &recipe, kept);
            if let Some(most) = recipe.max_per_problem {
                cap::apply(&mut candidates, most, recipe.seed);
            }
            if recipe.probe_prefixes {
                probe_prefixes(&planned, limits, &mut candidates, sandbox)?;
                progress.advance(1);
            }
            let combinations = combinations
                .into_iter()
                .map(|it| it.into_candidate(&planned));
            for candidate in candidates.into_iter().chain(combinations) {
                match candidate {
                    Candidate::Kept(kept) => {
                        kept_for_timeout += usize::from(kept.verdict == Verdict::Timeout);
                        writer.keep(&planned.problem, &kept)?;
                    }
                    Candidate::Dropped(dropped) => writer.drop(&dropped)?,
                }
            }
        }
        Ok(kept_for_timeout)
    }
}

/// Finds out which buggy prefixes of a problem's kept `candidates` are dead.
fn probe_prefixes(
    planned: &PlannedProblem,
    limits: MutantLimits,
    candidates: &mut [Candidate],
    sandbox: &Sandbox<'_>,
) -> Result<(), Error> {
    let problem = &planned.problem;
    let probe = PrefixProbe::of_mutants(&problem.reference(), &planned.suite, limits);
    sandbox.map(candidates, |runner, candidate| {
        if let Candidate::Kept(kept) = candidate {
            let _span =
                debug_span!("mutant", task_id = ?problem.task_id, key = %kept.key).entered();
            kept.liveness = probe.probe(runner, &kept.clean, &kept.buggy, &kept.cuts)?;
        }
        Ok(())
    })?;
    Ok(())
}

/// Plans each problem again, now that a run of its reference can show the variables' types. No
/// problem gains a site, so its size limit still holds.
fn with_same_type_variables(
    problems: Vec<PlannedProblem>,
    recipe: &Recipe,
    sandbox: &Sandbox<'_>,
    progress: &dyn Progress,
) -> Result<Vec<PlannedProblem>, Error> {
    progress.start("types", Some(problems.len()));
    sandbox.map(problems, |runner, planned| {
        if !planned.needs_reference_run() {
            progress.advance(1);
            return Ok(planned);
        }
        let problem = planned.problem;
        let _span = debug_span!("types", task_id = ?problem.task_id).entered();
        let program = &planned.reference.program;
        let types = runner.variable_types(program, &planned.suite)?;
        let sites = Sites::find(&problem, recipe, Some(&types));
        progress.advance(1);
        Ok(PlannedProblem::new(problem, planned.suite, sites, recipe))
    })
}

fn missing_library<'a>(planned: &PlannedProblem, baseline: &'a Baseline) -> Option<&'a str> {
    let library = baseline.reference.missing_module();
    library.filter(|_| !planned.problem.language.is_python())
}

/// Tells the user of a problem that gives no instances, or fewer than it should.
fn warn_about_reference(planned: &PlannedProblem, baseline: &Baseline, progress: &dyn Progress) {
    let task_id = &planned.problem.task_id;
    let outcome = &baseline.reference;
    if let Some(cause) = &baseline.unrepeatable {
        progress.warn(&format!("{task_id} yields nothing: {cause}"));
    } else if !outcome.passed() && !planned.problem.has_reference() {
        progress.warn(&format!("{task_id} yields nothing: it has no solution"));
    } else if let Some(library) = missing_library(planned, baseline) {
        progress.warn(&format!(
            "{task_id} yields nothing: it needs the library `{library}`; see --library"
        ));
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
