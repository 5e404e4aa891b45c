//! A chart with a clean and a buggy bar in each row, and one of their differences.
//!
//! They are two figures, so that a narrow page can put one below the other.

use std::ops::Range;

use bugsmith_messages::printable;
use bugsmith_records::{ByMode, Mode};
use bugsmith_tally::Interval;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use strum::VariantArray;

use super::canvas::{
    COLOURS, Canvas, Chart, DrawResult, FONT, draw_legend, label_style, monospace_style, svg,
};
use super::theme::{GRID, INK};
use crate::percent::Percent;

const LEFT_MARGIN: u32 = 24;
const LABEL_LINE_HEIGHT: u32 = 16;
/// A longer label wraps. Labels are in a monospace font, since the width of any other depends on
/// the reader's machine.
const MAX_LABEL_COLUMNS: usize = 52;

/// The room for the number after the longest bar.
const VALUE_WIDTH: u32 = 54;
const TOP_MARGIN: u32 = 34;
const AXIS_HEIGHT: u32 = 44;
const BOTTOM_MARGIN: u32 = 10;
const BAR_HEIGHT: u32 = 14;
const GAP_BETWEEN_ROWS: u32 = 10;

/// An axis ends at a multiple of this percentage.
const AXIS_STEP: f64 = 10.0;

pub(crate) struct BarRow {
    pub(crate) label: String,
    pub(crate) bars: ByMode<Option<Percent>>,
    /// Buggy minus clean.
    pub(crate) difference: Option<Percent>,
}

/// The ranges of a chart's two axes. Charts that share them can be compared by eye.
pub(crate) struct Axes {
    scores: Range<f64>,
    /// Without any difference, there is no second chart.
    difference: Option<Range<f64>>,
}

impl Axes {
    pub(crate) fn fitting<'a>(rows: impl IntoIterator<Item = &'a BarRow>) -> Self {
        let mut scores = 0.0..AXIS_STEP;
        let mut difference = None;
        for row in rows {
            for &mode in Mode::VARIANTS {
                if let Some(bar) = *row.bars.get(mode) {
                    widen(&mut scores, bar);
                }
            }
            if let Some(bar) = row.difference {
                widen(difference.get_or_insert(-AXIS_STEP..0.0), bar);
            }
        }
        Self { scores, difference }
    }
}

fn widen(axis: &mut Range<f64>, bar: Percent) {
    let start = (bar.lowest() / AXIS_STEP).floor() * AXIS_STEP;
    let end = (bar.highest() / AXIS_STEP).ceil() * AXIS_STEP;
    *axis = axis.start.min(start)..axis.end.max(end);
}

/// Both as SVG, with their rows at the same heights.
pub(crate) struct BarCharts {
    pub(crate) scores: String,
    pub(crate) differences: Option<String>,
}

pub(crate) fn bar_charts(rows: &[BarRow], axes: &Axes) -> BarCharts {
    let layout = Layout::new(rows);
    let height = TOP_MARGIN + layout.rows_height + AXIS_HEIGHT + BOTTOM_MARGIN;
    let has_differences = rows.iter().any(|row| row.difference.is_some());
    let axis = axes.difference.clone().filter(|_| has_differences);
    BarCharts {
        scores: svg(height, |canvas| {
            layout.draw_scores(canvas, axes.scores.clone())
        }),
        differences: axis.map(|axis| svg(height, |canvas| layout.draw_differences(canvas, axis))),
    }
}

struct Layout<'a> {
    rows: Vec<PlacedRow<'a>>,
    rows_height: u32,
}

/// A row has its label, and its bars below that.
struct PlacedRow<'a> {
    row: &'a BarRow,
    label_lines: Vec<String>,
    /// Where the bars start, from the top of the first row.
    bars_top: u32,
}

