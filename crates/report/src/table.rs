//! A table, and its Markdown. `page.html` makes its HTML.

use bugsmith_messages::markdown_text;
use serde::Serialize;

/// Markdown wants so many characters in the rule under a heading.
const MIN_COLUMN_WIDTH: usize = 3;

/// Its first columns hold text and are aligned left. The others hold numbers and are aligned right.
#[derive(Clone, Serialize)]
pub(crate) struct Table {
    text_columns: usize,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table that has only its columns of text so far.
    pub(crate) fn with_text_columns(headings: &[&str]) -> Self {
        Self {
            text_columns: headings.len(),
            header: headings.iter().map(|&text| text.to_owned()).collect(),
            rows: Vec::new(),
        }
    }

    pub(crate) fn add_number_column(&mut self, heading: &str) {
        self.header.push(heading.to_owned());
    }

    /// The row must have a cell for each column.
    pub(crate) fn add_row(&mut self, row: Vec<String>) {
        self.rows.push(row);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The cells are padded, so that the table also reads well in a terminal.
    pub(crate) fn to_markdown(&self) -> String {
        let header = escaped_for_markdown(&self.header);
        let mut rows = Vec::new();
        for row in &self.rows {
            rows.push(escaped_for_markdown(row));
        }

        let mut widths = vec![MIN_COLUMN_WIDTH; header.len()];
        widen_to_fit(&mut widths, &header);
        for row in &rows {
            widen_to_fit(&mut widths, row);
        }

        let mut markdown = self.markdown_row(&header, &widths);
        markdown += &self.markdown_row(&self.markdown_rule(&widths), &widths);
        for row in &rows {
            markdown += &self.markdown_row(row, &widths);
        }
        markdown
    }

    fn holds_text(&self, column: usize) -> bool {
        column < self.text_columns
    }

    /// The cells of the line under the header. A colon at the end aligns a column right.
    fn markdown_rule(&self, widths: &[usize]) -> Vec<String> {
        let mut cells = Vec::new();
        for (column, width) in widths.iter().enumerate() {
            let end = if self.holds_text(column) { "-" } else { ":" };
            cells.push("-".repeat(width - 1) + end);
        }
        cells
    }

    fn markdown_row(&self, cells: &[String], widths: &[usize]) -> String {
        let mut padded = Vec::new();
        for (column, (cell, &width)) in cells.iter().zip(widths).enumerate() {
            if self.holds_text(column) {
                padded.push(format!("{cell:<width$}"));
            } else {
                padded.push(format!("{cell:>width$}"));
            }
        }
        format!("| {} |\n", padded.join(" | "))
    }
}

fn escaped_for_markdown(cells: &[String]) -> Vec<String> {
    cells.iter().map(|cell| markdown_text(cell)).collect()
}

fn widen_to_fit(widths: &mut [usize], cells: &[String]) {
    for (width, cell) in widths.iter_mut().zip(cells) {
        *width = cell.chars().count().max(*width);
    }
}
