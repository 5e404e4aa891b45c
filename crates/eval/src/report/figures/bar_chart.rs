//! A chart with a clean and a buggy bar in each row.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{
    COLOURS, Canvas, Chart, DrawResult, FONT, GRID, draw_legend, label_style, svg,
};
use crate::estimate::Interval;
use crate::mode::{ByMode, Mode};
use crate::report::percent::Percent;

const LABEL_MARGIN: u32 = 24;
const LABEL_WIDTH_PER_CHARACTER: u32 = 8;
/// A longer label gets no more room.
const MAX_LABEL_CHARACTERS: usize = 60;
const WIDTH_WITHOUT_LABELS: u32 = 560;
const HEIGHT_WITHOUT_ROWS: u32 = 90;
const ROW_HEIGHT: u32 = 38;

/// The axis ends at a multiple of this percentage.
const AXIS_STEP: f64 = 10.0;

// These three are shares of a row's height.
const FIRST_BAR_MIDDLE: f64 = 0.31;
const BAR_DISTANCE: f64 = 0.38;
const HALF_BAR: f64 = 0.18;

pub(crate) struct BarRow {
    pub(crate) label: String,
    pub(crate) bars: ByMode<Option<Percent>>,
}

pub(crate) fn bar_chart(rows: &[BarRow]) -> String {
    let width = labels_width(rows) + WIDTH_WITHOUT_LABELS;
    let height = HEIGHT_WITHOUT_ROWS + ROW_HEIGHT * rows.len() as u32;
    svg(width, height, |canvas| draw(canvas, rows))
}

fn draw(canvas: &Canvas<'_>, rows: &[BarRow]) -> DrawResult {
    let left = labels_width(rows);
    // The y axis counts rows, from the top down.
    let mut chart = ChartBuilder::on(canvas)
        .margin_top(34)
        .margin_left(left)
        .margin_right(50)
        .x_label_area_size(48)
        .build_cartesian_2d(0.0..axis_end(rows), rows.len() as f64..0.0)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .light_line_style(WHITE)
        .bold_line_style(GRID)
        .label_style(FONT)
        .x_desc("pass@1 (%)")
        .x_label_formatter(&|x| format!("{x:.0}"))
        .draw()?;

    for (index, row) in rows.iter().enumerate() {
        let top = index as f64;
        let (x, y) = chart.backend_coord(&(0.0, top + 0.5));
        canvas.draw_text(&row.label, &label_style(HPos::Right, &BLACK), (x - 10, y))?;

        for (series, mode) in Mode::ALL.into_iter().enumerate() {
            if let Some(bar) = *row.bars.get(mode) {
                let middle = top + FIRST_BAR_MIDDLE + BAR_DISTANCE * series as f64;
                draw_bar(canvas, &mut chart, bar, middle, COLOURS[series])?;
            }
        }
    }
    draw_legend(canvas, left as i32, &Mode::ALL.map(Mode::name))
}

/// Draws a bar, a line for its interval, and its value after both.
fn draw_bar(
    canvas: &Canvas<'_>,
    chart: &mut Chart<'_, '_>,
    bar: Percent,
    middle: f64,
    colour: RGBColor,
) -> DrawResult {
    let corners = [(0.0, middle - HALF_BAR), (bar.value, middle + HALF_BAR)];
    chart.draw_series([Rectangle::new(corners, colour.filled())])?;
    if let Some(Interval { low, high }) = bar.interval {
        chart.draw_series([PathElement::new([(low, middle), (high, middle)], BLACK)])?;
    }

    let (x, y) = chart.backend_coord(&(bar.highest(), middle));
    let value = format!("{:.1}", bar.value);
    canvas.draw_text(&value, &label_style(HPos::Left, &colour), (x + 5, y))?;
    Ok(())
}

fn labels_width(rows: &[BarRow]) -> u32 {
    let longest = rows.iter().map(|row| row.label.chars().count()).max();
    let characters = longest.unwrap_or(0).min(MAX_LABEL_CHARACTERS);
    LABEL_MARGIN + LABEL_WIDTH_PER_CHARACTER * characters as u32
}

fn axis_end(rows: &[BarRow]) -> f64 {
    let mut highest = AXIS_STEP;
    for row in rows {
        for mode in Mode::ALL {
            if let Some(bar) = row.bars.get(mode) {
                highest = highest.max(bar.highest());
            }
        }
    }
    (highest / AXIS_STEP).ceil() * AXIS_STEP
}
