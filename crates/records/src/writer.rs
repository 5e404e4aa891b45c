//! Turns a build's kept and dropped candidates into the rows of a data set, and counts them.

use std::collections::HashSet;

use crate::{Candidate, Dropped, Error, Evidence, Funnel, Instance, Kept, OutputFile, OutputFolder, Problem, files};

pub struct DatasetWriter {
    instances: OutputFile,
    evidence: OutputFile,
    dropped: OutputFile,
    funnel: Funnel,
    tasks: HashSet<String>,
}

impl DatasetWriter {
    pub fn new(folder: &OutputFolder, funnel: Funnel) -> Result<Self, Error> {
        Ok(Self {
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
            let instance_id = format!("buggy{}/{index}", problem.task_id);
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
        self.tasks.insert(problem.task_id.clone());
        self.funnel.count_kept(kept.cuts.len());
        Ok(())
    }

    pub fn drop(&mut self, dropped: &Dropped) -> Result<(), Error> {
        self.funnel.count_dropped(dropped.reason);
        self.dropped.write_row(dropped)
    }

    /// For a build that learns of its problems as it goes.
    pub fn count_problem(&mut self) {
        self.funnel.problems_read += 1;
    }

    /// Returns the funnel and the SHA-256 of `instances.jsonl`.
    pub fn finish(mut self, folder: &mut OutputFolder) -> Result<(Funnel, String), Error> {
        self.funnel.problems = self.tasks.len();
        let digest = folder.finish(self.instances)?;
        folder.finish(self.evidence)?;
        folder.finish(self.dropped)?;
        Ok((self.funnel, digest))
    }
}
