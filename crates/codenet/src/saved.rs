//! Saves a corpus to a folder, and opens it again.
//!
//! An archive can be read only from its start. So a build of many shards reads it once and saves
//! the corpus, which each shard then opens.

use std::path::Path;

use bugsmith_files::{Error, RecordReader};
use bugsmith_records::{Manifest, OutputFolder, Shard};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::corpus::Corpus;
use crate::problem::{ContestProblem, Problems};
use crate::spool::Spool;

const TEXTS: &str = "texts.bin";
const INDEX: &str = "index.jsonl";

/// A line of the index.
#[derive(Serialize, Deserialize)]
struct SavedProblem<T> {
    id: String,
    problem: T,
}

impl Corpus {
    /// The `kind` in the manifest of a saved corpus.
    pub const KIND: &str = "corpus";

    /// The setting in a manifest that lists the [`voting_languages`](Self::voting_languages).
    pub const VOTERS: &str = "voters";

    /// Writes the corpus into `folder`, and adds the inputs' hashes to its `manifest`.
    pub fn save(
        &self,
        mut folder: OutputFolder,
        mut manifest: Manifest,
    ) -> Result<Manifest, Error> {
        let mut texts = folder.create(TEXTS)?;
        let mut index = folder.create(INDEX)?;

        self.spool.copy_to(&mut texts)?;
        for (id, problem) in self.problems() {
            index.write_row(&SavedProblem {
                id: id.to_owned(),
                problem,
            })?;
        }

        folder.finish(texts)?;
        folder.finish(index)?;
        manifest.inputs = self.digests.clone();
        folder.commit(manifest)
    }

    /// Opens a saved corpus. The problems of other shards keep only their ids.
    pub fn open(folder: &Path, shard: Option<Shard>) -> Result<(Self, Manifest), Error> {
        let manifest = Manifest::read(folder)?;
        if manifest.kind != Self::KIND {
            let kind = &manifest.kind;
            let cause = format!("is no saved corpus, but another kind of output ({kind})");
            return Err(Error::input(folder, cause));
        }

        let voters = manifest.settings.get(Self::VOTERS).cloned();
        let corpus = Self {
            problems: read_index(&folder.join(INDEX), shard)?,
            spool: Spool::open(&folder.join(TEXTS))?,
            digests: manifest.inputs.clone(),
            voting_languages: serde_json::from_value(voters.unwrap_or_default())
                .unwrap_or_default(),
        };
        Ok((corpus, manifest))
    }
}

fn read_index(path: &Path, shard: Option<Shard>) -> Result<Problems, Error> {
    let mut problems = Problems::new();
    for record in RecordReader::open(path)? {
        let record = record?;

        // The id is parsed by itself first, so that other shards' problems are never built.
        let id = record.parse::<SavedProblem<IgnoredAny>>()?.id;
        let problem = if shard.is_none_or(|shard| shard.holds(&id)) {
            record.parse::<SavedProblem<ContestProblem>>()?.problem
        } else {
            ContestProblem::default()
        };
        problems.insert(id, problem);
    }
    Ok(problems)
}
