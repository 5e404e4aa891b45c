//! The section on pass@1 by where in the program the bug and the cut lie.

use std::collections::BTreeMap;

use bugsmith_records::Mode;
use bugsmith_tally::Bug;
use strum::VariantArray;

use crate::document::Document;
use crate::figures::{BINS, Bins, HeatCell, heat_map};
use crate::model_run::ModelRun;
use crate::percent::Percent;

const INTRODUCTION: &str = "Mean pass@1 in percent, with the number of instances. Lines count \
    from the function's header, docstring included. All maps share one scale. In a map of the \
    paired difference, orange is harm and blue is gain.";
/// The scale of colours reaches at least this percentage, so that it is never empty.
const MIN_FULLEST: f64 = 1.0;

/// The heat map of one run in one mode, or of its difference between the modes.
struct Map {
    /// What its file is called.
    name: &'static str,
    caption: String,
    cells: Vec<HeatCell>,
}

pub(super) fn write(document: &mut Document, runs: &[ModelRun]) {
    let maps_by_run: Vec<Vec<Map>> = runs.iter().map(maps_of).collect();
    if maps_by_run.iter().all(Vec::is_empty) {
        return;
    }

    let mut fullest = MIN_FULLEST;
    for cell in maps_by_run.iter().flatten().flat_map(|map| &map.cells) {
        fullest = fullest.max(cell.percent.abs());
    }

    document.heading(3, "By position of the bug and of the cut");
    document.paragraph(INTRODUCTION);
    for (run, maps) in runs.iter().zip(&maps_by_run) {
        if !maps.is_empty() {
            document.heading(4, &run.label());
        }
        for map in maps {
            document.figure(map.name, &map.caption, heat_map(&map.cells, fullest));
        }
    }
}

/// Those of a run's maps that have a cell.
fn maps_of(run: &ModelRun) -> Vec<Map> {
    let mut maps = Vec::new();
    for &mode in Mode::VARIANTS {
        maps.push(Map {
            name: "positions",
            caption: format!("{}, {mode}", run.label()),
            cells: cells(
                run.tallies(mode),
                |tally| tally.bug.as_ref(),
                Percent::mean_pass_at_1,
            ),
        });
    }
    maps.push(Map {
        name: "positions-difference",
        caption: format!("{}, buggy − clean", run.label()),
        cells: cells(
            run.paired(),
            |pair| pair.buggy.bug.as_ref(),
            Percent::mean_difference_at_1,
        ),
    });
    maps.retain(|map| !map.cells.is_empty());
    maps
}

/// The cells that have instances. `percent_of` gives the figure of those in one cell.
fn cells<Instance>(
    instances: impl IntoIterator<Item = Instance>,
    bug_of: impl Fn(&Instance) -> Option<&Bug>,
    percent_of: impl Fn(&[Instance]) -> Option<Percent>,
) -> Vec<HeatCell> {
    let mut by_bins: BTreeMap<Bins, Vec<Instance>> = BTreeMap::new();
    for instance in instances {
        if let Some(bug) = bug_of(&instance).filter(|bug| bug.is_located()) {
            let bins = Bins {
                bug: bin_of(bug.line, bug),
                cut: bin_of(bug.cut_line, bug),
            };
            by_bins.entry(bins).or_default().push(instance);
        }
    }

    let mut cells = Vec::new();
    for (bins, in_cell) in by_bins {
        cells.push(HeatCell {
            bins,
            percent: percent_of(&in_cell).map_or(0.0, |mean| mean.value),
            instances: in_cell.len(),
        });
    }
    cells
}

/// In which tenth of the bug's program a line lies. Lines count from the function's header, as in
/// the paper.
fn bin_of(line: usize, bug: &Bug) -> usize {
    let position = line.saturating_sub(bug.header_line) + 1;
    let length = bug.lines.saturating_sub(bug.header_line) + 1;
    let bin = (position * BINS - 1) / length;
    bin.min(BINS - 1)
}
