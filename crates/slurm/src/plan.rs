//! The steps that a sharded command needs, and which of them are still missing.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use bugsmith_downloads::{FetchOptions, fetch};
use bugsmith_files::{Error as FileError, content_key, digest_of};
use bugsmith_messages::{JobError as Error, Progress};
use bugsmith_records::{Manifest, OutputFolder, files};
use bugsmith_repo::{relative_paths, take_snapshot};

use crate::shardable::Shardable;
use crate::shell;
use crate::stamp::stamp_of;
use crate::step::{Step, StepKind};

pub(crate) struct Plan {
    pub(crate) job: Shardable,
    /// Holds the scripts, the logs and the shards. It is named by a hash of the command and its
    /// inputs, so that the shards of another run are never taken for this one's.
    pub(crate) work_folder: PathBuf,
    binary: PathBuf,
    arguments: Vec<OsString>,
    /// From a `--` on. They are for pytest, so our own options must come before them.
    last_arguments: Vec<OsString>,
    shards: u32,
    /// The folder from which the command's relative paths start.
    current_folder: PathBuf,
}

impl Plan {
    pub(crate) fn new(
        job: Shardable,
        binary: PathBuf,
        mut arguments: Vec<OsString>,
        shards: u32,
    ) -> Result<Self, Error> {
        let current_folder = env::current_dir().map_err(Error::machine)?;
        let version = env!("CARGO_PKG_VERSION");
        let mut identity = vec![format!(
            "{arguments:?} {shards} {current_folder:?} {version}"
        )];
        let outputs = [job.out.clone(), folder_of_shards(&job.out)?];
        for path in &job.inputs {
            identity.push(stamp_of(path, &outputs)?);
        }
        if let Some(decisions) = &job.decisions {
            identity.push(digest_of(decisions)?.sha256);
        }

        if let Some(project) = &job.project {
            let included = relative_paths(project, &job.included)?;
            let snapshot = take_snapshot(project, &included, &())?;
            identity.push(snapshot.sha256().to_owned());
        }

        let dashes = arguments.iter().position(|argument| argument == "--");
        Ok(Self {
            last_arguments: arguments.split_off(dashes.unwrap_or(arguments.len())),
            work_folder: folder_of_shards(&job.out)?.join(&content_key(&identity)[..12]),
            job,
            binary,
            arguments,
            shards,
            current_folder,
        })
    }

    /// Does here what would otherwise fail in every task, or only at the very end.
    pub(crate) fn prepare(&self, progress: &dyn Progress) -> Result<(), Error> {
        // The claim is given up at once. It only shows that the merge will be able to write there.
        drop(OutputFolder::begin(&self.job.out, self.job.kind)?);
        if let Some(source) = self.job.download {
            fetch(&FetchOptions::new(source), progress)?;
        }
        fs::create_dir_all(&self.work_folder).map_err(FileError::writing(&self.work_folder))?;

        // The tasks read a copy, since reviewers may go on deciding while they start.
        if let Some(decisions) = &self.job.decisions
            && !self.copy_of_decisions().exists()
        {
            fs::copy(decisions, self.copy_of_decisions()).map_err(|cause| {
                Error::machine(format!("cannot copy {}: {cause}", decisions.display()))
            })?;
        }
        Ok(())
    }

