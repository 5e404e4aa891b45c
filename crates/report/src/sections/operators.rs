//! The sections on the harm that each family of bug does, and each flipped operator.

use std::collections::{BTreeMap, HashSet};

use bugsmith_messages::thousands;
use bugsmith_records::ByMode;
use bugsmith_tally::{Bug, Tally};

use crate::document::Document;
use crate::figures::{Axes, BarRow, bar_charts};
use crate::model_run::{ModelRun, instance_counts};
use crate::percent::{Percent, cell_text};
use crate::table::Table;

const INTRODUCTION: &str = "pass@1 in percent, as the plain mean over instances, with a 95% \
    bootstrap interval over problems. The difference is paired. The bugs are sorted by the upper \
    end of its interval, so the surest harm comes first. All these figures have the same axes.";

pub(super) fn write(document: &mut Document, runs: &[ModelRun], seed: u64) {
    let sections = [
        Section::new(runs, "Family", |bug| Some(bug.family()), seed),
        Section::new(runs, "Operator", Bug::operators, seed),
    ];
    let breakdowns = sections.iter().flat_map(|section| &section.breakdowns);
    let axes = Axes::fitting(breakdowns.flat_map(|breakdown| &breakdown.rows));
    for section in &sections {
        section.write(document, &axes);
    }
}

/// Gives the name of a bug's group, if it is in one.
type Grouping = fn(&Bug) -> Option<&str>;

struct Section<'a> {
    /// What a group is.
    noun: &'static str,
    breakdowns: Vec<Breakdown<'a>>,
}

/// One run's scores, group by group.
struct Breakdown<'a> {
    run: &'a ModelRun,
    /// The surest harm comes first.
    groups: Vec<Group<'a>>,
    /// One for each group.
    rows: Vec<BarRow>,
}

/// The tallies of one run whose bugs are alike.
#[derive(Default)]
struct Group<'a> {
    name: &'a str,
    clean: Vec<&'a Tally>,
    buggy: Vec<&'a Tally>,
    paired: Vec<ByMode<&'a Tally>>,
}

impl<'a> Section<'a> {
    fn new(runs: &'a [ModelRun], noun: &'static str, grouping: Grouping, seed: u64) -> Self {
        let mut breakdowns = Vec::new();
        for run in runs.iter().filter(|run| !run.buggy.is_empty()) {
            let mut scored = Vec::new();
            for group in groups_of(run, grouping) {
                let row = group.bar_row(seed);
                scored.push((group, row));
            }
            scored.sort_by_key(|(_, row)| rank(row));
            // A single group would repeat the main table.
            if scored.len() > 1 {
                let (groups, rows) = scored.into_iter().unzip();
                breakdowns.push(Breakdown { run, groups, rows });
            }
        }
        Self { noun, breakdowns }
    }

    fn write(&self, document: &mut Document, axes: &Axes) {
        if self.breakdowns.is_empty() {
            return;
        }
        let name = self.noun.to_lowercase();
        document.heading(3, &format!("By {name}"));
        document.paragraph(INTRODUCTION);
        for breakdown in &self.breakdowns {
            let label = breakdown.run.label();
            document.heading(4, &label);
            let caption = format!("{label}, with the number of buggy instances");
            document.bar_charts(&name, &caption, bar_charts(&breakdown.rows, axes));
            document.table(&self.table(breakdown));
        }
    }

    fn table(&self, breakdown: &Breakdown<'_>) -> Table {
        let mut table = Table::with_text_columns(&[self.noun]);
        for heading in ["Problems", "Instances", "Clean", "Buggy", "Buggy − clean"] {
            table.add_number_column(heading);
        }
        let shows_paired = breakdown.run.is_partly_paired();
        if shows_paired {
            table.add_number_column("Paired");
        }

        for (group, scores) in breakdown.groups.iter().zip(&breakdown.rows) {
            let mut row = vec![
                group.name.to_owned(),
                thousands(group.count_problems()),
                instance_counts(&[group.clean.len(), group.buggy.len()]),
                cell_text(scores.bars.clean),
                cell_text(scores.bars.buggy),
                cell_text(scores.difference),
            ];
            if shows_paired {
                row.push(thousands(group.paired.len()));
            }
            table.add_row(row);
        }
        table
    }
}

fn groups_of(run: &ModelRun, grouping: Grouping) -> Vec<Group<'_>> {
    let mut by_name: BTreeMap<&str, Group<'_>> = BTreeMap::new();
    for tally in &run.clean {
        if let Some(name) = tally.bug.as_ref().and_then(grouping) {
            by_name.entry(name).or_default().clean.push(tally);
        }
    }
    for tally in &run.buggy {
        if let Some(name) = tally.bug.as_ref().and_then(grouping) {
            by_name.entry(name).or_default().buggy.push(tally);
        }
    }
    for pair in run.paired() {
        if let Some(name) = pair.buggy.bug.as_ref().and_then(grouping) {
            by_name.entry(name).or_default().paired.push(pair);
        }
    }

    let mut groups = Vec::new();
    for (name, group) in by_name {
        groups.push(Group { name, ..group });
    }
    groups
}

/// Sorts by the least harm that the samples allow, so that a bar from one instance cannot lead. The
/// buggy score decides where the difference does not.
fn rank(row: &BarRow) -> [i64; 4] {
    let figures = [
        row.difference.map(Percent::highest),
        row.difference.map(|difference| difference.value),
        row.bars.buggy.map(Percent::highest),
        row.bars.buggy.map(|score| score.value),
    ];
    figures.map(|figure| figure.map_or(i64::MAX, |value| (value * 1e6).round() as i64))
}

impl Group<'_> {
    fn count_problems(&self) -> usize {
        let tallies = self.clean.iter().chain(&self.buggy);
        let task_ids: HashSet<&str> = tallies.map(|tally| tally.task_id.as_str()).collect();
        task_ids.len()
    }

    fn bar_row(&self, seed: u64) -> BarRow {
        BarRow {
            label: format!("{} ({})", self.name, thousands(self.buggy.len())),
            bars: ByMode {
                clean: Percent::of_group(&self.clean, seed),
                buggy: Percent::of_group(&self.buggy, seed),
            },
            difference: Percent::difference_of_group(&self.paired, seed),
        }
    }
}
