//! The sections on the harm that each family of bug does, and each flipped operator.

use std::collections::BTreeMap;

use bugsmith_messages::thousands;
use bugsmith_records::ByMode;
use bugsmith_tally::{Bug, Tally};

use crate::document::Document;
use crate::figures::{Axes, BarRow, bar_chart};
use crate::model_run::{ModelRun, instance_counts};
use crate::percent::{Percent, cell_text};
use crate::table::Table;

const INTRODUCTION: &str = "pass@1 in percent, as the plain mean over instances. The difference is \
    paired, and the most harmful bug comes first. All these figures have the same axes.";

pub(super) fn write(document: &mut Document, runs: &[ModelRun]) {
    let sections = [
        Section::new(runs, "Family", |bug| Some(bug.family())),
        Section::new(runs, "Operator", Bug::operators),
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
    /// The most harmful comes first.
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
    fn new(runs: &'a [ModelRun], noun: &'static str, grouping: Grouping) -> Self {
        let mut breakdowns = Vec::new();
        for run in runs.iter().filter(|run| !run.buggy.is_empty()) {
            let groups = groups_by_harm(run, grouping);
            // A single group would repeat the main table.
            if groups.len() > 1 {
                let rows = groups.iter().map(Group::bar_row).collect();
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
            document.figure(&name, &caption, bar_chart(&breakdown.rows, axes));
            document.table(&self.table(breakdown));
        }
    }

    fn table(&self, breakdown: &Breakdown<'_>) -> Table {
        let mut table = Table::with_text_columns(&[self.noun]);
        for heading in ["Instances", "Clean", "Buggy", "Buggy − clean"] {
            table.add_number_column(heading);
        }
        let shows_paired = breakdown.run.is_partly_paired();
        if shows_paired {
            table.add_number_column("Paired");
        }

        for group in &breakdown.groups {
            let mut row = vec![
                group.name.to_owned(),
                instance_counts(&[group.clean.len(), group.buggy.len()]),
                cell_text(Percent::mean_pass_at_1(&group.clean)),
                cell_text(Percent::mean_pass_at_1(&group.buggy)),
                cell_text(group.difference()),
            ];
            if shows_paired {
                row.push(thousands(group.paired.len()));
            }
            table.add_row(row);
        }
        table
    }
}

fn groups_by_harm(run: &ModelRun, grouping: Grouping) -> Vec<Group<'_>> {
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
    // The sorts are stable, so the buggy score decides where the difference does not.
    groups.sort_by_cached_key(|group| rank(Percent::mean_pass_at_1(&group.buggy)));
    groups.sort_by_cached_key(|group| rank(group.difference()));
    groups
}

/// Sorts as the percentages do, with a missing one last.
fn rank(percent: Option<Percent>) -> i64 {
    percent.map_or(i64::MAX, |percent| (percent.value * 1e6).round() as i64)
}

impl Group<'_> {
    fn difference(&self) -> Option<Percent> {
        Percent::mean_difference_at_1(&self.paired)
    }

    fn bar_row(&self) -> BarRow {
        BarRow {
            label: vec![format!("{} ({})", self.name, thousands(self.buggy.len()))],
            bars: ByMode {
                clean: Percent::mean_pass_at_1(&self.clean),
                buggy: Percent::mean_pass_at_1(&self.buggy),
            },
            difference: self.difference(),
        }
    }
}
