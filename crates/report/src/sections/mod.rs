//! What a report says about one data set. A section for which there are no samples is left out.

mod comparisons;
mod dead_prefixes;
mod likelihood_gap;
mod operators;
mod overview;
mod positions;
mod reactions;
mod repairs;
mod shortfalls;

use crate::benchmark::Benchmark;
use crate::document::Document;
use crate::table::Table;

/// Writes all sections, and returns the main tables.
pub(crate) fn write(document: &mut Document, benchmark: &Benchmark, seed: u64) -> Vec<Table> {
    document.heading(2, &benchmark.name);
    let mut main_tables = vec![overview::write(document, benchmark, seed)];
    if benchmark.task.is_repair() {
        main_tables.push(repairs::write(document, benchmark, seed));
    }
    main_tables.extend(comparisons::write(document, benchmark, seed));
    main_tables.extend(shortfalls::write(document, benchmark));
    main_tables.extend(dead_prefixes::write(document, benchmark, seed));
    operators::write(document, &benchmark.runs, seed);
    positions::write(document, &benchmark.runs);
    reactions::write(document, &benchmark.runs);
    likelihood_gap::write(document, &benchmark.runs);
    main_tables
}
