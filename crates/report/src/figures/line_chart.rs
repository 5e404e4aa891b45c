//! A chart of shares of prefixes against the threshold.

use plotters::prelude::*;

use super::canvas::{COLOURS, Canvas, DrawResult, FONT, draw_legend, svg};
use super::theme::GRID;

const HEIGHT: u32 = 360;
const LEGEND_LEFT: i32 = 10;
const DOT_RADIUS: i32 = 3;
const LINE_WIDTH: u32 = 2;

pub(crate) struct Curve {
    pub(crate) name: &'static str,
    /// Each has a threshold as its x, and a percentage as its y.
    pub(crate) points: Vec<(f64, f64)>,
}

/// There are colours for three curves.
pub(crate) fn line_chart(curves: &[Curve]) -> String {
    svg(HEIGHT, |canvas| draw(canvas, curves))
}

fn draw(canvas: &Canvas<'_>, curves: &[Curve]) -> DrawResult {
    let mut chart = ChartBuilder::on(canvas)
        .margin(16)
        .margin_top(40)
        .x_label_area_size(44)
        .y_label_area_size(54)
        .build_cartesian_2d(0.0..1.0, 0.0..100.0)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .label_style(FONT)
        .x_desc("threshold")
        .y_desc("prefixes (%)")
        .y_label_formatter(&|y| format!("{y:.0}"))
        .draw()?;

    for (curve, colour) in curves.iter().zip(COLOURS) {
        for &point in &curve.points {
            chart.draw_series([Circle::new(point, DOT_RADIUS, colour.filled())])?;
        }
        let line = PathElement::new(curve.points.as_slice(), colour.stroke_width(LINE_WIDTH));
        chart.draw_series([line])?;
    }

    let names: Vec<&str> = curves.iter().map(|curve| curve.name).collect();
    draw_legend(canvas, LEGEND_LEFT, &names)
}
