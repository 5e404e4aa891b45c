//! One document, written as HTML and as Markdown at once.

use crate::escape;
use crate::table::Table;

const TITLE: &str = "Completing code with potential bugs";

#[derive(Default)]
pub(crate) struct Document {
    html: String,
    markdown: String,
    figures: Vec<Figure>,
}

/// The page holds a figure itself, but the Markdown links to it as a file.
struct Figure {
    file_name: String,
    svg: String,
}

impl Document {
    pub(crate) fn heading(&mut self, level: usize, text: &str) {
        self.html += &format!("<h{level}>{}</h{level}>\n", escape::html(text));
        self.markdown += &format!("{} {}\n\n", "#".repeat(level), escape::markdown(text));
    }

    pub(crate) fn paragraph(&mut self, text: &str) {
        self.html += &format!("<p>{}</p>\n", escape::html(text));
        self.markdown += &format!("{}\n\n", escape::markdown(text));
    }

    pub(crate) fn table(&mut self, table: &Table) {
        self.html += &table.to_html();
        self.markdown += &format!("{}\n", table.to_markdown());
    }

    /// Adds a figure. Its file is called `name`, after the figure's number.
    pub(crate) fn figure(&mut self, name: &str, caption: &str, svg: String) {
        let file_name = format!("{:02}-{name}.svg", self.figures.len() + 1);
        self.html += &format!(
            "<figure>{svg}<figcaption>{}</figcaption></figure>\n",
            escape::html(caption)
        );
        self.markdown += &format!("![{}]({file_name})\n\n", escape::markdown(caption));
        self.figures.push(Figure { file_name, svg });
    }

    /// The name and the content of each file.
    pub(crate) fn into_files(self) -> Vec<(String, String)> {
        let page = include_str!("page.html").replace("{body}", &self.html);
        let text = format!("# {TITLE}\n\n{}\n", self.markdown.trim_end());
        let mut files = vec![
            ("index.html".to_owned(), page),
            ("report.md".to_owned(), text),
        ];
        for figure in self.figures {
            files.push((figure.file_name, figure.svg));
        }
        files
    }
}
