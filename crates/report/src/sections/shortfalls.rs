//! The section on what the scores leave out, and on the samples that fell short.

use bugsmith_messages::thousands;

use crate::benchmark::Benchmark;
use crate::document::Document;
use crate::table::Table;

const INTRODUCTION: &str = "Unanswered samples, which a filter or a full context kept from the \
    model, are left out of the scores. So are unscorable problems, whose reference fails its own \
    tests, and these for every model alike. The other samples that fell short count as their \
    verdicts say.";

/// Writes the section and returns its table, if there is anything to count.
pub(super) fn write(document: &mut Document, benchmark: &Benchmark) -> Option<Table> {
    // A repair has no mode and no prefix.
    let has_prefixes = benchmark.task.is_completion();
    let mut headings = vec!["Model", "Method"];
    headings.extend(has_prefixes.then_some("Mode"));
    headings.push("Settings not applied");
    let mut table = Table::with_text_columns(&headings);
    for heading in [
        "Scored samples",
        "Unanswered",
        "Unscorable problems",
        "Cut off",
        "Refused",
    ] {
        table.add_number_column(heading);
    }
    if has_prefixes {
        table.add_number_column("Prefix not kept");
    }

    let mut has_any = false;
    for run in &benchmark.runs {
        for (mode, coverage) in &run.coverage {
            let shortfalls = &coverage.shortfalls;
            has_any |= coverage.unscorable > 0 || !shortfalls.is_empty();
            let mut row = vec![run.model.clone(), run.method.clone()];
            if has_prefixes {
                row.push(mode.map(|mode| mode.to_string()).unwrap_or_default());
            }
            row.extend([
                shortfalls.settings_not_applied(),
                thousands(coverage.samples),
                thousands(shortfalls.unanswered),
                thousands(coverage.unscorable),
                thousands(shortfalls.cut_off),
                thousands(shortfalls.refused),
            ]);
            row.extend(has_prefixes.then(|| thousands(shortfalls.prefix_not_kept)));
            table.add_row(row);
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
