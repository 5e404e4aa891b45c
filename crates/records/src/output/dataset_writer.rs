//! Turns a build's kept and dropped candidates into the rows of a data set, and counts them.

use std::collections::{HashMap, HashSet};

use bugsmith_files::Error;
use bugsmith_messages::Progress;

use super::decision_effects::DecisionEffects;
use super::missing_packages::MissingPackages;
use super::{OutputFile, OutputFolder};
use crate::reading::Decisions;
use crate::schema::{
    ContentIds, Dropped, Evidence, Funnel, IdScheme, Instance, Kept, Problem, StoredProblem,
    Testing, files, indexed_id,
};

/// Writes `instances.jsonl`, `evidence.jsonl` and `dropped.jsonl`, and fills in the funnel.
pub struct DatasetWriter<'a> {
    instances: OutputFile,
    evidence: OutputFile,
    dropped: OutputFile,
    funnel: Funnel,
    effects: DecisionEffects<'a>,
    missing_packages: MissingPackages,
    /// The ids of the problems that have an instance.
    task_ids: HashSet<String>,
    id_scheme: IdScheme,
    /// The index that the next row has, where ids end in one.
    next_index: usize,
    /// How many rows have had each content, where ids come from that.
    rows_by_content: HashMap<String, usize>,
}

impl<'a> DatasetWriter<'a> {
    /// The stages apply `decisions`; the writer only accounts for them.
    pub fn new(
        folder: &OutputFolder,
        funnel: Funnel,
        id_scheme: IdScheme,
        decisions: &'a Decisions,
    ) -> Result<Self, Error> {
        Ok(Self {
            instances: folder.create(files::INSTANCES)?,
            evidence: folder.create(files::EVIDENCE)?,
            dropped: folder.create(files::DROPPED)?,
            funnel,
            effects: DecisionEffects::new(decisions),
            missing_packages: MissingPackages::default(),
            task_ids: HashSet::new(),
            id_scheme,
            next_index: 0,
            rows_by_content: HashMap::new(),
        })
    }

    /// Writes an instance and its evidence for each cut.
    pub fn keep(&mut self, problem: &Problem, kept: &Kept) -> Result<(), Error> {
        let stored = StoredProblem::of(problem);
        for (place, id) in self.ids_of(&stored, kept).into_iter().enumerate() {
            let (clean_prefix, suffix) = kept.cuts[place].split(&kept.clean);
            let (buggy_prefix, _) = kept.cuts[place].split(&kept.buggy);
            let instance = Instance::new(
                stored.clone(),
                clean_prefix.to_owned(),
                buggy_prefix.to_owned(),
                id,
            );
            self.instances.write_row(&instance)?;
            self.evidence.write_row(&Evidence {
                instance_id: instance.instance_id,
                key: kept.key.clone(),
                task_id: instance.task_id,
                suffix: suffix.to_owned(),
                change: kept.change.clone(),
                position: kept.position,
                cut_line: clean_prefix.lines().count(),
                verdict: kept.verdict,
                failing_test: kept.failing_test.clone(),
                bugs: kept.bugs.clone(),
                pair: kept.pair.clone(),
                liveness: kept.liveness.get(place).copied(),
                path: problem.tests.in_project().map(|tests| tests.path.clone()),
            })?;
        }

        for &liveness in &kept.liveness {
            self.funnel.prefixes.get_or_insert_default().count(liveness);
        }
        if kept.change.is_mutation() {
            self.funnel.count_run(&kept.change.family, kept.verdict);
        }
        if !kept.bugs.is_empty() {
            let by_bugs = &mut self.funnel.instances_by_bugs;
            *by_bugs.entry(kept.bugs.len()).or_default() += 1;
        }
        self.funnel.count_kept(kept.cuts.len());
        self.effects.count_kept(&problem.task_id, kept);
        self.task_ids.insert(problem.task_id.clone());
        Ok(())
    }

    /// Writes a line of `dropped.jsonl`.
    pub fn drop(&mut self, dropped: &Dropped) -> Result<(), Error> {
        if dropped.reason.comes_after_the_tests()
            && let Some(change) = &dropped.change
            && let Some(verdict) = dropped.verdict
        {
            self.funnel.count_run(&change.family, verdict);
        }
        self.funnel.count_dropped(dropped.reason);
        self.effects.count_dropped(dropped);
        self.missing_packages.count(dropped);
        if self.id_scheme != IdScheme::Published || dropped.excluded_cuts == 0 {
            return self.dropped.write_row(dropped);
        }

        // The rows after it keep the ids that they have in the authors' file.
        let mut excluded = dropped.clone();
        excluded.instance_ids = self.take_indexes(&dropped.task_id, dropped.excluded_cuts);
        self.dropped.write_row(&excluded)
    }

    /// The counts so far.
    pub fn funnel(&self) -> &Funnel {
        &self.funnel
    }

    /// Lists a problem whose reference fails its own tests.
    pub fn count_failed_reference(&mut self, task_id: &str) {
        self.funnel.failed_references.insert(task_id.to_owned());
    }

    /// Counts a problem as read, in a build that learns of its problems as it goes.
    pub fn count_problem(&mut self) {
        self.funnel.problems_read += 1;
    }

    /// Counts the tests of a contest problem that has so many instances.
    pub fn count_tests(&mut self, testing: &Testing, instances: usize) {
        if instances > 0 {
            let strength = self.funnel.test_strength.get_or_insert_default();
            strength.count(testing, instances);
        }
    }

    /// Accounts for any decision on the generated test that has this key.
    pub fn count_generated_test(&mut self, key: &str) {
        self.effects.count_generated_test(key);
    }

    /// Completes the files.
    pub fn finish(
        mut self,
        folder: &mut OutputFolder,
        is_shard: bool,
        progress: &dyn Progress,
    ) -> Result<Funnel, Error> {
        self.funnel.problems = self.task_ids.len();
        self.funnel.decisions = self.effects.totals();
        self.funnel.accepted_lacking = self.missing_packages.totals();
        self.funnel.audits = self.effects.audits();
        // Most decisions that match nothing in one shard belong to another.
        if !is_shard {
            self.effects.warn_of_unmatched(progress);
        }
        self.effects.warn_of_unheeded(progress);

        folder.finish(self.instances)?;
        folder.finish(self.evidence)?;
        folder.finish(self.dropped)?;
        Ok(self.funnel)
    }

    /// An id for each cut.
    fn ids_of(&mut self, problem: &StoredProblem, kept: &Kept) -> Vec<String> {
        if self.id_scheme != IdScheme::Content {
            return self.take_indexes(&problem.task_id, kept.cuts.len());
        }

        let content_ids = ContentIds::of(problem);
        let mut ids = Vec::new();
        for cut in &kept.cuts {
            let mut id = content_ids.id(
                &kept.key,
                cut.split(&kept.clean).0,
                cut.split(&kept.buggy).0,
            );
            // The defect of the authors' file makes rows that are the same in every field.
            let rows = self.rows_by_content.entry(id.clone()).or_default();
            *rows += 1;
            if *rows > 1 {
                id += &format!("-{rows}");
            }
            ids.push(id);
        }
        ids
    }

    fn take_indexes(&mut self, task_id: &str, count: usize) -> Vec<String> {
        let indexes = self.next_index..self.next_index + count;
        self.next_index += count;
        indexes.map(|index| indexed_id(task_id, index)).collect()
    }
}
