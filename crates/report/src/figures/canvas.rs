//! What the figures share: the surface, the fonts and the legend.

use bugsmith_messages::printable;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::theme::{BLUE, GREY, INK, ORANGE, PAPER, dark_style};

/// The colours of a figure's series, in order. The colour-blind can tell them apart too.
pub(super) const COLOURS: [RGBColor; 3] = [BLUE, ORANGE, GREY];

/// Every figure is this wide. It fits a window of 500 pixels unscaled, so its text stays legible.
pub(super) const WIDTH: u32 = 460;

const FONT_FAMILY: &str = "sans-serif";
const FONT_SIZE: u32 = 16;
pub(super) const FONT: (&str, u32) = (FONT_FAMILY, FONT_SIZE);

/// The side of a legend's coloured square, which is also its distance from the top.
const SWATCH: i32 = 12;
/// A legend's entry is this wide, and wider for each character of its name.
const ENTRY_WIDTH: i32 = 26;
const ENTRY_WIDTH_PER_CHARACTER: i32 = 7;

pub(super) type DrawResult = Result<(), Box<dyn std::error::Error>>;
/// A whole figure, on which places are given in pixels.
pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
/// The part of a figure inside its axes, on which places are given in the axes' units.
pub(super) type Chart<'a, 'b> =
    ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// The SVG of what `draw` puts on an empty canvas.
pub(super) fn svg(height: u32, draw: impl FnOnce(&Canvas<'_>) -> DrawResult) -> String {
    let mut text = String::new();
    let canvas = SVGBackend::with_string(&mut text, (WIDTH, height)).into_drawing_area();
    // Drawing into a string has no way to fail.
    let _ = paint(canvas, draw);
    let end = text.rfind("</svg>").unwrap_or(text.len());
    text.insert_str(end, &dark_style());
    // plotters escapes markup, but passes on the control characters that XML forbids.
    printable(&text)
}

fn paint(canvas: Canvas<'_>, draw: impl FnOnce(&Canvas<'_>) -> DrawResult) -> DrawResult {
    canvas.fill(&PAPER)?;
    draw(&canvas)?;
    Ok(canvas.present()?)
}

/// Names the series along the top, from `left` on.
pub(super) fn draw_legend(canvas: &Canvas<'_>, left: i32, names: &[&str]) -> DrawResult {
    let mut x = left;
    for (name, colour) in names.iter().zip(COLOURS) {
        let corners = [(x, SWATCH), (x + SWATCH, 2 * SWATCH)];
        canvas.draw(&Rectangle::new(corners, colour.filled()))?;
        let beside_swatch = (x + 18, 19);
        canvas.draw_text(name, &label_style(HPos::Left, &INK), beside_swatch)?;
        x += ENTRY_WIDTH + ENTRY_WIDTH_PER_CHARACTER * name.len() as i32;
    }
    Ok(())
}

/// Text of the usual size, which is placed by its `anchor` side.
pub(super) fn label_style(anchor: HPos, colour: &RGBColor) -> TextStyle<'static> {
    text_style(FONT_SIZE, anchor, colour)
}

pub(super) fn monospace_style(anchor: HPos) -> TextStyle<'static> {
    ("monospace", FONT_SIZE)
        .into_font()
        .color(&INK)
        .pos(Pos::new(anchor, VPos::Center))
}

pub(super) fn text_style(size: u32, anchor: HPos, colour: &RGBColor) -> TextStyle<'static> {
    (FONT_FAMILY, size)
        .into_font()
        .color(colour)
        .pos(Pos::new(anchor, VPos::Center))
}
