//! Joins the shards of a build into the rows that one run would have written.

use std::collections::HashMap;
use std::iter::Peekable;

use bugsmith_files::{Error, Record, RecordReader};

use super::renumbering::Renumbering;
use super::{OutputFile, OutputFolder};
use crate::reading::Shards;
use crate::schema::{Funnel, Owner, files};

/// A problem of the whole build. Sorting these gives the order of the input.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PlacedProblem {
    place: usize,
    /// The index of the shard that holds its rows.
    shard: usize,
    task_id: String,
}

/// Writes the JSONL files, and returns the funnel.
pub fn merge_datasets(shards: &Shards, folder: &mut OutputFolder) -> Result<Funnel, Error> {
    let problems = problems_in_order(shards)?;
    let task_ids = problems.iter().map(|problem| problem.task_id.as_str());
    let renumbering = Renumbering::of(shards, task_ids)?;

    for name in shards.manifest().outputs.keys() {
        if files::OF_PROJECT.contains(&name.as_str())
            && let Some((first_shard, _)) = shards.iter().next()
        {
            folder.copy(first_shard, name)?;
            continue;
        }
        if !name.ends_with(".jsonl") {
            continue;
        }
        let mut file = folder.create(name)?;
        merge_file(shards, &problems, &renumbering, name, &mut file)?;
        folder.finish(file)?;
    }
    Ok(total_funnel(shards))
}

fn problems_in_order(shards: &Shards) -> Result<Vec<PlacedProblem>, Error> {
    let orders: Vec<HashMap<String, usize>> = shards.orders()?;
    let mut problems = Vec::new();
    for (shard, order) in orders.into_iter().enumerate() {
        for (task_id, place) in order {
            problems.push(PlacedProblem {
                place,
                shard,
                task_id,
            });
        }
    }
    problems.sort_unstable();
    Ok(problems)
}

fn merge_file(
    shards: &Shards,
    problems: &[PlacedProblem],
    renumbering: &Renumbering,
    name: &str,
    file: &mut OutputFile,
) -> Result<(), Error> {
    let readers = shards.readers(name)?;
    let mut readers: Vec<_> = readers.into_iter().map(Iterator::peekable).collect();

    for problem in problems {
        while let Some(record) = next_of(&mut readers[problem.shard], &problem.task_id)? {
            renumbering.copy(&record, name, file)?;
        }
    }

    for mut reader in readers {
        if let Some(left_over) = reader.next() {
            return Err(left_over?.error("is of a problem that the shard does not list"));
        }
    }
    Ok(())
}

/// The next record, unless it is of another problem.
fn next_of(reader: &mut Peekable<RecordReader>, task_id: &str) -> Result<Option<Record>, Error> {
    if let Some(Ok(record)) = reader.peek()
        && let Ok(owner) = record.parse::<Owner>()
        && owner.task_id != task_id
    {
        return Ok(None);
    }
    reader.next().transpose()
}

fn total_funnel(shards: &Shards) -> Funnel {
    let mut funnels = shards
        .iter()
        .filter_map(|(_, manifest)| manifest.funnel.as_ref());
    let mut total = funnels.next().cloned().unwrap_or_default();
    for funnel in funnels {
        total.add_shard(funnel);
    }
    total
}
