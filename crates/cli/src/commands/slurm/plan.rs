//! The jobs that a command needs, and which of them are done.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use bugsmith_records::{Manifest, OutputFolder, content_key, digest_of, files};
use clap::Parser;

use super::sbatch::quote_all;
use crate::commands::Cli;
use crate::exit::Usage;
use crate::paths;
use crate::sources::Source;

/// What `slurm` needs to know of a command that can be sharded.
pub(crate) struct Shardable {
    pub(crate) kind: &'static str,
    pub(crate) out: PathBuf,
    /// The files and folders that it reads.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) has_shard: bool,
    /// The output folder's own decisions, if it applies them.
    pub(crate) decisions: Option<PathBuf>,
    /// The source that it would download. Compute nodes often have no network.
    pub(crate) downloads: Option<&'static str>,
    /// Whether its inputs are read by a job of their own, with `--save-corpus`.
    pub(crate) has_corpus: bool,
}

pub(super) struct Plan {
    pub(super) out: PathBuf,
    /// Named by a hash of the command and its inputs, so that shards of another run are never taken for this one's.
    pub(super) work: PathBuf,
    command: Vec<OsString>,
    target: Shardable,
    shards: u32,
    current: PathBuf,
    binary: PathBuf,
}

/// One call of `sbatch`.
pub(super) struct Step {
    pub(super) name: &'static str,
    pub(super) description: String,
    pub(super) array: Option<String>,
    pub(super) script: OsString,
}

impl Plan {
    pub(super) fn new(mut command: Vec<OsString>, shards: u32) -> Result<Self> {
        if command.first().is_some_and(|first| {
            Path::new(first)
                .file_name()
                .is_some_and(|name| name == "bugsmith")
        }) {
            command.remove(0);
        }
        let parsed = Cli::try_parse_from([OsString::from("bugsmith")].iter().chain(&command));
        let parsed = parsed.map_err(|error| {
            Usage(
                error
                    .to_string()
                    .trim()
                    .trim_start_matches("error: ")
                    .to_owned(),
            )
        })?;
        let target = parsed
            .shardable()
            .ok_or_else(|| Usage("only `build` and `score` can be sharded".to_owned()))?;
        ensure!(
            !target.has_shard,
            Usage("leave --shard out: each task gets its own".to_owned())
        );

        let current = env::current_dir()?;
        let mut identity = vec![format!(
            "{command:?} {shards} {current:?} {}",
            env!("CARGO_PKG_VERSION")
        )];
        for path in &target.inputs {
            let stamp = path
                .metadata()
                .map_err(|cause| bugsmith_records::Error::input(path, cause))?;
            identity.push(format!("{} {:?}", stamp.len(), stamp.modified().ok()));
        }
        identity.extend(
            target
                .decisions
                .as_deref()
                .map(digest_of)
                .transpose()?
                .map(|digest| digest.sha256),
        );
        let mut work = std::path::absolute(&target.out)?
            .components()
            .collect::<PathBuf>()
            .into_os_string();
        work.push(".shards");
        let work = Path::new(&work).join(&content_key(&identity)[..12]);
        Ok(Self {
            out: target.out.clone(),
            work,
            command,
            target,
            shards,
            current,
            binary: env::current_exe()?,
        })
    }

    /// Does here what would otherwise fail in every task, or only at the very end.
    pub(super) fn prepare(&self) -> Result<()> {
        drop(OutputFolder::begin(&self.out, self.target.kind)?);
        for source in self
            .target
            .downloads
            .map(Source::named)
            .transpose()?
            .unwrap_or_default()
        {
            source.fetch(&paths::downloads(), None)?;
        }
        fs::create_dir_all(&self.work)
            .with_context(|| format!("cannot write {}", self.work.display()))?;
        // A copy, since reviewers may go on while the tasks start.
        if let Some(decisions) = self
            .target
            .decisions
            .as_ref()
            .filter(|_| !self.work.join(files::DECISIONS).exists())
        {
            fs::copy(decisions, self.work.join(files::DECISIONS))
                .with_context(|| format!("cannot copy {}", decisions.display()))?;
        }
        Ok(())
    }

    pub(super) fn missing_steps(&self) -> Vec<Step> {
        let merged = self.work.join("merged.json");
        if fs::read(&merged).is_ok_and(|copy| {
            fs::read(self.out.join(files::MANIFEST)).is_ok_and(|manifest| manifest == copy)
        }) {
            return Vec::new();
        }
        let shard = |index: u32| self.work.join(index.to_string());
        let missing: Vec<u32> = (0..self.shards)
            .filter(|&index| Manifest::read(&shard(index)).is_err())
            .collect();
        let corpus = self.work.join("corpus");
        let with = |flag: &str, path: &Path| [OsString::from(flag), path.into()];
        let mut steps = Vec::new();
        if self.target.has_corpus && !missing.is_empty() && Manifest::read(&corpus).is_err() {
            let script = self.script(
                [&self.command[..], &with("--save-corpus", &corpus)].concat(),
                "".into(),
            );
            steps.push(Step {
                name: "read",
                description: "reading the inputs".to_owned(),
                array: None,
                script,
            });
        }
        if !missing.is_empty() {
            let mut command = self.command.clone();
            command.extend(
                self.target
                    .has_corpus
                    .then(|| with("--corpus", &corpus))
                    .into_iter()
                    .flatten(),
            );
            command.extend(
                self.target
                    .decisions
                    .iter()
                    .flat_map(|_| with("--decisions", &self.work.join(files::DECISIONS))),
            );
            // The count is ours: on a second submission, Slurm's is that of the missing tasks.
            let start = format!(" --shard \"$SLURM_ARRAY_TASK_ID/{}\" --out ", self.shards);
            let rest = [
                start.into(),
                quote_all(&[&self.work]),
                "/\"$SLURM_ARRAY_TASK_ID\"".into(),
            ]
            .into_iter()
            .collect();
            let tasks = ranges(&missing);
            let description = format!("shards {tasks} of {}", self.shards);
            steps.push(Step {
                name: "shard",
                description,
                array: Some(tasks),
                script: self.script(command, rest),
            });
        }
        let merge = ["merge".into()]
            .into_iter()
            .chain((0..self.shards).map(|index| shard(index).into()))
            .chain(with("--out", &self.out));
        let mark = [
            "\ncp -- ".into(),
            quote_all(&[self.out.join(files::MANIFEST), merged]),
        ]
        .into_iter()
        .collect();
        steps.push(Step {
            name: "merge",
            description: "the merge".to_owned(),
            array: None,
            script: self.script(merge.collect(), mark),
        });
        steps
    }

    /// A script that runs bugsmith with `arguments`, followed by `rest` as it is.
    fn script(&self, arguments: Vec<OsString>, rest: OsString) -> OsString {
        let command = quote_all(&[vec![self.binary.clone().into()], arguments].concat());
        [
            "#!/bin/sh\nset -eu\ncd ".into(),
            quote_all(&[&self.current]),
            "\n".into(),
            command,
            rest,
            "\n".into(),
        ]
        .into_iter()
        .collect()
    }
}

/// `0-2,5` for 0, 1, 2 and 5.
fn ranges(indices: &[u32]) -> String {
    let runs = indices
        .chunk_by(|earlier, later| earlier + 1 == *later)
        .map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
    runs.collect::<Vec<_>>().join(",")
}
