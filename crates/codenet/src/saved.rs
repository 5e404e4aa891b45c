//! A corpus on disk. An archive can be read only from its start, so for many shards it is read once and saved.

use std::collections::BTreeMap;
use std::path::Path;

use bugsmith_records::{Error, Manifest, OutputFolder, RecordReader, Shard};
use serde::{Deserialize, Serialize};

use crate::Corpus;
use crate::spool::Spool;

const TEXTS: &str = "texts.bin";
const INDEX: &str = "index.jsonl";

#[derive(Serialize, Deserialize)]
struct Line<T> {
    id: String,
    problem: T,
}

impl Corpus {
    /// The `kind` of a saved corpus.
    pub const KIND: &str = "corpus";

    /// `manifest` gains the inputs' hashes.
    pub fn save(&self, mut folder: OutputFolder, mut manifest: Manifest) -> Result<(), Error> {
        let (mut texts, mut index) = (folder.create(TEXTS)?, folder.create(INDEX)?);
        self.spool.copy_to(&mut texts)?;
        self.problems().try_for_each(|(id, problem)| {
            index.write_row(&Line {
                id: id.to_owned(),
                problem,
            })
        })?;
        folder.finish(texts)?;
        folder.finish(index)?;
        manifest.inputs = self.digests.clone();
        folder.commit(manifest)
    }

    /// Opens a saved corpus. The problems of other shards keep only their ids.
    pub fn open(folder: &Path, shard: Option<Shard>) -> Result<(Self, Manifest), Error> {
        let manifest = Manifest::read(folder)?;
        if manifest.kind != Self::KIND {
            return Err(Error::input(
                folder,
                format!(
                    "is no saved corpus, but another kind of output ({})",
                    manifest.kind
                ),
            ));
        }
        let mut problems = BTreeMap::new();
        for record in RecordReader::open(&folder.join(INDEX))? {
            let record = record?;
            let Line {
                id,
                problem: serde::de::IgnoredAny,
            } = record.parse()?;
            let is_ours = shard.is_none_or(|shard| shard.holds(&id));
            problems.insert(
                id,
                if is_ours {
                    record.parse::<Line<_>>()?.problem
                } else {
                    Default::default()
                },
            );
        }
        Ok((
            Self {
                spool: Spool::open(&folder.join(TEXTS))?,
                problems,
                digests: manifest.inputs.clone(),
            },
            manifest,
        ))
    }
}
