//! Finds the buggy prefixes that fail a test before any appended line could run.
//!
//! A prefix is run with a probe wherever such a line could stand. A test on which a probe runs is
//! left open, and counts as passed. The clean prefix is the control: if it fails too, the probing
//! is at fault and not the bug.

use std::collections::HashMap;
use std::sync::Mutex;

use bugsmith_records::{Cut, Liveness, Problem, Verdict};
use bugsmith_syntax::{ProbedBlocks, with_probes};
use tracing::debug_span;

use crate::job::string_literal;
use crate::lock::lock;
use crate::{Error, Finding, MutantLimits, Observe, Outcome, Runner, Tests, TimeLimit};

const FUNCTION_HARNESS: &str = include_str!("../python/bugsmith_prefix.py");
const FUNCTION_PROBE: &str = "__reached__()";
/// The tests get this error from a probe that runs only after its call has returned, as one in a
/// generator does.
const LATE_PROBE: &str = "ProbeReached";

/// What a contest program's probe prints last, before it ends the program.
pub(crate) const REACHED_MARK: char = '\0';
/// It uses no name that a program is likely to have bound.
const CONTEST_PROBE: &str = "__import__('sys').stdout.flush(); \
    __import__('os').write(1, b'\\0'); __import__('os')._exit(0)";

/// Probes the prefixes of one problem. Workers may share it.
pub struct PrefixProbe {
    kind: Kind,
    /// Whether each clean prefix passes. The mutants of a problem have theirs in common.
    controls: Mutex<HashMap<String, bool>>,
}

enum Kind {
    Function {
        tests: Tests,
        limits: Box<MutantLimits>,
    },
    Contest {
        sets: Vec<Tests>,
        limit: TimeLimit,
    },
}

/// What came of a prefix with its probes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trial {
    Passes,
    Fails,
    IsEndless,
    Undecided,
}

impl PrefixProbe {
    /// For the mutants of a function, which have these `limits`.
    pub fn of_function(problem: &Problem, limits: MutantLimits) -> Self {
        let code = format!(
            "{FUNCTION_HARNESS}\n__probe_prefix__(globals(), {}, {})\n{}",
            string_literal(&problem.reference()),
            string_literal(&problem.entry_point),
            problem.test,
        );
        let tests = Tests::function(&code, &problem.entry_point);
        let limits = Box::new(limits);
        Self::new(Kind::Function { tests, limits })
    }

    /// For the mutants of a project's function, which have these `tests` and `limits`.
    pub fn in_project(tests: &Tests, limits: MutantLimits) -> Self {
        let tests = tests.observing(Observe::Probes);
        let limits = Box::new(limits);
        Self::new(Kind::Function { tests, limits })
    }

    /// For contest programs, which must pass each of these `sets` of tests.
    pub fn of_contest(sets: &[&Tests], limit: TimeLimit) -> Self {
        let sets = sets.iter().map(|tests| tests.up_to_a_probe()).collect();
        Self::new(Kind::Contest { sets, limit })
    }

    fn new(kind: Kind) -> Self {
        Self {
            kind,
            controls: Mutex::default(),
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
        let mut found = Vec::new();
        let mut trial = Trial::Undecided;
        for &cut in cuts {
            let _span = debug_span!("probe", suffix_bytes = cut.suffix_bytes).entered();
            // A longer prefix would only take seconds to be caught in the same loop.
            if trial != Trial::IsEndless {
                trial = self.run(runner, &self.program(buggy, cut))?;
            }
            found.push(match trial {
                Trial::Passes => Liveness::Alive,
                Trial::Undecided => Liveness::Unknown,
                Trial::Fails | Trial::IsEndless => {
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
        let (probe, blocks) = match &self.kind {
            Kind::Function { tests, .. } if tests.are_of_project() => {
                (FUNCTION_PROBE, ProbedBlocks::InFunctionsOfFile)
            }
            Kind::Function { .. } => (FUNCTION_PROBE, ProbedBlocks::InFunctions),
            Kind::Contest { .. } => (CONTEST_PROBE, ProbedBlocks::All),
        };
        with_probes(whole, prefix.len(), probe, blocks)
    }

    fn control_passes(&self, runner: &mut Runner, program: String) -> Result<bool, Error> {
        if let Some(&passes) = lock(&self.controls).get(&program) {
            return Ok(passes);
        }
        let _span = debug_span!("control").entered();
        let passes = self.run(runner, &program)? == Trial::Passes;
        lock(&self.controls).insert(program, passes);
        Ok(passes)
    }

    fn run(&self, runner: &mut Runner, program: &str) -> Result<Trial, Error> {
        match &self.kind {
            Kind::Function { tests, limits } => {
                let outcome = limits.judge(runner, program, tests)?;
                // In a project, only a test that fails is proof.
                if tests.are_of_project() && !outcome.passed() && outcome.failure.tests.is_empty() {
                    return Ok(Trial::Undecided);
                }
                Ok(Trial::of(&outcome))
            }
            Kind::Contest { sets, limit } => {
                for tests in sets {
                    match limit.judge_as_wrong(runner, program, tests)? {
                        Finding::Sure(outcome) if outcome.passed() => {}
                        Finding::Sure(outcome) => return Ok(Trial::of(&outcome)),
                        Finding::TooClose | Finding::Unrepeatable(_) => {
                            return Ok(Trial::Undecided);
                        }
                    }
                }
                Ok(Trial::Passes)
            }
        }
    }
}

impl Trial {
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
