//! The options of every command that runs programs.

use std::path::PathBuf;
use std::time::Duration;

use bugsmith_records::{Manifest, Shard};
use bugsmith_sandbox::{Options, Python, Sandbox};

use crate::exit::Usage;
use crate::{console, paths};

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct PythonArgs {
    /// The interpreter: CPython 3.8 or later [default: python3]
    #[arg(long, value_name = "PATH")]
    pub(crate) python: Option<PathBuf>,
}

impl PythonArgs {
    pub(crate) fn find(&self) -> anyhow::Result<Python> {
        Python::find(self.python.as_deref()).map_err(|error| match self.python {
            Some(_) => Usage(error.to_string()).into(),
            None => error.into(),
        })
    }
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Running programs")]
pub(crate) struct RunArgs {
    /// How many programs run at once [default: the number of processors]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    pub(crate) python: PythonArgs,
    /// Neither read nor write the verdict cache
    #[arg(long)]
    no_cache: bool,
    /// Go on where the system lacks a protection that `bugsmith doctor` lists
    #[arg(long)]
    allow_weak_sandbox: bool,
}

impl RunArgs {
    pub(crate) fn without_cache(self) -> Self {
        Self {
            no_cache: true,
            ..self
        }
    }

    pub(crate) fn sandbox(&self, shard: Option<Shard>) -> anyhow::Result<Sandbox> {
        let mut options = Options::default();
        // Not every cluster confines a task to the processors that it was given.
        let allotted = std::env::var("SLURM_CPUS_PER_TASK")
            .ok()
            .and_then(|count| count.parse().ok());
        options.jobs = self.jobs.or(allotted).map_or(options.jobs, usize::from);
        options.cache = (!self.no_cache).then(|| {
            paths::verdict_cache(shard.is_some() || std::env::var_os("SLURM_JOB_ID").is_some())
        });
        options.allow_missing_protections = self.allow_weak_sandbox;
        options.warn = console::warn;
        Ok(Sandbox::new(self.python.find()?, &options)?)
    }

    /// Sets up the sandbox while `prepare` reads the input: asking Python about itself takes as long.
    pub(crate) fn sandbox_beside<T>(
        &self,
        shard: Option<Shard>,
        prepare: impl FnOnce() -> anyhow::Result<T>,
    ) -> anyhow::Result<(T, Sandbox)> {
        std::thread::scope(|scope| {
            let sandbox =
                std::thread::Builder::new().spawn_scoped(scope, || self.sandbox(shard))?;
            Ok((
                prepare()?,
                sandbox
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
            ))
        })
    }
}

/// A manifest that records how programs were run.
pub(crate) fn manifest(kind: &str, sandbox: &Sandbox) -> Manifest {
    let mut manifest = Manifest::new(kind);
    manifest.python_version = Some(sandbox.python().version().to_owned());
    manifest.isolation = Some(sandbox.isolation().to_vec());
    manifest
}

/// Parses a time limit.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a number of seconds, from 0.001 to 86400")
}
