//! pass@k apart for the instances whose buggy prefix is alive, and for those where it is dead.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use bugsmith_messages::counted;
use bugsmith_records::Liveness;
use serde::Serialize;
use strum::VariantArray;

use crate::estimate::{Interval, MacroAverage};
use crate::tally::Tally;

/// A group's parts, by the name of their [`Liveness`]. A data set that was not probed has none.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct ByPrefix(BTreeMap<&'static str, Part>);

#[derive(Debug, Clone, Serialize)]
struct Part {
    instances: usize,
    problems: usize,
    pass_at_k: BTreeMap<usize, f64>,
    pass_at_k_interval: BTreeMap<usize, Interval>,
}

impl ByPrefix {
    pub(crate) fn new(tallies: &[Tally], ks: &[usize], seed: u64) -> Self {
        let mut parts = BTreeMap::new();
        for &liveness in Liveness::VARIANTS {
            let own: Vec<&Tally> = Tally::with_liveness(tallies, liveness).collect();
            if !own.is_empty() {
                parts.insert(liveness.into_str(), Part::new(&own, ks, seed));
            }
        }
        Self(parts)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Writes a line for each part that has a pass@`k`.
    pub(crate) fn write(&self, f: &mut fmt::Formatter<'_>, k: usize) -> fmt::Result {
        for (name, part) in &self.0 {
            if let Some(value) = part.pass_at_k.get(&k)
                && let Some(interval) = part.pass_at_k_interval.get(&k)
            {
                writeln!(
                    f,
                    "    {name:7} {:5.1}%   95% interval {:.1} to {:.1}   {} from {}",
                    100.0 * value,
                    100.0 * interval.low,
                    100.0 * interval.high,
                    counted(part.instances, "instance", "instances"),
                    counted(part.problems, "problem", "problems"),
                )?;
            }
        }
        Ok(())
    }
}

impl Part {
    fn new(tallies: &[&Tally], ks: &[usize], seed: u64) -> Self {
        let problems: HashSet<&String> = tallies.iter().map(|tally| &tally.task_id).collect();
        let mut part = Self {
            instances: tallies.len(),
            problems: problems.len(),
            pass_at_k: BTreeMap::new(),
            pass_at_k_interval: BTreeMap::new(),
        };
        for &k in ks {
            let values = Tally::values_at(k, tallies.iter().copied(), |tally| tally.pass_at(k));
            // There is no estimate if any instance has fewer than k samples.
            if let Some(values) = values {
                let average = MacroAverage::of(&values, seed);
                part.pass_at_k.insert(k, average.mean);
                part.pass_at_k_interval.insert(k, average.interval);
            }
        }
        part
    }
}
