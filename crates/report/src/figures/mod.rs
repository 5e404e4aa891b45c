//! The three kinds of figure, as SVG. All values are percentages, and all lengths are pixels.

mod bar_chart;
mod canvas;
mod heat_map;
mod line_chart;
mod theme;

pub(crate) use bar_chart::{Axes, BarCharts, BarRow, bar_charts};
pub(crate) use heat_map::{BINS, Bins, HeatCell, heat_map};
pub(crate) use line_chart::{Curve, line_chart};
