//! Puts several mutants that fail into one program, and proves it.
//!
//! Bugs can hide each other. So a combination counts only if it fails, and so does each program
//! with some of its bugs mended. No repair can then pass and leave one of them in.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use bugsmith_edits::proper_subsets;
use bugsmith_judge::{Error, Hunter, MutantLimits, Runner, Sandbox};
use bugsmith_messages::Progress;
use bugsmith_records::{Choice, Decisions, Reason};
use tracing::debug_span;

use crate::Recipe;
use crate::combination::{Combination, CombinationFate};
use crate::draw::Draw;
use crate::mutant::key_of;
use crate::problem::{PlannedProblem, ProblemOutcomes};
use crate::settle::shown_run;

/// Without `max_per_problem`, a problem has so many combinations of each size at most.
pub(crate) const USUAL_COMBINATIONS: usize = 10;
/// A size is given up once it has so many more unproved combinations than proved ones.
pub(crate) const MAX_EXCESS_OF_UNPROVED: usize = 10;

/// What the workers share.
pub(crate) struct Combiner<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) hunter: Option<&'a Hunter>,
    pub(crate) decisions: &'a Decisions,
}

impl Combiner<'_> {
    /// The combinations that were tried, for each of the `problems`.
    pub(crate) fn run_all(
        &self,
        problems: &[PlannedProblem],
        outcomes: &[ProblemOutcomes],
        sandbox: &Sandbox<'_>,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<Combination>>, Error> {
        let mut by_problem = Vec::from_iter(problems.iter().map(|_| Vec::new()));
        if !self.recipe.combines() {
            return Ok(by_problem);
        }
        progress.start("combining", Some(problems.len()));

        // The costliest go first, so that no worker is left alone with one at the end.
        let mut places = Vec::from_iter(0..problems.len());
        places.sort_by_key(|&place| Reverse(outcomes[place].baseline.reference.cpu));
        let finished = sandbox.map(places, |runner, place| {
            let mut search = Search::new(self, &problems[place], &outcomes[place]);
            let combinations = search.run(runner)?;
            progress.advance(1);
            Ok((place, combinations))
        })?;
        for (place, combinations) in finished {
            by_problem[place] = combinations;
        }
        Ok(by_problem)
    }
}

/// The search for one problem's combinations.
struct Search<'a> {
    combiner: &'a Combiner<'a>,
    planned: &'a PlannedProblem,
    limits: MutantLimits,
    /// The sites of the mutants that fail. Excluded ones are among them, so that a reviewer's
    /// decision changes no other draw.
    pool: Vec<usize>,
    /// Whether each program with several bugs that has been run is proved buggy, by its sites.
    is_proved: HashMap<Vec<usize>, bool>,
    /// Those of the problem's programs so far. Two sets of changes can make one program.
    keys: HashSet<String>,
}

impl<'a> Search<'a> {
    fn new(
        combiner: &'a Combiner<'a>,
        planned: &'a PlannedProblem,
        outcomes: &ProblemOutcomes,
    ) -> Self {
        let mut pool = planned.sites_to_run.clone();
        pool.retain(|&site| {
            let outcome = outcomes.mutants[site].as_ref();
            outcome.is_some_and(|outcome| planned.lack_of_proof(outcome).is_none())
        });
        pool.truncate(planned.most_mutants);
        let mutants = planned.reference.mutants.iter();
        Self {
            combiner,
            planned,
            limits: MutantLimits::beside(&outcomes.baseline),
            pool,
            is_proved: HashMap::new(),
            keys: mutants.map(|mutant| mutant.key.clone()).collect(),
        }
    }

    /// Under a cap, the sizes share it evenly. What a large one cannot fill goes to the smaller.
    fn run(&mut self, runner: &mut Runner) -> Result<Vec<Combination>, Error> {
        let recipe = self.combiner.recipe;
        let mut combinations: Vec<Combination> = Vec::new();
        for (smaller_sizes, &size) in recipe.bugs_per_program.iter().enumerate().rev() {
            let kept = combinations.iter().filter(|it| it.is_kept()).count();
            let wanted = match recipe.max_per_problem {
                Some(most) => (most - kept) / (smaller_sizes + 1),
                None => USUAL_COMBINATIONS,
            };
            if size > 1 {
                combinations.extend(self.of_size(runner, size, wanted)?);
            }
        }
        combinations.sort_by_key(|combination| combination.sites.len());
        Ok(combinations)
    }

    fn of_size(
        &mut self,
        runner: &mut Runner,
        size: usize,
        wanted: usize,
    ) -> Result<Vec<Combination>, Error> {
        let planned = self.planned;
        let reference = &planned.reference;
        let pool = self.pool.clone();
        let mut draw = Draw::new(planned, &pool, size, self.combiner.recipe.seed);

        let mut combinations = Vec::new();
        let (mut kept, mut unproved) = (0, 0);
        while kept < wanted
            && unproved < kept + MAX_EXCESS_OF_UNPROVED
            && let Some(sites) = draw.next()
        {
            let own_clean = &reference.program[reference.own_start..];
            let own_buggy = &reference.mutated(&sites)[reference.own_start..];
            let key = key_of(&planned.problem.task_id, own_clean, own_buggy);
            if !self.keys.insert(key.clone()) {
                continue;
            }

            let mut fate = self.prove(runner, &sites)?;
            match (&fate, self.exclusion(&key, &sites)) {
                (CombinationFate::Keep(_), None) => kept += 1,
                (CombinationFate::Keep(outcome), Some(reason)) => {
                    let outcome = Some(outcome.clone());
                    fate = CombinationFate::Drop { reason, outcome };
                    // An excluded problem would otherwise go through all its combinations.
                    unproved += 1;
                }
                _ => unproved += 1,
            }
            combinations.push(Combination { sites, key, fate });
        }
        Ok(combinations)
    }

    fn prove(&mut self, runner: &mut Runner, sites: &[usize]) -> Result<CombinationFate, Error> {
        let planned = self.planned;
        let hunter = self.combiner.hunter;
        let task_id = &planned.problem.task_id;
        let _span = debug_span!("combination", ?task_id, ?sites).entered();

        let outcome = planned.judge(runner, sites, self.limits, hunter)?;
        if let Some(reason) = planned.lack_of_proof(&outcome) {
            let outcome = shown_run(reason, outcome);
            return Ok(CombinationFate::Drop { reason, outcome });
        }

        // Each bug is known to fail by itself.
        for some in proper_subsets(sites)
            .into_iter()
            .filter(|some| some.len() > 1)
        {
            if !self.is_proved.contains_key(&some) {
                let partly_mended = planned.judge(runner, &some, self.limits, hunter)?;
                let is_proved = planned.lack_of_proof(&partly_mended).is_none();
                self.is_proved.insert(some.clone(), is_proved);
            }
            if !self.is_proved[&some] {
                return Ok(CombinationFate::PartlyMended(some));
            }
        }
        Ok(CombinationFate::Keep(outcome))
    }

    /// What is no fair bug by itself is none in a combination either.
    fn exclusion(&self, key: &str, sites: &[usize]) -> Option<Reason> {
        let task_id = &self.planned.problem.task_id;
        let decisions = self.combiner.decisions;
        let is_excluded =
            |key: &str| decisions.choice_for_record(task_id, key) == Some(Choice::Exclude);
        let mutants = &self.planned.reference.mutants;
        if is_excluded(key) {
            Some(Reason::Excluded)
        } else if sites.iter().any(|&site| is_excluded(&mutants[site].key)) {
            Some(Reason::ExcludedBug)
        } else {
            None
        }
    }
}
