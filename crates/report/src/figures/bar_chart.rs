//! A chart with a clean and a buggy bar in each row, and their difference beside them.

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

const LABEL_MARGIN: u32 = 24;
/// Labels are in a monospace font, since the width of any other depends on the reader's machine.
const LABEL_WIDTH_PER_COLUMN: u32 = 8;
const LABEL_LINE_HEIGHT: u32 = 16;
/// A longer label wraps.
const MAX_LABEL_COLUMNS: usize = 32;

const SCORES_WIDTH: u32 = 410;
const DIFFERENCE_WIDTH: u32 = 290;
/// The room for the number after the longest bar.
const VALUE_WIDTH: u32 = 54;
const TOP_MARGIN: u32 = 34;
const AXIS_HEIGHT: u32 = 44;
const BOTTOM_MARGIN: u32 = 10;
const MIN_ROW_HEIGHT: u32 = 38;
const BAR_HEIGHT: f64 = 14.0;

/// An axis ends at a multiple of this percentage.
const AXIS_STEP: f64 = 10.0;

pub(crate) struct BarRow {
    /// Each part starts a new line.
    pub(crate) label: Vec<String>,
    pub(crate) bars: ByMode<Option<Percent>>,
    /// Buggy minus clean.
    pub(crate) difference: Option<Percent>,
}

/// The ranges of a chart's two axes. Charts that share them can be compared by eye.
pub(crate) struct Axes {
    scores: Range<f64>,
    /// Without any difference, there is no second panel.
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

pub(crate) fn bar_chart(rows: &[BarRow], axes: &Axes) -> String {
    let layout = Layout::new(rows, axes);
    let mut width = layout.labels_width + SCORES_WIDTH;
    if axes.difference.is_some() {
        width += DIFFERENCE_WIDTH;
    }
    let rows_height = layout.row_height * rows.len() as u32;
    let height = TOP_MARGIN + rows_height + AXIS_HEIGHT + BOTTOM_MARGIN;
    svg(width, height, |canvas| layout.draw(canvas))
}

struct Layout<'a> {
    rows: &'a [BarRow],
    axes: &'a Axes,
    /// The lines of each row's label.
    labels: Vec<Vec<String>>,
    labels_width: u32,
    row_height: u32,
}

impl<'a> Layout<'a> {
    fn new(rows: &'a [BarRow], axes: &'a Axes) -> Self {
        let labels: Vec<Vec<String>> = rows.iter().map(|row| wrap(&row.label)).collect();
        let mut columns = 0;
        let mut row_height = MIN_ROW_HEIGHT;
        for lines in &labels {
            row_height = row_height.max(LABEL_LINE_HEIGHT * (lines.len() as u32 + 1));
            for line in lines {
                columns = columns.max(textwrap::core::display_width(line) as u32);
            }
        }
        Self {
            rows,
            axes,
            labels,
            labels_width: LABEL_MARGIN + LABEL_WIDTH_PER_COLUMN * columns,
            row_height,
        }
    }

    fn draw(&self, canvas: &Canvas<'_>) -> DrawResult {
        let (left, right) = canvas.split_horizontally(self.labels_width + SCORES_WIDTH);
        let scores = self.axes.scores.clone();
        let mut chart = self.panel(&left, self.labels_width, scores, "pass@1 (%)")?;
        for (index, row) in self.rows.iter().enumerate() {
            let middle = index as f64 + 0.5;
            draw_label(
                canvas,
                &self.labels[index],
                chart.backend_coord(&(0.0, middle)),
            )?;
            for (series, mode) in Mode::VARIANTS.iter().copied().enumerate() {
                if let Some(bar) = *row.bars.get(mode) {
                    let middle = middle + (series as f64 - 0.5) * self.bar_height();
                    self.draw_bar(canvas, &mut chart, bar, middle, COLOURS[series])?;
                }
            }
        }

        if let Some(axis) = self.axes.difference.clone() {
            let mut chart = self.panel(&right, LABEL_MARGIN, axis, "buggy − clean (points)")?;
            for (index, row) in self.rows.iter().enumerate() {
                if let Some(bar) = row.difference {
                    self.draw_bar(canvas, &mut chart, bar, index as f64 + 0.5, COLOURS[2])?;
                }
            }
        }
        draw_legend(
            canvas,
            self.labels_width as i32,
            &[Mode::Clean.into_str(), Mode::Buggy.into_str()],
        )
    }

    /// Draws a grid whose y axis counts rows, from the top down.
    fn panel<'b, 'c>(
        &self,
        area: &'b Canvas<'c>,
        left_margin: u32,
        axis: Range<f64>,
        title: &str,
    ) -> Result<Chart<'b, 'c>, Box<dyn std::error::Error>> {
        let mut chart = ChartBuilder::on(area)
            .margin_top(TOP_MARGIN)
            .margin_bottom(BOTTOM_MARGIN)
            .margin_left(left_margin)
            .margin_right(VALUE_WIDTH)
            .x_label_area_size(AXIS_HEIGHT)
            .build_cartesian_2d(axis, self.rows.len() as f64..0.0)?;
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
        Ok(chart)
    }

    /// As a share of a row's height.
    fn bar_height(&self) -> f64 {
        BAR_HEIGHT / f64::from(self.row_height)
    }

    /// Draws a bar, a line for its interval, and its value to the right of both.
    fn draw_bar(
        &self,
        canvas: &Canvas<'_>,
        chart: &mut Chart<'_, '_>,
        bar: Percent,
        middle: f64,
        colour: RGBColor,
    ) -> DrawResult {
        let half = self.bar_height() / 2.0;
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
}

fn wrap(label: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    for part in label.iter().filter(|part| !part.is_empty()) {
        for line in textwrap::wrap(&printable(part), MAX_LABEL_COLUMNS) {
            lines.push(line.into_owned());
        }
    }
    lines
}

/// Draws lines that end left of a point, and have it as their middle.
fn draw_label(canvas: &Canvas<'_>, lines: &[String], (x, y): (i32, i32)) -> DrawResult {
    let line_height = LABEL_LINE_HEIGHT as i32;
    let mut y = y - line_height * (lines.len() as i32 - 1) / 2;
    for line in lines {
        canvas.draw_text(line, &monospace_style(HPos::Right), (x - 10, y))?;
        y += line_height;
    }
    Ok(())
}
