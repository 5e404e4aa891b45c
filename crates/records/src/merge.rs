//! Joins the shards of a build into the rows that one run would have written.

use std::collections::HashMap;
use std::iter::Peekable;

use serde::Deserialize;

use crate::{
    Error, Evidence, Funnel, Instance, OutputFolder, Record, RecordReader, Shards, files,
    instance_id,
};

#[derive(Deserialize)]
struct Owner {
    task_id: String,
}

/// Writes the JSONL files, and returns the funnel and the SHA-256 of `instances.jsonl`.
pub fn merge_datasets(
    shards: &Shards,
    folder: &mut OutputFolder,
) -> Result<(Funnel, String), Error> {
    let orders: Vec<HashMap<String, usize>> = shards.orders()?;
    let mut problems: Vec<_> = orders
        .iter()
        .enumerate()
        .flat_map(|(shard, order)| order.iter().map(move |(id, place)| (*place, shard, id)))
        .collect();
    problems.sort_unstable();

    let mut digest = String::new();
    for name in shards
        .manifest()
        .outputs
        .keys()
        .filter(|name| name.ends_with(".jsonl"))
    {
        let mut readers: Vec<_> = shards
            .readers(name)?
            .into_iter()
            .map(Iterator::peekable)
            .collect();
        let (mut out, mut index) = (folder.create(name)?, 0);
        for &(_, shard, task_id) in &problems {
            while let Some(record) = next_of(&mut readers[shard], task_id)? {
                let instance_id = instance_id(task_id, index);
                match name.as_str() {
                    files::INSTANCES => out.write_row(&Instance {
                        instance_id,
                        ..record.parse()?
                    })?,
                    files::EVIDENCE => out.write_row(&Evidence {
                        instance_id,
                        ..record.parse()?
                    })?,
                    _ => out.write(format!("{}\n", record.text()).as_bytes())?,
                }
                index += 1;
            }
        }
        if let Some(record) = readers.iter_mut().find_map(Iterator::next) {
            return Err(record?.error("is of a problem that the shard does not list"));
        }
        let written = folder.finish(out)?;
        if name == files::INSTANCES {
            digest = written;
        }
    }
    let funnel = shards
        .iter()
        .filter_map(|(_, manifest)| manifest.funnel.clone())
        .reduce(Funnel::plus);
    Ok((funnel.unwrap_or_default(), digest))
}

/// The next record, if it is of that problem.
fn next_of(reader: &mut Peekable<RecordReader>, task_id: &str) -> Result<Option<Record>, Error> {
    let is_other = |record: &Record| {
        record
            .parse::<Owner>()
            .is_ok_and(|owner| owner.task_id != task_id)
    };
    reader
        .next_if(|record| !record.as_ref().is_ok_and(is_other))
        .transpose()
}
