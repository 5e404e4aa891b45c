//! The three kinds of figure, as SVG. All values are percentages.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// Told apart by the colour-blind too.
const COLOURS: [RGBColor; 3] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(110, 110, 110),
];
const GRID: RGBColor = RGBColor(228, 228, 228);
const FONT: (&str, u32) = ("sans-serif", 16);
pub(super) const BINS: usize = 10;

type Drawn = Result<(), Box<dyn std::error::Error>>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// A value, and its interval if it has one.
pub(super) type Bar = Option<(f64, Option<[f64; 2]>)>;

fn svg(size: (u32, u32), draw: impl FnOnce(&Area<'_>) -> Drawn) -> String {
    let mut text = String::new();
    {
        let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
        // Drawing into a string has no way to fail.
        let _ = area
            .fill(&WHITE)
            .map_err(Into::into)
            .and_then(|()| draw(&area))
            .map(|()| area.present());
    }
    text
}

fn legend(area: &Area<'_>, left: i32, names: &[&str]) -> Drawn {
    let mut x = left;
    for (name, colour) in names.iter().zip(COLOURS) {
        area.draw(&Rectangle::new([(x, 12), (x + 12, 24)], colour.filled()))?;
        area.draw_text(name, &text(HPos::Left, &BLACK), (x + 18, 19))?;
        x += 40 + 7 * name.len() as i32;
    }
    Ok(())
}

fn text(side: HPos, colour: &RGBColor) -> TextStyle<'static> {
    FONT.into_font()
        .color(colour)
        .pos(Pos::new(side, VPos::Center))
}

/// A clean and a buggy bar for each label.
pub(super) fn bars(rows: &[(String, [Bar; 2])]) -> String {
    let left = 24
        + 8 * rows
            .iter()
            .map(|(label, _)| label.chars().count().min(60))
            .max()
            .unwrap_or(0) as u32;
    let ends = rows
        .iter()
        .flat_map(|(_, bars)| bars.iter().flatten())
        .map(|&(value, range)| range.map_or(value, |[_, high]| high));
    let top = (ends.fold(10.0, f64::max) / 10.0).ceil() * 10.0;
    svg((left + 560, 90 + 38 * rows.len() as u32), |area| {
        let mut chart = ChartBuilder::on(area)
            .margin_top(34)
            .margin_left(left)
            .margin_right(50)
            .x_label_area_size(48)
            .build_cartesian_2d(0.0..top, rows.len() as f64..0.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .light_line_style(WHITE)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_desc("pass@1 (%)");
        mesh.x_label_formatter(&|x| format!("{x:.0}")).draw()?;
        for (row, (label, bars)) in rows.iter().enumerate() {
            let (x, y) = chart.backend_coord(&(0.0, row as f64 + 0.5));
            area.draw_text(label, &text(HPos::Right, &BLACK), (x - 10, y))?;
            for (side, &(value, range)) in bars
                .iter()
                .enumerate()
                .filter_map(|(side, bar)| Some((side, bar.as_ref()?)))
            {
                let middle = row as f64 + 0.31 + 0.38 * side as f64;
                chart.draw_series([Rectangle::new(
                    [(0.0, middle - 0.18), (value, middle + 0.18)],
                    COLOURS[side].filled(),
                )])?;
                chart.draw_series(
                    range.map(|[low, high]| {
                        PathElement::new([(low, middle), (high, middle)], BLACK)
                    }),
                )?;
                let (x, y) = chart.backend_coord(&(range.map_or(value, |[_, high]| high), middle));
                area.draw_text(
                    &format!("{value:.1}"),
                    &text(HPos::Left, &COLOURS[side]),
                    (x + 5, y),
                )?;
            }
        }
        legend(area, left as i32, &["clean", "buggy"])
    })
}

/// By the bug's bin and then the cut's: a mean and a count.
pub(super) type Cells = [[(f64, usize); BINS]; BINS];

/// `top` is the value of the darkest colour.
pub(super) fn heat_map(cells: &Cells, top: f64) -> String {
    svg((476, 440), |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(54)
            .build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_mesh()
            .x_labels(BINS + 1)
            .y_labels(BINS + 1)
            .label_style(FONT)
            .x_desc("bug line / lines")
            .y_desc("cut line / lines")
            .draw()?;
        let small = |size: u32, ink: &RGBColor| {
            (FONT.0, size)
                .into_font()
                .color(ink)
                .pos(Pos::new(HPos::Center, VPos::Center))
        };
        let edge = |bin: usize| bin as f64 / BINS as f64;
        for (bug, cut) in (0..BINS)
            .flat_map(|bug| (0..BINS).map(move |cut| (bug, cut)))
            .filter(|&(bug, cut)| cells[bug][cut].1 > 0)
        {
            let (value, count) = cells[bug][cut];
            let depth = (value / top).clamp(0.0, 1.0);
            let shade = |light: f64, dark: f64| (light + (dark - light) * depth) as u8;
            let mut cell = Rectangle::new(
                [(edge(bug), edge(cut)), (edge(bug + 1), edge(cut + 1))],
                RGBColor(shade(232.0, 8.0), shade(240.0, 69.0), shade(248.0, 140.0)).filled(),
            );
            cell.set_margin(1, 1, 1, 1);
            chart.draw_series([cell])?;
            let (x, y) =
                chart.backend_coord(&(edge(bug) + edge(1) / 2.0, edge(cut) + edge(1) / 2.0));
            let ink = if depth > 0.55 { WHITE } else { BLACK };
            area.draw_text(&format!("{value:.1}"), &small(14, &ink), (x, y - 6))?;
            area.draw_text(&format!("n={count}"), &small(11, &ink), (x, y + 10))?;
        }
        Ok(())
    })
}

/// Shares by threshold, one line a name.
pub(super) fn lines(names: &[&str], points: &[(f64, [Option<f64>; 3])]) -> String {
    svg((680, 360), |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(16)
            .margin_top(40)
            .x_label_area_size(44)
            .y_label_area_size(54)
            .build_cartesian_2d(0.0..1.0, 0.0..100.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_desc("threshold")
            .y_desc("prefixes (%)");
        mesh.y_label_formatter(&|y| format!("{y:.0}")).draw()?;
        for (series, colour) in COLOURS.iter().enumerate() {
            let line: Vec<_> = points
                .iter()
                .filter_map(|(threshold, shares)| Some((*threshold, shares[series]?)))
                .collect();
            chart.draw_series(
                line.iter()
                    .map(|&point| Circle::new(point, 3, colour.filled())),
            )?;
            chart.draw_series([PathElement::new(line, colour.stroke_width(2))])?;
        }
        legend(area, 70, names)
    })
}