impl<'a> Layout<'a> {
    fn new(rows: &'a [BarRow]) -> Self {
        let mut placed = Vec::new();
        let mut height = 0;
        for row in rows {
            let label = printable(&row.label);
            let lines = textwrap::wrap(&label, MAX_LABEL_COLUMNS);
            height += LABEL_LINE_HEIGHT * lines.len() as u32;
            placed.push(PlacedRow {
                row,
                label_lines: lines.iter().map(ToString::to_string).collect(),
                bars_top: height,
            });
            height += 2 * BAR_HEIGHT + GAP_BETWEEN_ROWS;
        }
        Self {
            rows: placed,
            rows_height: height,
        }
    }

    fn draw_scores(&self, canvas: &Canvas<'_>, axis: Range<f64>) -> DrawResult {
        let mut chart = self.labelled_grid(canvas, axis, "pass@1 (%)")?;
        for placed in &self.rows {
            for (series, mode) in Mode::VARIANTS.iter().copied().enumerate() {
                if let Some(bar) = *placed.row.bars.get(mode) {
                    let top = placed.bars_top + series as u32 * BAR_HEIGHT;
                    draw_bar(canvas, &mut chart, bar, top, COLOURS[series])?;
                }
            }
        }
        let names = [Mode::Clean.into_str(), Mode::Buggy.into_str()];
        draw_legend(canvas, LEFT_MARGIN as i32, &names)
    }

    fn draw_differences(&self, canvas: &Canvas<'_>, axis: Range<f64>) -> DrawResult {
        let mut chart = self.labelled_grid(canvas, axis, "buggy − clean (points)")?;
        for placed in &self.rows {
            if let Some(bar) = placed.row.difference {
                let top = placed.bars_top + BAR_HEIGHT / 2;
                draw_bar(canvas, &mut chart, bar, top, COLOURS[2])?;
            }
        }
        Ok(())
    }

    /// Draws a grid whose y axis counts pixels, from the top down.
    fn labelled_grid<'b, 'c>(
        &self,
        canvas: &'b Canvas<'c>,
        axis: Range<f64>,
        title: &str,
    ) -> Result<Chart<'b, 'c>, Box<dyn std::error::Error>> {
        let mut chart = ChartBuilder::on(canvas)
            .margin_top(TOP_MARGIN)
            .margin_bottom(BOTTOM_MARGIN)
            .margin_left(LEFT_MARGIN)
            .margin_right(VALUE_WIDTH)
            .x_label_area_size(AXIS_HEIGHT)
            .build_cartesian_2d(axis, f64::from(self.rows_height)..0.0)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_labels(6)
            .x_desc(title)
            // Adding zero turns −0 into 0.
            .x_label_formatter(&|x| format!("{:.0}", x + 0.0))
            .draw()?;

        for placed in &self.rows {
            let label_height = LABEL_LINE_HEIGHT * placed.label_lines.len() as u32;
            let mut middle = TOP_MARGIN + placed.bars_top - label_height + LABEL_LINE_HEIGHT / 2;
            for line in &placed.label_lines {
                let place = (LEFT_MARGIN as i32 + 2, middle as i32);
                canvas.draw_text(line, &monospace_style(HPos::Left), place)?;
                middle += LABEL_LINE_HEIGHT;
            }
        }
        Ok(chart)
    }
}

/// Draws a bar, a line for its interval, and its value to the right of both.
fn draw_bar(
    canvas: &Canvas<'_>,
    chart: &mut Chart<'_, '_>,
    bar: Percent,
    top: u32,
    colour: RGBColor,
) -> DrawResult {
    let half = f64::from(BAR_HEIGHT) / 2.0;
    let middle = f64::from(top) + half;
    let corners = [(0.0, middle - half), (bar.value, middle + half)];
    chart.draw_series([Rectangle::new(corners, colour.filled())])?;
    if let Some(Interval { low, high }) = bar.interval {
        chart.draw_series([PathElement::new([(low, middle), (high, middle)], INK)])?;
    }

    let (x, y) = chart.backend_coord(&(bar.highest().max(0.0), middle));
    let value = format!("{:.1}", bar.value);
    canvas.draw_text(&value, &label_style(HPos::Left, &colour), (x + 5, y))?;
    Ok(())
}