    /// The steps whose output is not there, in order.
    pub(crate) fn missing_steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        if self.is_merged() {
            return steps;
        }
        let missing_shards: Vec<u32> = (0..self.shards)
            .filter(|&index| !is_finished(&self.shard_folder(index)))
            .collect();
        if !missing_shards.is_empty() {
            if self.job.reads_corpus_first && !is_finished(&self.corpus_folder()) {
                steps.push(self.read_step());
            }
            steps.push(self.shards_step(&missing_shards));
        }
        steps.push(self.merge_step());
        steps
    }

    /// Whether the output folder still is what this run's merge wrote.
    fn is_merged(&self) -> bool {
        let Ok(merged) = fs::read(self.copy_of_manifest()) else {
            return false;
        };
        fs::read(self.job.out.join(files::MANIFEST)).is_ok_and(|current| current == merged)
    }

    fn read_step(&self) -> Step {
        let mut arguments = self.arguments.clone();
        add_option(&mut arguments, "--save-corpus", &self.corpus_folder());
        let mut script = self.script_start(&arguments);
        script.push("\n");
        Step {
            kind: StepKind::Read,
            script,
        }
    }

    fn shards_step(&self, missing: &[u32]) -> Step {
        let mut arguments = self.arguments.clone();
        if self.job.reads_corpus_first {
            add_option(&mut arguments, "--corpus", &self.corpus_folder());
        }
        if self.job.decisions.is_some() {
            add_option(&mut arguments, "--decisions", &self.copy_of_decisions());
        }

        // The count is ours. On a second submission, Slurm's is that of the missing tasks.
        let count = self.shards;
        let mut script = self.script_start(&arguments);
        script.push(format!(" --shard \"$SLURM_ARRAY_TASK_ID/{count}\" --out "));
        script.push(shell::join(&[&self.work_folder]));
        script.push("/\"$SLURM_ARRAY_TASK_ID\"");
        if !self.last_arguments.is_empty() {
            script.push(" ");
            script.push(shell::join(&self.last_arguments));
        }
        script.push("\n");
        Step {
            kind: StepKind::Shards {
                tasks: ranges(missing),
                count,
            },
            script,
        }
    }

    fn merge_step(&self) -> Step {
        let mut arguments = vec![OsString::from("merge")];
        for index in 0..self.shards {
            arguments.push(self.shard_folder(index).into());
        }
        add_option(&mut arguments, "--out", &self.job.out);

        let mut script = self.script_start(&arguments);
        script.push("\ncp -- ");
        script.push(shell::join(&[
            self.job.out.join(files::MANIFEST),
            self.copy_of_manifest(),
        ]));
        script.push("\n");
        Step {
            kind: StepKind::Merge,
            script,
        }
    }

    /// A script that runs bugsmith with `arguments`. Its last line is left open for more.
    fn script_start(&self, arguments: &[OsString]) -> OsString {
        let mut script = OsString::from("#!/bin/sh\nset -eu\ncd ");
        script.push(shell::join(&[&self.current_folder]));
        script.push("\n");
        script.push(shell::join(&[&self.binary]));
        script.push(" ");
        script.push(shell::join(arguments));
        script
    }

    fn shard_folder(&self, index: u32) -> PathBuf {
        self.work_folder.join(index.to_string())
    }

    fn corpus_folder(&self) -> PathBuf {
        self.work_folder.join("corpus")
    }

    fn copy_of_decisions(&self) -> PathBuf {
        self.work_folder.join(files::DECISIONS)
    }

    fn copy_of_manifest(&self) -> PathBuf {
        self.work_folder.join("merged.json")
    }
}

/// `OUT.shards`, beside `out`.
fn folder_of_shards(out: &Path) -> Result<PathBuf, Error> {
    let absolute = std::path::absolute(out).map_err(Error::machine)?;
    // Collecting the components takes off a final slash.
    let mut name = absolute.components().collect::<PathBuf>().into_os_string();
    name.push(".shards");
    Ok(name.into())
}

fn is_finished(folder: &Path) -> bool {
    Manifest::read(folder).is_ok()
}

fn add_option(arguments: &mut Vec<OsString>, flag: &str, path: &Path) {
    arguments.push(flag.into());
    arguments.push(path.into());
}

/// `0-2,5` for 0, 1, 2 and 5.
fn ranges(indices: &[u32]) -> String {
    let mut ranges = Vec::new();
    for run in indices.chunk_by(|earlier, later| earlier + 1 == *later) {
        match run {
            [] => {}
            [only] => ranges.push(only.to_string()),
            [first, .., last] => ranges.push(format!("{first}-{last}")),
        }
    }
    ranges.join(",")
}
