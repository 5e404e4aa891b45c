//! One document, written as HTML and as Markdown.

use bugsmith_messages::{markdown_text, printable};
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::figures::BarCharts;
use crate::table::Table;

const DIFFERENCES: &str = "The paired difference. Lines are 95% intervals";

pub(crate) struct Document {
    title: &'static str,
    blocks: Vec<Block>,
    figures: usize,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Block {
    Heading {
        level: usize,
        text: String,
    },
    Paragraph {
        text: String,
    },
    Table(Table),
    /// The page holds a figure itself, but the Markdown links to it as a file.
    Figure {
        file_name: String,
        caption: String,
        svg: String,
    },
}

impl Document {
    pub(crate) fn new(title: &'static str) -> Self {
        Self {
            title,
            blocks: Vec::new(),
            figures: 0,
        }
    }

    pub(crate) fn heading(&mut self, level: usize, text: &str) {
        let text = text.to_owned();
        self.blocks.push(Block::Heading { level, text });
    }

    pub(crate) fn paragraph(&mut self, text: &str) {
        let text = text.to_owned();
        self.blocks.push(Block::Paragraph { text });
    }

    pub(crate) fn table(&mut self, table: &Table) {
        self.blocks.push(Block::Table(table.clone()));
    }

    /// Adds a figure. Its file is called `name`, after the figure's number.
    pub(crate) fn figure(&mut self, name: &str, caption: &str, svg: String) {
        self.figures += 1;
        self.blocks.push(Block::Figure {
            file_name: format!("{:02}-{name}.svg", self.figures),
            caption: caption.to_owned(),
            svg,
        });
    }

    /// Adds the figure of the scores, and then that of their differences.
    pub(crate) fn bar_charts(&mut self, name: &str, caption: &str, charts: BarCharts) {
        self.figure(name, caption, charts.scores);
        if let Some(svg) = charts.differences {
            self.figure(&format!("{name}-difference"), DIFFERENCES, svg);
        }
    }

    /// The name and the content of each file.
    pub(crate) fn into_files(self) -> Result<Vec<(String, String)>, minijinja::Error> {
        let mut files = vec![
            ("index.html".to_owned(), self.to_html()?),
            ("report.md".to_owned(), self.to_markdown()),
        ];
        for block in self.blocks {
            if let Block::Figure { file_name, svg, .. } = block {
                files.push((file_name, svg));
            }
        }
        Ok(files)
    }

    fn to_html(&self) -> Result<String, minijinja::Error> {
        let mut templates = Environment::new();
        // No value stands in an attribute, so quotes and slashes stay readable in the page's
        // source.
        templates.set_formatter(|out, _, value| {
            let mut text = value.to_string();
            if !value.is_safe() {
                text = printable(&text)
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;");
            }
            Ok(out.write_str(&text)?)
        });
        let values = context! { title => self.title, blocks => Serde(&self.blocks) };
        Ok(templates.render_str(include_str!("page.html"), values)? + "\n")
    }

    fn to_markdown(&self) -> String {
        let mut parts = vec![format!("# {}", self.title)];
        for block in &self.blocks {
            parts.push(match block {
                Block::Heading { level, text } => {
                    format!("{} {}", "#".repeat(*level), markdown_text(text))
                }
                Block::Paragraph { text } => markdown_text(text),
                Block::Table(table) => table.to_markdown().trim_end().to_owned(),
                Block::Figure {
                    file_name, caption, ..
                } => format!("![{}]({file_name})", markdown_text(caption)),
            });
        }
        parts.join("\n\n") + "\n"
    }
}
