//! What to run.

use bugsmith_files::content_key;
use bugsmith_jail::Limits;
use bugsmith_python::{Haste, Looks, Placement, Precedent, Stage};
use serde::Serialize;

use crate::Suite;

/// A program to run against tests.
#[derive(Debug, Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a str,
    pub suite: &'a Suite,
    pub limits: Limits,
    pub mode: RunMode<'a>,
}

/// How tests are run. A kind of tests ignores the options that are not for it.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct RunMode<'a> {
    /// A function's failure names its statement and values, which takes a little longer.
    pub explains: bool,
    /// A project's tests import the changed file anew, where they would otherwise swap one
    /// function's code. That takes many times as long.
    pub reimports: bool,
    /// A project's tests to run, in the place of all that reach the function.
    pub tests: Option<&'a [String]>,
    pub haste: Haste<'a>,
    /// A project's function differs only in lines that do not run at import.
    pub(crate) differs_after_import: bool,
    /// When an endless program is found out before its limit. A project's tests always wait.
    pub looks: Looks,
    /// Another run follows if this one reaches a limit, so that need not be explained.
    pub(crate) is_first_try: bool,
    /// The first run has used up its steps.
    pub(crate) is_second_try: bool,
    pub(crate) purpose: Purpose,
    /// Programs that may be compiled together with this one, which changes no verdict. The first
    /// must be their reference.
    #[serde(skip)]
    pub batch: &'a [String],
    /// The program is a prefix, and a test on which one of its probes runs is left open.
    pub(crate) is_probed: bool,
    /// It tells a run from an earlier one of the same job, which the cache would give again.
    pub(crate) attempt: u32,
    /// Unless it is zero, objects get their addresses in an order that is drawn from it.
    pub(crate) heap_seed: u64,
    pub(crate) stage: Stage<'a>,
    /// A project's tests are guarded at any placement but the plain one.
    pub(crate) placement: Placement,
    pub(crate) precedent: Precedent<'a>,
}

/// Why a program is run. Python's runtime does not ask.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(crate) enum Purpose {
    /// For a row, which must hold under any compiler's options.
    #[default]
    Proof,
    /// A model has written it, so it shares nothing with any other.
    Sample,
    /// It is the reference of samples, and is compiled as they are.
    Control,
}

impl<'a> Job<'a> {
    /// A plain run under the suite's usual limits.
    pub fn new(program: &'a str, suite: &'a Suite) -> Self {
        Self {
            program,
            suite,
            limits: suite.limits,
            mode: RunMode::default(),
        }
    }

    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The same job with [`RunMode::explains`].
    pub fn explained(mut self) -> Self {
        self.mode.explains = true;
        self
    }

    pub(crate) fn at_stage(mut self, stage: Stage<'a>) -> Self {
        self.mode.stage = stage;
        self
    }

    /// Stands for the job in the cache. `identity` stands for all else that could change its
    /// verdict.
    pub(crate) fn key(&self, identity: &str) -> String {
        let conditions =
            serde_json::json!([self.limits, self.mode, self.suite.language]).to_string();
        content_key(&[identity, self.program, &self.suite.key, &conditions])
    }
}
