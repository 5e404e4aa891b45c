//! What both builds do with their output folder.

use std::io::Write;
use std::path::{Path, PathBuf};

use bugsmith_records::{
    DatasetWriter, Decisions, Error, Funnel, Manifest, OutputFolder, Progress, Reviewed, Shard,
    files, sha256,
};
use serde_json::{Map, Value};

use super::{card, humaneval};
use crate::commands::slurm::Shardable;
use crate::console;
use crate::paths;

#[derive(Debug, clap::Args)]
pub(super) struct OutputArgs {
    /// The folder to write [default: data-out/buggy-SET-RECIPE]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Reviewers' decisions to apply [default: decisions.jsonl in the output folder]
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// Build only part K of N of the problems, for `bugsmith merge`
    #[arg(long, value_name = "K/N")]
    pub(super) shard: Option<Shard>,
}

/// A data set's folder, claimed but not yet in place.
pub(super) struct Destination {
    path: PathBuf,
    pub(super) folder: OutputFolder,
    shard: Option<Shard>,
}

impl OutputArgs {
    fn path(&self, name: &str) -> PathBuf {
        let part = self
            .shard
            .map(|shard| format!("-shard-{}", shard.to_string().replace('/', "-of-")))
            .unwrap_or_default();
        self.out
            .clone()
            .unwrap_or_else(|| paths::default_output(&format!("buggy-{name}{part}")))
    }

    /// `name` is that of the set and its recipe, for a folder that --out does not name.
    pub(super) fn begin(&self, kind: &str, name: &str) -> anyhow::Result<(Destination, Decisions)> {
        let path = self.path(name);
        let folder = OutputFolder::begin(&path, kind)?;
        let own = path.join(files::DECISIONS);
        let decisions = self
            .decisions
            .as_deref()
            .map_or_else(|| Decisions::read_if_present(&own), Decisions::read)?;
        if self.decisions.as_ref().is_some_and(|given| {
            own.exists() && given.canonicalize().ok() != own.canonicalize().ok()
        }) {
            console::warn(
                "the output folder's own decisions.jsonl is not applied, since --decisions names another file",
            );
        }
        for line in decisions.torn_lines() {
            console::warn(&format!(
                "line {line} of the decisions is incomplete and is not applied; a kill leaves such a line, but if it was \
                 typed, mend it"
            ));
        }
        Ok((
            Destination {
                path,
                folder,
                shard: self.shard,
            },
            decisions,
        ))
    }

    pub(super) fn shardable(
        &self,
        kind: &'static str,
        name: &str,
        inputs: &[&Option<PathBuf>],
    ) -> Shardable {
        let out = self.path(name);
        Shardable {
            kind,
            inputs: inputs
                .iter()
                .copied()
                .chain([&self.decisions])
                .flatten()
                .cloned()
                .collect(),
            has_shard: self.shard.is_some(),
            decisions: Some(out.join(files::DECISIONS))
                .filter(|own| self.decisions.is_none() && own.symlink_metadata().is_ok()),
            downloads: None,
            has_corpus: false,
            out,
        }
    }
}

impl Destination {
    /// For a shard, notes the place of its problems among `all` of the input's.
    pub(super) fn record_order<'a>(
        &mut self,
        all: impl Iterator<Item = &'a str>,
    ) -> anyhow::Result<()> {
        if let Some(shard) = self.shard {
            let order: Map<String, Value> = all
                .zip(0..)
                .filter(|(id, _)| shard.holds(id))
                .map(|(id, place)| (id.to_owned(), place.into()))
                .collect();
            self.folder
                .write(files::ORDER, &serde_json::to_vec(&order)?)?;
        }
        Ok(())
    }

    pub(super) fn finish(
        mut self,
        writer: DatasetWriter<'_>,
        mut manifest: Manifest,
        console: &dyn Progress,
    ) -> anyhow::Result<()> {
        let (funnel, digest) = writer.finish(&mut self.folder, self.shard.is_some(), console)?;
        manifest.shard = self.shard;
        finish(self.folder, &self.path, manifest, funnel, &digest)
    }
}

/// Adds the card to a folder that has its rows, puts it in place and prints the funnel. `digest` is of the instances.
pub(crate) fn finish(
    mut folder: OutputFolder,
    out: &Path,
    mut manifest: Manifest,
    mut funnel: Funnel,
    digest: &str,
) -> anyhow::Result<()> {
    folder.write(files::CARD, card::render(&manifest, &funnel).as_bytes())?;
    manifest.funnel = Some(funnel.clone());
    save_edited_card(out)?;
    folder.commit(manifest.clone())?;
    if manifest.shard.is_some() {
        // Those that match nothing here mostly belong to another shard. `merge` counts them.
        funnel
            .decisions
            .iter_mut()
            .for_each(|decisions| decisions.unmatched = 0);
        funnel
            .decisions
            .take_if(|decisions| *decisions == Reviewed::default());
    }
    console::print(&format!("{funnel}\nWrote {}", out.display()))?;
    if manifest.shard.is_some() {
        return Ok(());
    }
    if funnel.instances == 0 {
        console::warn("the data set is empty; dropped.jsonl gives the reason for each candidate");
    }
    humaneval::compare_with_published(&manifest, digest)
}

/// People write in the card before they publish a data set, and the new one is about to replace it.
fn save_edited_card(out: &Path) -> Result<(), Error> {
    let (Ok(previous), Ok(card)) = (Manifest::read(out), std::fs::read(out.join(files::CARD)))
    else {
        return Ok(());
    };
    let digest = sha256(&card);
    if previous.outputs.get(files::CARD) != Some(&digest) {
        let copy = out.join(format!("README.edited-{}.md", &digest[..8]));
        paths::write_whole(&copy, |mut file| {
            file.write_all(&card).map_err(Error::writing(&copy))
        })?;
        console::warn(&format!(
            "the card had been edited, and your version is now {}",
            copy.display()
        ));
    }
    Ok(())
}
