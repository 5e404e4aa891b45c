//! The section on what the scores leave out, and on the samples that fell short.

use bugsmith_messages::thousands;

use crate::benchmark::Benchmark;
use crate::document::Document;
use crate::table::Table;

const INTRODUCTION: &str = "Unanswered samples, which a filter or a full context kept from the \
    model, are left out of the scores. So are unscorable problems, whose reference fails its own \
    tests, and these for every model alike. Samples that were cut off, were refused by the model \
    or did not keep the prefix count as their verdicts say.";

/// Writes the section and returns its table, if there is anything to count.
pub(super) fn write(document: &mut Document, benchmark: &Benchmark) -> Option<Table> {
    let mut table = Table::with_text_columns(&["Model", "Method", "Mode", "Settings not applied"]);
    for heading in [
        "Scored samples",
        "Unanswered",
        "Unscorable problems",
        "Cut off",
        "Refused",
        "Prefix not kept",
    ] {
        table.add_number_column(heading);
    }

    let mut has_any = false;
    for run in &benchmark.runs {
        for (mode, coverage) in &run.coverage {
            let shortfalls = &coverage.shortfalls;
            has_any |= coverage.unscorable > 0 || !shortfalls.is_empty();
            table.add_row(vec![
                run.model.clone(),
                run.method.clone(),
                mode.map(|mode| mode.to_string()).unwrap_or_default(),
                shortfalls.settings_not_applied(),
                thousands(coverage.samples),
                thousands(shortfalls.unanswered),
                thousands(coverage.unscorable),
                thousands(shortfalls.cut_off),
                thousands(shortfalls.refused),
                thousands(shortfalls.prefix_not_kept),
            ]);
        }
    }
    if !has_any {
        return None;
    }

    document.heading(3, "What the scores rest on");
    document.paragraph(INTRODUCTION);
    document.table(&table);
    Some(table)
}
