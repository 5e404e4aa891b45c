//! Tells a problem that the model could not solve from one that cannot be scored on this machine.
//!
//! The answer must not depend on the samples, or two models would be averaged over different
//! problems. So a reference is run even where a sample passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use bugsmith_judge::{Error, Outcome, Ruling, Runner, Sandbox, Trial};
use bugsmith_messages::Progress;
use bugsmith_records::{Tests, Verdict};
use bugsmith_tally::ReferenceFailure;
use bugsmith_workers::Memo;

use crate::targets::Target;

/// What the samples so far have shown of each reference, by its key. The instances of a contest
/// problem have a reference each, and those of any other problem share one.
#[derive(Default)]
pub(crate) struct References<'a> {
    by_key: BTreeMap<&'a str, Reference<'a>>,
}

struct Reference<'a> {
    target: &'a Target,
    has_passing_sample: bool,
    /// Its run, if a sample's tests have already shown that it fails.
    known_failure: Option<Outcome>,
}

impl<'a> References<'a> {
    /// Notes what came of a sample of the `target`.
    pub(crate) fn note(&mut self, target: &'a Target, ruling: &Ruling) {
        let reference = self.by_key.entry(&target.problem_key);
        reference
            .or_insert_with(|| Reference::new(target))
            .note(ruling);
    }

    /// Runs each reference. Returns the failures by their keys.
    pub(crate) fn check(
        self,
        trial: &Trial<'_>,
        sandbox: &Sandbox<'_>,
        progress: &dyn Progress,
    ) -> Result<BTreeMap<&'a str, ReferenceFailure>, Error> {
        let mut references: Vec<Reference<'a>> = self.by_key.into_values().collect();
        references.sort_by_key(|reference| reference.target.order);
        progress.start("references", Some(references.len()));

        let mut failures = BTreeMap::new();
        sandbox.stream(
            references,
            |runner, reference| Ok::<_, Error>((reference.target, reference.check(runner, trial)?)),
            |(target, failure)| {
                progress.advance(1);
                if let Some(failure) = failure {
                    failures.insert(&*target.problem_key, failure);
                }
                Ok(())
            },
        )?;
        Ok(failures)
    }
}

/// The same for a stream, which checks each reference with its problem's first sample.
#[derive(Default)]
pub(crate) struct StreamReferences {
    by_key: Memo<Arc<str>, Option<ReferenceFailure>>,
}

impl StreamReferences {
    /// How the `target`'s reference fails, if it does. A sample's `ruling` may not be known yet.
    pub(crate) fn check(
        &self,
        runner: &mut Runner,
        trial: &Trial<'_>,
        target: &Target,
        ruling: Option<&Ruling>,
    ) -> Result<Option<ReferenceFailure>, Error> {
        self.by_key
            .get_or_make(Arc::clone(&target.problem_key), || {
                let mut reference = Reference::new(target);
                if let Some(ruling) = ruling {
                    reference.note(ruling);
                }
                reference.check(runner, trial)
            })
    }
}

impl<'a> Reference<'a> {
    fn new(target: &'a Target) -> Self {
        Self {
            target,
            has_passing_sample: false,
            known_failure: None,
        }
    }

    fn note(&mut self, ruling: &Ruling) {
        self.has_passing_sample |= ruling.verdict == Verdict::Pass;
        if self.known_failure.is_none() {
            self.known_failure = ruling.failing_reference.as_deref().cloned();
        }
    }

    fn check(
        self,
        runner: &mut Runner,
        trial: &Trial<'_>,
    ) -> Result<Option<ReferenceFailure>, Error> {
        let target = self.target;
        let outcome = match self.known_failure {
            Some(outcome) => outcome,
            None if !target.problem.has_reference() => return Ok(None),
            // There the reference has computed every value that the sample was held to.
            None if self.has_passing_sample && matches!(target.problem.tests, Tests::Oracle(_)) => {
                return Ok(None);
            }
            None => trial.run_reference(runner, target.keyed_problem())?,
        };

        // A module that no sample could do without is the machine's fault, and the user can mend
        // it.
        if let Some(module) = outcome.missing_module()
            && !self.has_passing_sample
        {
            return Err(Error::lacking(module, &target.problem));
        }
        if outcome.passed() {
            return Ok(None);
        }
        Ok(Some(ReferenceFailure {
            verdict: outcome.verdict,
            message: outcome.failure.message.or(outcome.failure.test),
        }))
    }
}
