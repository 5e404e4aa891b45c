//! A sample's way to a worker and back. A program that has come lately is not run again.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bugsmith_files::Record;
use bugsmith_judge::{Error, Ruling, Runner, Trial};
use bugsmith_tally::RepairGrade;

use crate::doctests::run_with_original_doctests;
use crate::sample::Sample;

/// After so many programs, all are forgotten, so that memory does not grow with the samples. Equal
/// programs mostly come close together, and the verdict cache knows the others.
const MAX_REMEMBERED: usize = 10_000;

/// Equal programs share one. The first of them fills it.
type SharedRuling = Arc<OnceLock<Judgement>>;

struct Judgement {
    ruling: Ruling,
    /// Only a repair has one.
    grade: Option<RepairGrade>,
}

/// The rulings on recent programs, by the key of the program and its tests.
#[derive(Default)]
pub(crate) struct RecentPrograms(HashMap<String, SharedRuling>);

impl RecentPrograms {
    /// Samples must be queued, and their rulings read, in one order.
    pub(crate) fn queue<'a>(
        &mut self,
        record: Record,
        sample: Sample<'a>,
        program: String,
    ) -> Queued<'a> {
        if self.0.len() == MAX_REMEMBERED {
            self.0.clear();
        }
        let key = sample.target.key_of(&program);
        let is_repeat = self.0.contains_key(&key);
        Queued {
            record,
            sample,
            ruling: Arc::clone(self.0.entry(key).or_default()),
            program: if is_repeat { None } else { Some(program) },
        }
    }
}

/// A sample on its way.
pub(crate) struct Queued<'a> {
    pub(crate) record: Record,
    pub(crate) sample: Sample<'a>,
    /// A repeat has none. The others shed theirs once it has run, since thousands of samples may
    /// wait behind a slow one.
    program: Option<String>,
    ruling: SharedRuling,
}

impl Queued<'_> {
    pub(crate) fn run_unless_repeated(
        mut self,
        runner: &mut Runner,
        trial: &Trial<'_>,
    ) -> Result<Self, Error> {
        if let Some(program) = self.program.take() {
            let line = self.record.line();
            let _span = tracing::debug_span!("sample", line, id = ?self.sample.id()).entered();
            let problem = self.sample.target.keyed_problem();
            let (ruling, grade) = match &self.sample.target.repair {
                Some(row) => {
                    let (ruling, grade) = row.judge(runner, trial, problem, &program)?;
                    (ruling, Some(grade))
                }
                None => (
                    run_with_original_doctests(runner, trial, problem, &program)?,
                    None,
                ),
            };
            self.ruling.get_or_init(|| Judgement { ruling, grade });
        }
        Ok(self)
    }

    /// The ruling, unless this is a repeat of a program that is still running.
    pub(crate) fn ruling_so_far(&self) -> Option<&Ruling> {
        Some(&self.ruling.get()?.ruling)
    }

    /// A repair has one as soon as it has its ruling.
    pub(crate) fn grade(&self) -> Option<&RepairGrade> {
        self.ruling.get()?.grade.as_ref()
    }

    /// It is known once this sample and all before it have been through a worker.
    pub(crate) fn ruling(&self) -> Result<&Ruling, Error> {
        // A sample must never be given a verdict that no run of its program earned.
        self.ruling_so_far().ok_or_else(|| {
            Error::fault(
                "judge a sample",
                "it came before the equal program that was run",
            )
        })
    }
}
