//! The order in which references and mutants are run.
//!
//! A mutant's limits follow from what its reference cost, so the references come first. But a few
//! of them take seconds, and the other workers must not wait for those. So each reference releases
//! its mutants as soon as it has passed. Of the released mutants, those with the costliest
//! reference run first, so that no worker is left alone with slow ones at the end.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use bugsmith_judge::MutantLimits;

/// What a worker is to run next.
pub(crate) enum Run {
    Reference(ReferenceRun),
    Mutant(MutantRun),
}

pub(crate) struct ReferenceRun {
    /// The problem's index in the plan.
    pub(crate) problem: usize,
    /// Takes the mutants that are to run. The schedule waits for more until it is dropped.
    schedule: Sender<MutantRun>,
}

impl ReferenceRun {
    /// Adds a mutant of this reference to the schedule.
    pub(crate) fn release(&self, mutant: MutantRun) {
        // This fails only if an error elsewhere has ended the build.
        let _ = self.schedule.send(mutant);
    }
}

pub(crate) struct MutantRun {
    /// The problem's index in the plan.
    pub(crate) problem: usize,
    /// The mutant's index in its problem.
    pub(crate) site: usize,
    pub(crate) limits: MutantLimits,
    /// The best guess at how long the mutant will take.
    pub(crate) reference_cpu: Duration,
}

/// The greatest runs first. The indices only break ties.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    reference_cpu: Duration,
    problem: usize,
    site: usize,
}

/// Gives every reference in the plan's order, and then the mutants that they release.
pub(crate) struct Schedule {
    references: std::vec::IntoIter<ReferenceRun>,
    released: Receiver<MutantRun>,
    waiting: BTreeMap<Priority, MutantRun>,
}

impl Schedule {
    pub(crate) fn new(problem_count: usize) -> Self {
        let (sender, released) = channel();
        let mut references = Vec::new();
        for problem in 0..problem_count {
            references.push(ReferenceRun {
                problem,
                schedule: sender.clone(),
            });
        }
        Self {
            references: references.into_iter(),
            released,
            waiting: BTreeMap::new(),
        }
    }

    fn next_mutant(&mut self) -> Option<MutantRun> {
        for mutant in self.released.try_iter() {
            let priority = Priority {
                reference_cpu: mutant.reference_cpu,
                problem: mutant.problem,
                site: mutant.site,
            };
            self.waiting.insert(priority, mutant);
        }
        if let Some((_, costliest)) = self.waiting.pop_last() {
            return Some(costliest);
        }

        // This blocks until a reference releases a mutant, or the last reference has ended.
        self.released.recv().ok()
    }
}

impl Iterator for Schedule {
    type Item = Run;

    fn next(&mut self) -> Option<Run> {
        match self.references.next() {
            Some(reference) => Some(Run::Reference(reference)),
            None => self.next_mutant().map(Run::Mutant),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next_reference(schedule: &mut Schedule) -> ReferenceRun {
        match schedule.next() {
            Some(Run::Reference(reference)) => reference,
            _ => panic!("expected a reference"),
        }
    }

    fn problem_of_next_mutant(schedule: &mut Schedule) -> usize {
        match schedule.next() {
            Some(Run::Mutant(mutant)) => mutant.problem,
            _ => panic!("expected a mutant"),
        }
    }

    fn pass_with_one_mutant(reference: ReferenceRun, milliseconds: u64) {
        reference.release(MutantRun {
            problem: reference.problem,
            site: 0,
            limits: MutantLimits::default(),
            reference_cpu: Duration::from_millis(milliseconds),
        });
    }

    #[test]
    fn mutants_start_costliest_first_while_a_reference_still_runs() {
        let mut schedule = Schedule::new(4);
        let slow = next_reference(&mut schedule);
        for milliseconds in [5, 90, 1] {
            pass_with_one_mutant(next_reference(&mut schedule), milliseconds);
        }
        for problem in [2, 1, 3] {
            assert_eq!(problem_of_next_mutant(&mut schedule), problem);
        }

        pass_with_one_mutant(slow, 4000);
        assert_eq!(problem_of_next_mutant(&mut schedule), 0);
        assert!(schedule.next().is_none());
    }
}
