//! What a user should know about a build beyond its funnel.

use std::collections::{BTreeMap, BTreeSet};

use bugsmith_codenet::Corpus;
use bugsmith_records::{Dropped, Reason, counted, thousands};

use crate::{Recipe, pairing};

/// The rules that the inputs keep from applying as they should.
pub fn caveats(corpus: &Corpus, recipe: &Recipe) -> Vec<String> {
    let listed = corpus
        .problems()
        .filter(|(_, problem)| !problem.listed_pairs.is_empty());
    let undated = listed
        .flat_map(|(_, problem)| pairing::pairs(problem, false))
        .filter(|pair| pair.is_last.is_none())
        .count();
    let unlisted = corpus
        .problems()
        .filter(|(_, problem)| problem.is_first_task.is_none())
        .count();
    let mut caveats = Vec::new();
    if undated > 0 {
        let rule = if recipe.applies(Reason::NotLastRejection) {
            "not_last_rejection cannot apply to them, and "
        } else {
            ""
        };
        caveats.push(format!(
            "{} no dates, so {rule}a rejection may be later than its acceptance",
            counted(undated, "pair has", "pairs have")
        ));
    }
    if unlisted > 0 {
        caveats.push(format!(
            "{} in no problem list, and so given 2 s a test and taken for task A if worth 100 points; \
             see --problem-list",
            counted(unlisted, "problem is", "problems are")
        ));
    }
    caveats
}

/// Names the problems with a program whose verdict hangs on the speed of the machine.
pub(crate) fn near_limit(problems: &BTreeSet<String>) -> Option<String> {
    const NAMED: usize = 10;
    let mut names = problems
        .iter()
        .take(NAMED)
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join(", ");
    if problems.len() > NAMED {
        names += &format!(" and {} more", thousands(problems.len() - NAMED));
    }
    (!problems.is_empty()).then(|| {
        format!(
            "programs of {names} took over half their time limit, so another machine may judge their pairs otherwise"
        )
    })
}

/// The accepted programs that failed for want of something, by what it is.
#[derive(Default)]
pub(crate) struct Wants(BTreeMap<String, BTreeSet<String>>);

const OLDER_PYTHON: &str = "an older Python or numpy";

impl Wants {
    pub(crate) fn count(&mut self, dropped: &Dropped) {
        let message = dropped
            .failing_test
            .as_ref()
            .and_then(|failure| failure.message.as_deref());
        let (Reason::AcceptedFails, Some(message), Some(pair)) =
            (dropped.reason, message, &dropped.pair)
        else {
            return;
        };
        let want = match message.strip_prefix("ModuleNotFoundError: No module named '") {
            Some(module) => module.split(['.', '\'']).next().unwrap_or(module),
            // Such as fractions.gcd, gone since 3.9, and numpy.int.
            None if ["ImportError: cannot import", "AttributeError: module "]
                .iter()
                .any(|start| message.starts_with(start)) =>
            {
                OLDER_PYTHON
            }
            None => return,
        };
        self.0
            .entry(want.to_owned())
            .or_default()
            .insert(pair.accepted_id.clone());
    }

    pub(crate) fn warning(&self) -> Option<String> {
        let total: usize = self.0.values().map(BTreeSet::len).sum();
        let counts: Vec<_> = self
            .0
            .iter()
            .map(|(want, programs)| format!("{want} ({})", programs.len()))
            .collect();
        (total > 0).then(|| {
            format!(
                "{} for want of {}; the judge had Python 3.8 with numpy and scipy, so \
                 name one like it with --python",
                counted(total, "accepted program fails", "accepted programs fail"),
                counts.join(", ")
            )
        })
    }
}
