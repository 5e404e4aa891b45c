//! The figures' colours, and those that take their place for a reader with a dark theme.

use plotters::style::RGBColor;

pub(super) const PAPER: RGBColor = RGBColor(255, 255, 255);
/// plotters draws its axes and their text in this colour too.
pub(super) const INK: RGBColor = RGBColor(0, 0, 0);
pub(super) const GRID: RGBColor = RGBColor(228, 228, 228);
pub(super) const BLUE: RGBColor = RGBColor(0, 114, 178);
pub(super) const ORANGE: RGBColor = RGBColor(213, 94, 0);
pub(super) const GREY: RGBColor = RGBColor(110, 110, 110);

// These three are the same in both themes. A map's cells let the paper show through instead.
pub(super) const CELL_BLUE: RGBColor = RGBColor(20, 100, 180);
pub(super) const CELL_ORANGE: RGBColor = RGBColor(180, 72, 0);
pub(super) const INK_ON_FULL_CELL: RGBColor = RGBColor(254, 254, 254);

const IN_THE_DARK: [(RGBColor, &str); 6] = [
    (PAPER, "#1d2026"),
    (INK, "#dcdfe4"),
    (GRID, "#3a3f47"),
    (BLUE, "#4a9fd8"),
    (ORANGE, "#e88a3a"),
    (GREY, "#8f949c"),
];

/// A `<style>` that goes inside a figure, so that it also holds where the figure is a file.
pub(super) fn dark_style() -> String {
    let mut rules = String::new();
    for (RGBColor(red, green, blue), dark) in IN_THE_DARK {
        for paint in ["fill", "stroke"] {
            let light = format!("#{red:02X}{green:02X}{blue:02X}");
            rules += &format!("svg [{paint}=\"{light}\"] {{ {paint}: {dark}; }} ");
        }
    }
    format!("<style>@media (prefers-color-scheme: dark) {{ {rules}}}</style>\n")
}
