//! Submits the steps that are missing, and waits for them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use bugsmith_files::Error as FileError;
use bugsmith_messages::{JobError as Error, Progress, counts};

use crate::job_id::JobId;
use crate::plan::Plan;
use crate::shardable::Shardable;
use crate::step::Step;
use crate::{sbatch, shell};

/// The options of `sbatch` that we set and that a user may not.
const RESERVED_OPTIONS: [&str; 5] = ["--array", "-a", "--wrap", "--chdir", "-D"];

/// The options of a [`ShardedRun`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SlurmOptions {
    /// Says what the job reads and writes, so that finished steps can be recognised.
    pub job: Shardable,
    /// The `bugsmith` program that the nodes run.
    pub binary: PathBuf,
    /// The arguments with which that program does `job` as a whole, such as `build humaneval`.
    /// The nodes see only these, so they must ask for all that the job's options do.
    pub arguments: Vec<OsString>,
    pub shards: u32,
    /// How many shards may run at once. By default, Slurm decides.
    pub throttle: Option<u32>,
    /// Further options for every call of `sbatch`.
    pub sbatch_options: Vec<OsString>,
}

impl SlurmOptions {
    pub fn new(job: Shardable, binary: PathBuf, arguments: Vec<OsString>, shards: u32) -> Self {
        Self {
            job,
            binary,
            arguments,
            shards,
            throttle: None,
            sbatch_options: Vec::new(),
        }
    }
}

/// A call of `sbatch` that has not been made.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Call {
    /// Its arguments, quoted for a shell.
    pub arguments: OsString,
    pub script: OsString,
}

/// A job that Slurm has taken.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Submitted {
    pub id: String,
    pub description: String,
}

/// A job split into shards, of which any number may be done already.
pub struct ShardedRun {
    plan: Plan,
    throttle: Option<u32>,
    sbatch_options: Vec<OsString>,
}

impl ShardedRun {
    /// Checks the options. Nothing is written or submitted yet.
    pub fn new(options: SlurmOptions) -> Result<Self, Error> {
        for option in &options.sbatch_options {
            let text = option.to_string_lossy();
            let name = text.split('=').next().unwrap_or_default();
            if RESERVED_OPTIONS.contains(&name) {
                return Err(Error::input(format!(
                    "{text} cannot go to sbatch: bugsmith sets it. For the array, there are \
                     --shards and --throttle"
                )));
            }
        }
        if options.job.is_already_a_shard {
            return Err(Error::input("leave --shard out: each task gets its own"));
        }
        counts::check_not_zero("the number of shards", options.shards as usize)?;
        if let Some(at_once) = options.throttle {
            counts::check_not_zero("the throttle", at_once as usize)?;
        }
        Ok(Self {
            plan: Plan::new(
                options.job,
                options.binary,
                options.arguments,
                options.shards,
            )?,
            throttle: options.throttle,
            sbatch_options: options.sbatch_options,
        })
    }

    /// The folder that the merge writes.
    pub fn out(&self) -> &Path {
        &self.plan.job.out
    }

    /// The folder of the scripts, the logs and the shards.
    pub fn work_folder(&self) -> &Path {
        &self.plan.work_folder
    }

    /// The calls that [`submit`](Self::submit) would make. There are none if the run is finished.
    pub fn missing_calls(&self) -> Vec<Call> {
        let mut calls = Vec::new();
        let mut after = None;
        for step in self.plan.missing_steps() {
            let arguments = self.sbatch_arguments(&step, after.as_ref());
            let placeholder = format!("ID_OF_{}", step.kind.to_string().to_uppercase());
            after = Some(JobId::parse(&placeholder));
            calls.push(Call {
                arguments: shell::join(&arguments),
                script: step.script,
            });
        }
        calls
    }

    /// Submits the steps that are missing, each to start after the one before it.
    ///
    /// Each job goes to `submitted` at once, since it stays queued if a later call fails.
    pub fn submit(
        &self,
        progress: &dyn Progress,
        submitted: &mut dyn FnMut(Submitted) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.plan.prepare(progress)?;
        let path = self.job_list();
        let unwritable = FileError::writing(&path);
        let mut job_list = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(&unwritable)?;
        // Two calls at once must not both find nothing queued.
        let _ = job_list.lock();

        let earlier_jobs = self.job_ids()?;
        let queued = sbatch::still_queued(&earlier_jobs)?;
        if !queued.is_empty() {
            return Err(Error::input(format!(
                "jobs {} of this run are still queued or running; wait for them, or cancel them",
                queued.join(", ")
            )));
        }

        let mut after = None;
        for step in self.plan.missing_steps() {
            let script = step.script_path(self.work_folder());
            fs::write(&script, step.script.as_encoded_bytes())
                .map_err(FileError::writing(&script))?;
            let id = sbatch::submit(&self.sbatch_arguments(&step, after.as_ref()))?;
            writeln!(job_list, "{id}").map_err(&unwritable)?;
            submitted(Submitted {
                id: id.number.clone(),
                description: step.description(),
            })?;
            after = Some(id);
        }
        Ok(())
    }

    /// Returns once every submitted job has ended. It is an error if a step is then still missing.
    pub fn wait(&self) -> Result<(), Error> {
        sbatch::wait_for(&self.job_ids()?)?;
        let missing: Vec<String> = self
            .plan
            .missing_steps()
            .iter()
            .map(Step::description)
            .collect();
        if !missing.is_empty() {
            return Err(Error::machine(format!(
                "these did not finish: {}. See the logs, then run this again",
                missing.join("; ")
            )));
        }
        Ok(())
    }

    fn sbatch_arguments(&self, step: &Step, after: Option<&JobId>) -> Vec<OsString> {
        step.sbatch_arguments(
            self.work_folder(),
            &self.sbatch_options,
            self.throttle,
            after,
        )
    }

    /// The file that lists the id of every job of this run, one a line.
    fn job_list(&self) -> PathBuf {
        self.work_folder().join("jobs")
    }

    fn job_ids(&self) -> Result<Vec<JobId>, Error> {
        let list = fs::read_to_string(self.job_list()).map_err(Error::machine)?;
        Ok(list.split_whitespace().map(JobId::parse).collect())
    }
}
