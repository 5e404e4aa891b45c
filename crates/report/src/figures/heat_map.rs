//! A grid of the bug's position against the cut's, whose cells are fuller for larger values.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Chart, DrawResult, FONT, svg, text_style};
use super::theme::{CELL_BLUE, CELL_ORANGE, INK, INK_ON_FULL_CELL};

/// Into how many equal parts each axis is divided.
pub(crate) const BINS: usize = 10;

const HEIGHT: u32 = 440;

/// The opacity of a cell whose value is zero.
const FAINTEST: f64 = 0.08;
/// On a cell that is fuller than this share of the scale, text is white.
const WHITE_TEXT_FULLNESS: f64 = 0.7;
const VALUE_FONT_SIZE: u32 = 14;
const COUNT_FONT_SIZE: u32 = 13;

/// Where a cell lies. Each bin is below [`BINS`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bins {
    pub(crate) bug: usize,
    pub(crate) cut: usize,
}

pub(crate) struct HeatCell {
    pub(crate) bins: Bins,
    pub(crate) percent: f64,
    pub(crate) instances: usize,
}

/// `fullest` is the percentage that gets the full colour: blue above zero, and orange below.
pub(crate) fn heat_map(cells: &[HeatCell], fullest: f64) -> String {
    svg(HEIGHT, |canvas| draw(canvas, cells, fullest))
}

fn draw(canvas: &Canvas<'_>, cells: &[HeatCell], fullest: f64) -> DrawResult {
    let mut chart = ChartBuilder::on(canvas)
        .margin(14)
        .margin_left(6)
        .x_label_area_size(44)
        .y_label_area_size(54)
        .build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
    chart
        .configure_mesh()
        .disable_mesh()
        .x_labels(BINS + 1)
        .y_labels(BINS + 1)
        .label_style(FONT)
        .x_desc("bug line / lines")
        .y_desc("cut line / lines")
        .draw()?;

    for cell in cells {
        let fullness = (cell.percent.abs() / fullest).min(1.0);
        draw_cell(canvas, &mut chart, cell, fullness)?;
    }
    Ok(())
}

fn draw_cell(
    canvas: &Canvas<'_>,
    chart: &mut Chart<'_, '_>,
    cell: &HeatCell,
    fullness: f64,
) -> DrawResult {
    let Bins { bug, cut } = cell.bins;
    let corners = [(edge(bug), edge(cut)), (edge(bug + 1), edge(cut + 1))];
    let colour = if cell.percent < 0.0 {
        CELL_ORANGE
    } else {
        CELL_BLUE
    };
    let opacity = FAINTEST + (1.0 - FAINTEST) * fullness;
    let mut square = Rectangle::new(corners, colour.mix(opacity).filled());
    square.set_margin(1, 1, 1, 1);
    chart.draw_series([square])?;

    let ink = if fullness > WHITE_TEXT_FULLNESS {
        INK_ON_FULL_CELL
    } else {
        INK
    };
    let value_style = text_style(VALUE_FONT_SIZE, HPos::Center, &ink);
    let count_style = text_style(COUNT_FONT_SIZE, HPos::Center, &ink);
    let (x, y) = chart.backend_coord(&(middle(bug), middle(cut)));
    canvas.draw_text(&format!("{:.1}", cell.percent), &value_style, (x, y - 6))?;
    canvas.draw_text(&format!("n={}", cell.instances), &count_style, (x, y + 10))?;
    Ok(())
}

/// Where on its axis a bin starts.
fn edge(bin: usize) -> f64 {
    bin as f64 / BINS as f64
}

fn middle(bin: usize) -> f64 {
    edge(bin) + edge(1) / 2.0
}
