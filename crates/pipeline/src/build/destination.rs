//! Where a build writes, and which of the reviewers' decisions it follows.

use std::path::{Path, PathBuf};

use bugsmith_files::paths;
use bugsmith_messages::{Progress, WarningLog, counted};
use bugsmith_records::{
    BuildKind, DatasetWriter, Decisions, FORMAT_VERSION, Funnel, IdScheme, Manifest, OutputFolder,
    Shard, Task, files,
};
use serde_json::{Map, Value};

use super::{Built, finish};
use crate::{Error, json};

/// The options that every build has for its output.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct OutputOptions {
    /// The folder to write. By default, it is `data-out/buggy-SET-RECIPE`, with `-repair` after it
    /// for that task.
    pub folder: Option<PathBuf>,
    /// Reviewers' decisions to apply. By default, they are `decisions.jsonl` in that folder.
    pub decisions: Option<PathBuf>,
    /// Build only this part of the problems, for [`merge`](crate::merge()).
    pub shard: Option<Shard>,
    /// A rebuild writes the format of its manifest, so that it gives the same hashes.
    pub(crate) format_version: Option<u32>,
}

impl OutputOptions {
    /// The folder that is written, where the default is named after a `set` and its `recipe`.
    pub(super) fn path(&self, set: &str, recipe: &str, task: Task) -> PathBuf {
        if let Some(folder) = &self.folder {
            return folder.clone();
        }
        let mut name = format!("buggy-{set}-{recipe}");
        if task.is_repair() {
            name += "-repair";
        }
        if let Some(shard) = self.shard {
            name += &format!("-shard-{}", shard.to_string().replace('/', "-of-"));
        }
        paths::default_output(&name)
    }

    /// The decisions that a build into `folder` follows.
    pub(super) fn read_decisions(
        &self,
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<Decisions, Error> {
        let own = folder.join(files::DECISIONS);
        let decisions = match &self.decisions {
            Some(named) => Decisions::read(named)?,
            None => Decisions::read_if_present(&own)?,
        };

        if let Some(named) = &self.decisions
            && own.exists()
            && !paths::are_same(named, &own)
        {
            progress.warn(
                "the output folder's own decisions.jsonl is not applied, since --decisions names \
                 another file",
            );
        }
        warn_of_torn_lines(&decisions, progress);
        Ok(decisions)
    }
}

pub(crate) fn warn_of_torn_lines(decisions: &Decisions, progress: &dyn Progress) {
    for line in decisions.torn_lines() {
        progress.warn(&format!(
            "line {line} of the decisions is incomplete and is not applied; a kill leaves such a \
             line, but if it was typed, mend it"
        ));
    }
}

/// A data set's folder, claimed but not yet in place.
pub(super) struct Destination {
    pub(super) folder: OutputFolder,
    path: PathBuf,
    shard: Option<Shard>,
    format_version: u32,
}

impl Destination {
    pub(super) fn claim(
        kind: BuildKind,
        path: &Path,
        output: &OutputOptions,
    ) -> Result<Self, Error> {
        Ok(Self {
            folder: OutputFolder::begin(path, kind.into_str())?,
            path: path.to_owned(),
            shard: output.shard,
            format_version: output.format_version.unwrap_or(FORMAT_VERSION),
        })
    }

    /// In a shard, writes down where its problems stand among all of the input's, for the merge.
    pub(super) fn record_order<'a>(
        &mut self,
        all_task_ids: impl Iterator<Item = &'a str>,
    ) -> Result<(), Error> {
        let Some(shard) = self.shard else {
            return Ok(());
        };
        let mut places = Map::new();
        for (place, task_id) in all_task_ids.enumerate() {
            if shard.holds(task_id) {
                places.insert(task_id.to_owned(), Value::from(place));
            }
        }
        json::write_compact(&mut self.folder, files::ORDER, &places)
    }

    /// Starts the files of rows. `funnel` has the build's steps, and nothing counted yet.
    pub(super) fn writer<'a>(
        &self,
        funnel: Funnel,
        mut id_scheme: IdScheme,
        decisions: &'a Decisions,
    ) -> Result<DatasetWriter<'a>, Error> {
        if self.format_version == 1 {
            id_scheme = IdScheme::Format1;
        }
        Ok(DatasetWriter::new(
            &self.folder,
            funnel,
            id_scheme,
            decisions,
        )?)
    }

    /// Completes the rows, and puts the folder in place.
    pub(super) fn finish(
        mut self,
        writer: DatasetWriter<'_>,
        mut manifest: Manifest,
        decisions: &Decisions,
        log: WarningLog<'_>,
    ) -> Result<Built, Error> {
        let progress = log.listener();
        manifest.warnings.extend(log.into_warnings());
        if let Some(digest) = decisions.digest() {
            manifest.inputs.push(digest.clone());
        }
        let disputed = decisions
            .keys()
            .filter(|key| decisions.is_disputed(key))
            .count();
        if disputed > 0 {
            let count = counted(disputed, "decision is", "decisions are");
            manifest
                .warnings
                .push(format!("{count} disputed between reviewers"));
        }

        let is_shard = self.shard.is_some();
        let funnel = writer.finish(&mut self.folder, is_shard, progress)?;
        manifest.shard = self.shard;
        manifest.format_version = self.format_version;
        finish(self.folder, &self.path, manifest, funnel, progress)
    }
}
