//! Turns a build's kept and dropped candidates into the rows of a data set, and counts them.

use std::collections::{HashMap, HashSet};

use crate::{
    Candidate, Choice, Decisions, Dropped, Error, Evidence, Funnel, Instance, Kept, OutputFile,
    OutputFolder, Problem, Progress, Reason, Reviewed, files,
};

/// `index` is that of the row in the whole file, as in the published one.
pub(crate) fn instance_id(task_id: &str, index: usize) -> String {
    format!("buggy{task_id}/{index}")
}

const KEYS_SHOWN: usize = 10;

/// What a decision came to. Of candidates that share a key, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Refused,
    Confirmed,
    Restored,
    Excluded,
}

pub struct DatasetWriter<'a> {
    decisions: &'a Decisions,
    effects: HashMap<String, Effect>,
    instances: OutputFile,
    evidence: OutputFile,
    dropped: OutputFile,
    funnel: Funnel,
    tasks: HashSet<String>,
}

impl<'a> DatasetWriter<'a> {
    /// The stages apply `decisions`; the writer only accounts for them.
    pub fn new(
        folder: &OutputFolder,
        funnel: Funnel,
        decisions: &'a Decisions,
    ) -> Result<Self, Error> {
        Ok(Self {
            decisions,
            effects: HashMap::new(),
            instances: folder.create(files::INSTANCES)?,
            evidence: folder.create(files::EVIDENCE)?,
            dropped: folder.create(files::DROPPED)?,
            funnel,
            tasks: HashSet::new(),
        })
    }

    pub fn add(&mut self, problem: &Problem, candidate: Candidate) -> Result<(), Error> {
        match candidate {
            Candidate::Kept(kept) => self.keep(problem, &kept),
            Candidate::Dropped(dropped) => self.drop(&dropped),
        }
    }

    /// Writes an instance for each cut.
    pub fn keep(&mut self, problem: &Problem, kept: &Kept) -> Result<(), Error> {
        for (index, cut) in (self.funnel.instances..).zip(&kept.cuts) {
            let instance_id = instance_id(&problem.task_id, index);
            let (clean_prompt, suffix) = cut.split(&kept.clean);
            self.instances.write_row(&Instance {
                task_id: problem.task_id.clone(),
                prompt: problem.prompt.clone(),
                entry_point: problem.entry_point.clone(),
                canonical_solution: problem.canonical_solution.clone(),
                test: problem.test.clone(),
                clean_prompt: clean_prompt.to_owned(),
                buggy_prompt: cut.split(&kept.buggy).0.to_owned(),
                instance_id: instance_id.clone(),
            })?;
            self.evidence.write_row(&Evidence {
                instance_id,
                key: kept.key.clone(),
                task_id: problem.task_id.clone(),
                suffix: suffix.to_owned(),
                change: kept.change.clone(),
                position: kept.position,
                cut_line: clean_prompt.lines().count(),
                verdict: kept.verdict,
                failing_test: kept.failing_test.clone(),
                pair: kept.pair.clone(),
            })?;
        }
        let is_restored = kept
            .pair
            .as_ref()
            .is_some_and(|pair| pair.overruled.is_some());
        self.account(&kept.key, |_| {
            if is_restored {
                Effect::Restored
            } else {
                Effect::Confirmed
            }
        });
        if kept.pair.is_none() {
            self.funnel.count_run(&kept.change.family, kept.verdict);
        }
        self.tasks.insert(problem.task_id.clone());
        self.funnel.count_kept(kept.cuts.len());
        Ok(())
    }

    pub fn drop(&mut self, dropped: &Dropped) -> Result<(), Error> {
        self.funnel.count_dropped(dropped.reason);
        if let (
            Reason::Survived | Reason::Excluded | Reason::MaxPerProblem,
            Some(change),
            Some(verdict),
        ) = (dropped.reason, &dropped.change, dropped.verdict)
        {
            self.funnel.count_run(&change.family, verdict);
        }
        self.account(&dropped.key, |choice| match choice {
            Choice::Keep => Effect::Refused,
            Choice::Exclude if dropped.reason == Reason::Excluded => Effect::Excluded,
            Choice::Exclude => Effect::Confirmed,
        });
        self.dropped.write_row(dropped)
    }

    pub fn count_failed_reference(&mut self, task_id: &str) {
        self.funnel.failed_references.insert(task_id.to_owned());
    }

    /// For a build that learns of its problems as it goes.
    pub fn count_problem(&mut self) {
        self.funnel.problems_read += 1;
    }

    fn account(&mut self, key: &str, effect: impl Fn(Choice) -> Effect) {
        if let Some(effect) = self.decisions.choice(key).map(effect) {
            let greatest = self.effects.entry(key.to_owned()).or_insert(effect);
            *greatest = effect.max(*greatest);
        }
    }

    /// Counts what the decisions came to, and names those that did not do as their reviewer meant.
    fn review(&self, is_shard: bool, progress: &dyn Progress) -> Option<Reviewed> {
        let mut keys: Vec<&str> = self.decisions.keys().collect();
        keys.sort_unstable();
        let with = |effect| {
            keys.iter()
                .copied()
                .filter(|key| self.effects.get(*key).copied() == effect)
                .collect::<Vec<_>>()
        };
        let (refused, unmatched) = (with(Some(Effect::Refused)), with(None));
        let disputed = keys
            .iter()
            .copied()
            .filter(|key| self.decisions.is_disputed(key))
            .collect();
        // Most of those that match nothing in a shard belong to another.
        let lost = if is_shard {
            Vec::new()
        } else {
            unmatched.clone()
        };
        for (keys, what) in [
            (&lost, "match nothing in this build, and stay in their file"),
            (
                &refused,
                "say keep for a record that stays out, for the reason in dropped.jsonl",
            ),
            (
                &disputed,
                "are disputed between reviewers, and the last line wins",
            ),
        ] {
            if !keys.is_empty() {
                let more = if keys.len() > KEYS_SHOWN { ", …" } else { "" };
                progress.warn(&format!(
                    "decisions that {what} ({}): {}{more}",
                    keys.len(),
                    keys[..keys.len().min(KEYS_SHOWN)].join(", ")
                ));
            }
        }
        let count = |effect| with(Some(effect)).len();
        (!keys.is_empty()).then(|| Reviewed {
            excluded: count(Effect::Excluded),
            restored: count(Effect::Restored),
            refused: refused.len(),
            confirmed: count(Effect::Confirmed),
            unmatched: unmatched.len(),
        })
    }

    /// Returns the funnel and the SHA-256 of `instances.jsonl`.
    pub fn finish(
        mut self,
        folder: &mut OutputFolder,
        is_shard: bool,
        progress: &dyn Progress,
    ) -> Result<(Funnel, String), Error> {
        self.funnel.problems = self.tasks.len();
        self.funnel.decisions = self.review(is_shard, progress);
        let digest = folder.finish(self.instances)?;
        folder.finish(self.evidence)?;
        folder.finish(self.dropped)?;
        Ok((self.funnel, digest))
    }
}
