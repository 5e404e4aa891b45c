//! One document, written as HTML and as Markdown at once.

use std::fmt::Write;

#[derive(Default)]
pub(super) struct Document {
    html: String,
    markdown: String,
    figures: Vec<(String, String)>,
}

/// The first `labels` columns are text, and the others numbers.
pub(super) struct Table {
    pub(super) labels: usize,
    pub(super) header: Vec<String>,
    pub(super) rows: Vec<Vec<String>>,
}

impl Table {
    pub(super) fn new(labels: usize, header: &[&str]) -> Self {
        Self {
            labels,
            header: header.iter().map(|&name| name.to_owned()).collect(),
            rows: Vec::new(),
        }
    }

    /// Padded, so that it also reads well in a terminal.
    pub(super) fn to_markdown(&self) -> String {
        let rows: Vec<Vec<String>> = [&self.header]
            .into_iter()
            .chain(&self.rows)
            .map(|row| row.iter().map(|cell| plain(cell)).collect())
            .collect();
        let width = |column: usize| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.chars().count())
                .max()
                .unwrap_or(0)
                .max(3)
        };
        let line = |cell: &dyn Fn(usize, usize) -> String| {
            format!(
                "| {} |\n",
                (0..self.header.len())
                    .map(|column| cell(column, width(column)))
                    .collect::<Vec<_>>()
                    .join(" | ")
            )
        };
        let mut lines: Vec<String> = rows
            .iter()
            .map(|row| {
                line(&|column, width| {
                    if column < self.labels {
                        format!("{:width$}", row[column])
                    } else {
                        format!("{:>width$}", row[column])
                    }
                })
            })
            .collect();
        lines.insert(
            1,
            line(&|column, width| {
                "-".repeat(width - 1) + if column < self.labels { "-" } else { ":" }
            }),
        );
        lines.concat()
    }
}

impl Document {
    pub(super) fn heading(&mut self, level: usize, text: &str) {
        let _ = writeln!(self.html, "<h{level}>{}</h{level}>", escaped(text));
        let _ = writeln!(self.markdown, "{} {}\n", "#".repeat(level), plain(text));
    }

    pub(super) fn paragraph(&mut self, text: &str) {
        let _ = writeln!(self.html, "<p>{}</p>", escaped(text));
        let _ = writeln!(self.markdown, "{}\n", plain(text));
    }

    pub(super) fn table(&mut self, table: &Table) {
        self.html.push_str("<div class=\"scroll\"><table>\n");
        for (tag, row) in [("th", &table.header)]
            .into_iter()
            .chain(table.rows.iter().map(|row| ("td", row)))
        {
            let cell = |(column, text): (usize, &String)| {
                format!(
                    "<{tag}{}>{}</{tag}>",
                    if column < table.labels {
                        ""
                    } else {
                        " class=\"number\""
                    },
                    escaped(text)
                )
            };
            let _ = writeln!(
                self.html,
                "<tr>{}</tr>",
                row.iter().enumerate().map(cell).collect::<String>()
            );
        }
        self.html.push_str("</table></div>\n");
        let _ = writeln!(self.markdown, "{}", table.to_markdown());
    }

    pub(super) fn figure(&mut self, name: &str, caption: &str, svg: String) {
        let file = format!("{:02}-{name}.svg", self.figures.len() + 1);
        let _ = writeln!(
            self.html,
            "<figure>{svg}<figcaption>{}</figcaption></figure>",
            escaped(caption)
        );
        let _ = writeln!(self.markdown, "![{}]({file})\n", plain(caption));
        self.figures.push((file, svg));
    }

    pub(super) fn into_files(self) -> Vec<(String, String)> {
        let page = include_str!("page.html").replace("{body}", &self.html);
        let text = format!(
            "# Completing code with potential bugs\n\n{}\n",
            self.markdown.trim_end()
        );
        [
            ("index.html".to_owned(), page),
            ("report.md".to_owned(), text),
        ]
        .into_iter()
        .chain(self.figures)
        .collect()
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// Operators and models' names must not be taken for Markdown.
fn plain(text: &str) -> String {
    text.chars().fold(String::new(), |mut plain, next| {
        plain.extend(
            "\\|*<[`"
                .contains(next)
                .then_some('\\')
                .into_iter()
                .chain([if next.is_control() { ' ' } else { next }]),
        );
        plain
    })
}
