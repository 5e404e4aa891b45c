//! Joins the shards of a scoring.

use bugsmith_records::{Error, OutputFile, Shards};

use super::{RESULTS, TALLIES, Tally};

/// Writes the results in their input's order, and returns the sorted tallies.
pub fn merge(shards: &Shards, results: &mut OutputFile) -> Result<Vec<Tally>, Error> {
    let orders: Vec<Vec<usize>> = shards.orders()?;
    let mut samples: Vec<_> = orders
        .iter()
        .enumerate()
        .flat_map(|(shard, order)| order.iter().map(move |&place| (place, shard)))
        .collect();
    samples.sort_unstable();
    let mut readers = shards.readers(RESULTS)?;
    for (_, shard) in samples {
        let record = readers[shard].next().unwrap_or_else(|| {
            Err(Error::input(
                RESULTS.as_ref(),
                format!("ends early in shard {shard}"),
            ))
        })?;
        results.write(format!("{}\n", record.text()).as_bytes())?;
    }
    let mut tallies = shards
        .readers(TALLIES)?
        .into_iter()
        .flatten()
        .map(|record| record?.parse())
        .collect::<Result<Vec<Tally>, _>>()?;
    Tally::sort(&mut tallies);
    Ok(tallies)
}
