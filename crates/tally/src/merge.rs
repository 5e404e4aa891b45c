//! Joins the shards of a scoring.

use bugsmith_files::Error;
use bugsmith_records::{OutputFile, Shards};

use crate::files::{RESULTS, TALLIES};
use crate::tally::Tally;

/// Writes the results in their input's order, and returns the sorted tallies.
pub fn merge(shards: &Shards, results: &mut OutputFile) -> Result<Vec<Tally>, Error> {
    merge_results(shards, results)?;

    let mut tallies = Vec::new();
    for reader in shards.readers(TALLIES)? {
        for record in reader {
            tallies.push(record?.parse()?);
        }
    }
    tallies.sort_by_cached_key(Tally::key);
    Ok(tallies)
}

/// Which shard judged the sample at an index of the input.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    index: usize,
    shard: usize,
}

fn merge_results(shards: &Shards, results: &mut OutputFile) -> Result<(), Error> {
    let orders: Vec<Vec<usize>> = shards.orders()?;
    let mut origins = Vec::new();
    for (shard, order) in orders.into_iter().enumerate() {
        for index in order {
            origins.push(Origin { index, shard });
        }
    }
    origins.sort_unstable();

    let mut readers = shards.readers(RESULTS)?;
    for Origin { shard, .. } in origins {
        let Some(record) = readers[shard].next() else {
            let cause = format!("ends early in shard {shard}");
            return Err(Error::input(RESULTS.as_ref(), cause));
        };
        results.write(format!("{}\n", record?.text()).as_bytes())?;
    }
    Ok(())
}
