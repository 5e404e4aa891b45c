//! Finds the buggy prefixes that fail a test before any appended line could run.
//!
//! A prefix is run with a probe wherever such a line could stand. A test on which a probe runs is
//! left open, and counts as passed. The clean prefix is the control: if it fails too, the probing
//! is at fault and not the bug.

use bugsmith_python::probes::{LATE_PROBE, for_prefixes, probed_prefix};
use bugsmith_records::{Cut, Liveness, Verdict};
use bugsmith_syntax::ProbedBlocks;
use bugsmith_workers::Memo;
use tracing::debug_span;

use crate::suite::Kind;
use crate::{Error, Finding, Job, MutantLimits, Outcome, Runner, Suite, TimeLimit};

/// Probes the prefixes of one problem. Workers may share it.
pub struct PrefixProbe {
    subject: Subject,
    blocks: ProbedBlocks,
    /// Whether each clean prefix passes. The mutants of a problem have theirs in common.
    controls: Memo<String, bool>,
}

/// What the prefixes are of, with their tests and limits.
enum Subject {
    Mutants {
        suite: Box<Suite>,
        limits: Box<MutantLimits>,
    },
    Pair {
        suites: Vec<Suite>,
        limit: TimeLimit,
    },
}

/// What came of a prefix with its probes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ProbeResult {
    Passes,
    Fails,
    IsEndless,
    Undecided,
}

impl PrefixProbe {
    /// For the mutants of a `reference`, which have this `suite` and these `limits`.
    pub fn of_mutants(reference: &str, suite: &Suite, limits: MutantLimits) -> Self {
        let (suite, blocks) = match &suite.kind {
            Kind::Function(tests) | Kind::Oracle(tests) => {
                let tests = for_prefixes(reference, tests);
                (Suite::new(Kind::Function(tests)), ProbedBlocks::InFunctions)
            }
            Kind::Pytest(_) => (suite.clone(), ProbedBlocks::InFunctionsOfFile),
            Kind::Checks(_) | Kind::Stdio(_) | Kind::Compile | Kind::Unanswered(_) => {
                (suite.clone(), ProbedBlocks::All)
            }
        };
        let subject = Subject::Mutants {
            suite: Box::new(suite),
            limits: Box::new(limits),
        };
        Self {
            subject,
            blocks,
            controls: Memo::default(),
        }
    }

    /// For contest programs, which must pass each of the `suites`.
    pub fn of_pair(suites: Vec<Suite>, limit: TimeLimit) -> Self {
        Self {
            subject: Subject::Pair { suites, limit },
            blocks: ProbedBlocks::All,
            controls: Memo::default(),
        }
    }

    /// Says of each cut of two whole programs whether its buggy prefix is dead. The `cuts` are in
    /// the order of the text.
    pub fn probe(
        &self,
        runner: &mut Runner,
        clean: &str,
        buggy: &str,
        cuts: &[Cut],
    ) -> Result<Vec<Liveness>, Error> {
        let Some((&last_cut, shorter_cuts)) = cuts.split_last() else {
            return Ok(Vec::new());
        };
        let longest = {
            let _span = debug_span!("probe", suffix_bytes = last_cut.suffix_bytes).entered();
            self.run(runner, &self.program(buggy, last_cut))?
        };

        let mut found = Vec::new();
        let mut result = ProbeResult::Undecided;
        for (index, &cut) in cuts.iter().enumerate() {
            let _span = debug_span!("probe", suffix_bytes = cut.suffix_bytes).entered();
            if result == ProbeResult::IsEndless {
                // A longer prefix is caught in the same loop.
            } else if index == shorter_cuts.len() {
                result = longest;
            } else if longest == ProbeResult::Passes {
                result = self.assume_alive(runner, &self.program(buggy, cut))?;
            } else {
                result = self.run(runner, &self.program(buggy, cut))?;
            }
            found.push(match result {
                ProbeResult::Passes => Liveness::Alive,
                ProbeResult::Undecided => Liveness::Unknown,
                ProbeResult::Fails | ProbeResult::IsEndless => {
                    if self.control_passes(runner, self.program(clean, cut))? {
                        Liveness::Dead
                    } else {
                        Liveness::Unknown
                    }
                }
            });
        }
        Ok(found)
    }

    fn program(&self, whole: &str, cut: Cut) -> String {
        let (prefix, _) = cut.split(whole);
        probed_prefix(whole, prefix.len(), self.blocks)
    }

    /// For a prefix of one that passes. The lines between the two stand where it has a probe, so it
    /// cannot fail.
    fn assume_alive(&self, runner: &mut Runner, program: &str) -> Result<ProbeResult, Error> {
        let compiled = runner.run(Job::new(program, &Suite::compile_only()))?;
        Ok(ProbeResult::of(&compiled))
    }

    fn control_passes(&self, runner: &mut Runner, program: String) -> Result<bool, Error> {
        self.controls.get_or_make(program.clone(), || {
            let _span = debug_span!("control").entered();
            Ok(self.run(runner, &program)? == ProbeResult::Passes)
        })
    }

    fn run(&self, runner: &mut Runner, program: &str) -> Result<ProbeResult, Error> {
        let job_on = |suite| {
            let mut job = Job::new(program, suite);
            job.mode.is_probed = true;
            job.mode.haste.stops_at_failure = true;
            job
        };
        match &self.subject {
            Subject::Mutants { suite, limits } => {
                let outcome = limits.judge(runner, job_on(suite))?;
                if suite.needs_failing_test()
                    && !outcome.passed()
                    && outcome.failure.tests.is_empty()
                {
                    return Ok(ProbeResult::Undecided);
                }
                Ok(ProbeResult::of(&outcome))
            }
            Subject::Pair { suites, limit } => {
                for suite in suites {
                    match limit.judge_as_wrong(runner, job_on(suite))? {
                        Finding::Sure(outcome) if outcome.passed() => {}
                        Finding::Sure(outcome) => return Ok(ProbeResult::of(&outcome)),
                        Finding::TooClose | Finding::Unrepeatable(_) | Finding::Undefined(_) => {
                            return Ok(ProbeResult::Undecided);
                        }
                    }
                }
                Ok(ProbeResult::Passes)
            }
        }
    }
}

impl ProbeResult {
    fn of(outcome: &Outcome) -> Self {
        if outcome.failure.message.as_deref() == Some(LATE_PROBE) {
            return Self::Undecided;
        }
        match outcome.verdict {
            Verdict::Pass => Self::Passes,
            // The whole program compiles, so the probes are to blame.
            Verdict::SyntaxError => Self::Undecided,
            Verdict::Timeout => Self::IsEndless,
            Verdict::Fail
            | Verdict::Error
            | Verdict::MemoryLimit
            | Verdict::OutputLimit
            | Verdict::EarlyExit
            | Verdict::Crash => Self::Fails,
        }
    }
}
