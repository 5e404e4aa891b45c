//! One job that is given to Slurm.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use strum::Display;

use crate::job_id::JobId;

/// The steps of a sharded run, in their order. Their names are those of the jobs, scripts and logs.
#[derive(Display)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum StepKind {
    /// Reads the inputs once, for all shards.
    Read,
    /// A job array. `tasks` lists the shards that are missing as Slurm wants them: `0-2,5`.
    #[strum(to_string = "shard")]
    Shards {
        tasks: String,
        count: u32,
    },
    Merge,
}

/// One call of `sbatch`.
pub(crate) struct Step {
    pub(crate) kind: StepKind,
    pub(crate) script: OsString,
}

impl Step {
    pub(crate) fn description(&self) -> String {
        match &self.kind {
            StepKind::Read => "reading the inputs".to_owned(),
            StepKind::Shards { tasks, count } => format!("shards {tasks} of {count}"),
            StepKind::Merge => "the merge".to_owned(),
        }
    }

    pub(crate) fn script_path(&self, work_folder: &Path) -> PathBuf {
        work_folder.join(format!("{}.sh", self.kind))
    }

    /// The user's options come after our defaults, which they may change, and before what they may
    /// not. `after` is the job that must end first, and `throttle` is how many tasks may run at
    /// once.
    pub(crate) fn sbatch_arguments(
        &self,
        work_folder: &Path,
        users_options: &[OsString],
        throttle: Option<u32>,
        after: Option<&JobId>,
    ) -> Vec<OsString> {
        let name = &self.kind;
        let log = match self.kind {
            StepKind::Shards { .. } => format!("{name}-%a.log"),
            StepKind::Read | StepKind::Merge => format!("{name}.log"),
        };
        let mut arguments: Vec<OsString> = vec![
            format!("--job-name=bugsmith-{name}").into(),
            format!("--output={log}").into(),
        ];
        arguments.extend_from_slice(users_options);

        // A step starts after any end of the one before it. If its input is then missing, it fails
        // and says so, where it would otherwise wait for ever.
        if let Some(job) = after {
            arguments.push(format!("--dependency=afterany:{}", job.number).into());
            // Of several clusters, Slurm might choose one on which that number is another job's.
            if let Some(cluster) = &job.cluster {
                arguments.push(format!("--clusters={cluster}").into());
            }
        }
        if let StepKind::Shards { tasks, .. } = &self.kind {
            let array = match throttle {
                Some(at_once) => format!("--array={tasks}%{at_once}"),
                None => format!("--array={tasks}"),
            };
            arguments.push(array.into());
        }
        arguments.push("--parsable".into());
        arguments.push("--chdir".into());
        arguments.push(work_folder.into());
        arguments.push(self.script_path(work_folder).into());
        arguments
    }
}
