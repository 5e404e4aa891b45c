//! A grid of the bug's position against the cut's, whose cells are darker for higher values.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Chart, DrawResult, FONT, svg, text_style};

/// Into how many equal parts each axis is divided.
pub(crate) const BINS: usize = 10;

const WIDTH: u32 = 476;
const HEIGHT: u32 = 440;

const LIGHTEST: RGBColor = RGBColor(232, 240, 248);
const DARKEST: RGBColor = RGBColor(8, 69, 140);
/// On a cell that is darker than this share of the scale, text is white.
const WHITE_TEXT_DARKNESS: f64 = 0.55;
const VALUE_FONT_SIZE: u32 = 14;
const COUNT_FONT_SIZE: u32 = 11;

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

/// `darkest` is the percentage that gets the darkest colour.
pub(crate) fn heat_map(cells: &[HeatCell], darkest: f64) -> String {
    svg(WIDTH, HEIGHT, |canvas| draw(canvas, cells, darkest))
}

fn draw(canvas: &Canvas<'_>, cells: &[HeatCell], darkest: f64) -> DrawResult {
    let mut chart = ChartBuilder::on(canvas)
        .margin(14)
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
        let darkness = (cell.percent / darkest).clamp(0.0, 1.0);
        draw_cell(canvas, &mut chart, cell, darkness)?;
    }
    Ok(())
}

fn draw_cell(
    canvas: &Canvas<'_>,
    chart: &mut Chart<'_, '_>,
    cell: &HeatCell,
    darkness: f64,
) -> DrawResult {
    let Bins { bug, cut } = cell.bins;
    let corners = [(edge(bug), edge(cut)), (edge(bug + 1), edge(cut + 1))];
    let mut square = Rectangle::new(corners, shade(darkness).filled());
    square.set_margin(1, 1, 1, 1);
    chart.draw_series([square])?;

    let ink = if darkness > WHITE_TEXT_DARKNESS {
        WHITE
    } else {
        BLACK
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

/// The colour for a darkness from 0 to 1.
fn shade(darkness: f64) -> RGBColor {
    RGBColor(
        blend(LIGHTEST.0, DARKEST.0, darkness),
        blend(LIGHTEST.1, DARKEST.1, darkness),
        blend(LIGHTEST.2, DARKEST.2, darkness),
    )
}

fn blend(light: u8, dark: u8, darkness: f64) -> u8 {
    let light = f64::from(light);
    (light + (f64::from(dark) - light) * darkness) as u8
}
