//! The section on pass@1 by where in the program the bug and the cut lie.

use std::collections::BTreeMap;

use crate::mode::Mode;
use crate::report::document::Document;
use crate::report::figures::{BINS, Bins, HeatCell, heat_map};
use crate::report::model_run::ModelRun;
use crate::report::percent::Percent;
use crate::score::{Bug, Tally};

const INTRODUCTION: &str = "Mean pass@1 in percent, with the number of instances. Lines count \
    from the function's header, docstring included. All maps share one scale.";
/// The scale of colours reaches at least this percentage, so that it is never empty.
const MIN_DARKEST: f64 = 1.0;

/// The heat map of one run in one mode.
struct Map {
    caption: String,
    cells: Vec<HeatCell>,
}

pub(super) fn write(document: &mut Document, runs: &[ModelRun]) {
    let mut maps = Vec::new();
    for run in runs {
        for mode in Mode::ALL {
            let cells = cells(run.tallies(mode));
            if !cells.is_empty() {
                let caption = format!("{}, {}", run.label(), mode.name());
                maps.push(Map { caption, cells });
            }
        }
    }
    if maps.is_empty() {
        return;
    }

    let mut darkest = MIN_DARKEST;
    for cell in maps.iter().flat_map(|map| &map.cells) {
        darkest = darkest.max(cell.percent);
    }

    document.heading(3, "By position of the bug and of the cut");
    document.paragraph(INTRODUCTION);
    for map in &maps {
        document.figure("positions", &map.caption, heat_map(&map.cells, darkest));
    }
}

/// The cells that have instances.
fn cells(tallies: &[Tally]) -> Vec<HeatCell> {
    let mut by_bins: BTreeMap<Bins, Vec<&Tally>> = BTreeMap::new();
    for tally in tallies {
        if let Some(bug) = &tally.bug {
            let bins = Bins {
                bug: bin_of(bug.line, bug),
                cut: bin_of(bug.cut_line, bug),
            };
            by_bins.entry(bins).or_default().push(tally);
        }
    }

    let mut cells = Vec::new();
    for (bins, tallies) in by_bins {
        cells.push(HeatCell {
            bins,
            percent: Percent::mean_pass_at_1(&tallies).map_or(0.0, |mean| mean.value),
            instances: tallies.len(),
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
