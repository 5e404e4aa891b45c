//! The section on how often a model wrote the same completion as if the bug were not there.

use bugsmith_messages::thousands;
use bugsmith_records::ByMode;

use crate::document::Document;
use crate::model_run::ModelRun;
use crate::table::Table;

const INTRODUCTION: &str = "Percent of buggy samples. A failing one ignored the bug if the model \
    wrote the same completion for the clean prefix. With few samples at a high temperature, equal \
    completions are rare, and this is a lower bound.";

pub(super) fn write(document: &mut Document, runs: &[ModelRun]) {
    let mut table = Table::with_text_columns(&["Model and method"]);
    table.add_number_column("Buggy samples");
    table.add_number_column("Ignored the bug");
    table.add_number_column("Reacted and failed");
    table.add_number_column("Passed");

    // The other methods change the prefix or the program, so an equal completion says nothing.
    for run in runs.iter().filter(|run| run.is_naive()) {
        let reactions = Reactions::count(run);
        if reactions.total() > 0 {
            table.add_row(vec![
                run.label(),
                thousands(reactions.total()),
                reactions.share(reactions.ignored),
                reactions.share(reactions.reacted_and_failed),
                reactions.share(reactions.passed),
            ]);
        }
    }

    if !table.is_empty() {
        document.heading(3, "How often the model ignored the bug");
        document.paragraph(INTRODUCTION);
        document.table(&table);
    }
}

/// The numbers of buggy samples, over the instances that have clean samples too.
#[derive(Default)]
struct Reactions {
    ignored: usize,
    reacted_and_failed: usize,
    passed: usize,
}

impl Reactions {
    fn count(run: &ModelRun) -> Self {
        let mut reactions = Self::default();
        for ByMode { clean, buggy } in run.paired() {
            for (completion, count) in &buggy.completions {
                let failed = count.samples.saturating_sub(count.passed);
                if clean.completions.contains_key(completion) {
                    reactions.ignored += failed;
                } else {
                    reactions.reacted_and_failed += failed;
                }
                reactions.passed += count.passed;
            }
        }
        reactions
    }

    fn total(&self) -> usize {
        self.ignored + self.reacted_and_failed + self.passed
    }

    fn share(&self, samples: usize) -> String {
        format!("{:.1}", 100.0 * samples as f64 / self.total() as f64)
    }
}
