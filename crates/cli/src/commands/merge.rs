use std::path::PathBuf;

use bugsmith_eval::score;
use bugsmith_records::{OutputFolder, Shards, digest_of, files, merge_datasets};

use super::build;
use crate::console;
use crate::exit::Exit;

/// Join the shards of a build or a scoring into what one run would have written
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  bugsmith build humaneval --shard 0/2 --out parts/0
  bugsmith build humaneval --shard 1/2 --out parts/1
  bugsmith merge parts/* --out whole")]
pub(crate) struct Merge {
    /// The folders of all shards, in any order
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Merge {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let shards = Shards::open(&self.shards)?;
        let manifest = shards.manifest();
        let is_out = |shard: &PathBuf| shard.canonicalize().ok() == self.out.canonicalize().ok();
        anyhow::ensure!(
            !self.shards.iter().any(is_out),
            crate::exit::Usage("--out is one of the shards".to_owned())
        );
        let mut folder = OutputFolder::begin(&self.out, &manifest.kind)?;
        if manifest.kind == score::KIND {
            let mut results = folder.create(score::RESULTS)?;
            let tallies = score::merge(&shards, &mut results)?;
            folder.finish(results)?;
            super::score::finish(folder, &self.out, manifest, &tallies)?;
            return Ok(Exit::Done);
        }
        let (funnel, digest) = merge_datasets(&shards, &mut folder)?;
        if let Some(unmatched) = funnel
            .decisions
            .as_ref()
            .map(|decisions| decisions.unmatched)
            .filter(|&count| count > 0)
        {
            console::warn(&format!(
                "decisions that match nothing in this build, and stay in their file: {unmatched}"
            ));
        }
        let own = digest_of(&self.out.join(files::DECISIONS));
        if own.is_ok_and(|own| {
            manifest
                .inputs
                .iter()
                .all(|input| input.sha256 != own.sha256)
        }) {
            console::warn(
                "the output folder's decisions.jsonl is not applied; give it to each shard with --decisions",
            );
        }
        build::finish(folder, &self.out, manifest, funnel, &digest)?;
        Ok(Exit::Done)
    }
}
