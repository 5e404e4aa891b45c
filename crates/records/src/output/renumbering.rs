//! Gives a shard's rows their indexes in the whole file, where ids end in an index.

use std::collections::HashMap;

use bugsmith_files::{Error, Record};
use serde::Deserialize;

use super::OutputFile;
use crate::reading::Shards;
use crate::schema::{Dropped, Evidence, IdEnding, Instance, files, indexed_id};

/// The ids on a line of `evidence.jsonl` or of `dropped.jsonl`.
#[derive(Deserialize)]
struct IdsOfLine {
    instance_id: Option<String>,
    #[serde(default)]
    instance_ids: Vec<String>,
}

/// The indexes of one problem, which follow each other in its shard and in the whole.
struct Indexes {
    first_in_shard: usize,
    first_in_whole: usize,
    count: usize,
}

/// The indexes by task id. It is empty where ids come from content.
pub(super) struct Renumbering(HashMap<String, Indexes>);

impl Renumbering {
    /// The `task_ids` are in the order of the whole.
    pub(super) fn of<'a>(
        shards: &Shards,
        task_ids: impl Iterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let mut renumbering = Self(HashMap::new());
        for name in [files::EVIDENCE, files::DROPPED] {
            for record in shards.readers(name)?.into_iter().flatten() {
                let line: IdsOfLine = record?.parse()?;
                for id in line.instance_id.iter().chain(&line.instance_ids) {
                    match IdEnding::split(id) {
                        Some((task_id, IdEnding::Index(index))) => {
                            renumbering.count(task_id, index)
                        }
                        _ => return Ok(Self(HashMap::new())),
                    }
                }
            }
        }

        let mut next_index = 0;
        for task_id in task_ids {
            if let Some(indexes) = renumbering.0.get_mut(task_id) {
                indexes.first_in_whole = next_index;
                next_index += indexes.count;
            }
        }
        Ok(renumbering)
    }

    /// Writes a `record` of the file called `name`, with the ids that it has in the whole.
    pub(super) fn copy(
        &self,
        record: &Record,
        name: &str,
        file: &mut OutputFile,
    ) -> Result<(), Error> {
        let has_indexes = !self.0.is_empty();
        match name {
            files::INSTANCES if has_indexes => {
                let mut instance: Instance = record.parse()?;
                self.renumber(&mut instance.instance_id);
                file.write_row(&instance)
            }
            files::EVIDENCE if has_indexes => {
                let mut line: Evidence = record.parse()?;
                self.renumber(&mut line.instance_id);
                file.write_row(&line)
            }
            files::DROPPED if has_indexes && has_ids(record)? => {
                let mut excluded: Dropped = record.parse()?;
                for id in &mut excluded.instance_ids {
                    self.renumber(id);
                }
                file.write_row(&excluded)
            }
            _ => {
                file.write(record.text().as_bytes())?;
                file.write(b"\n")
            }
        }
    }

    fn count(&mut self, task_id: &str, index: usize) {
        let indexes = self.0.entry(task_id.to_owned()).or_insert(Indexes {
            first_in_shard: index,
            first_in_whole: 0,
            count: 0,
        });
        indexes.first_in_shard = indexes.first_in_shard.min(index);
        indexes.count += 1;
    }

    fn renumber(&self, id: &mut String) {
        if let Some((task_id, IdEnding::Index(index))) = IdEnding::split(id)
            && let Some(indexes) = self.0.get(task_id)
        {
            let place = index.saturating_sub(indexes.first_in_shard);
            *id = indexed_id(task_id, indexes.first_in_whole.saturating_add(place));
        }
    }
}

fn has_ids(dropped: &Record) -> Result<bool, Error> {
    Ok(!dropped.parse::<IdsOfLine>()?.instance_ids.is_empty())
}
