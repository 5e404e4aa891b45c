//! Turns a page's tags and text into a flat list of headings, paragraphs and preformatted text.

use scraper::node::Element;

/// What stands in the place of an image.
pub(crate) const IMAGE: &str = "[image]";

/// Lists that nest deeper than this are indented no further.
const MAX_LIST_INDENT: usize = 8;
const LIST_INDENT: &str = "  ";

const NO_BREAK_SPACE: char = '\u{a0}';

/// The byte order mark, the zero-width space and the soft hyphen.
const INVISIBLE: [char; 3] = ['\u{feff}', '\u{200b}', '\u{ad}'];

/// The elements that only start and end a paragraph.
const PARAGRAPH_TAGS: [&str; 14] = [
    "p",
    "div",
    "section",
    "blockquote",
    "center",
    "hr",
    "dl",
    "dt",
    "dd",
    "details",
    "summary",
    "figure",
    "figcaption",
    "address",
];

/// The elements that pages really use inside a `pre`. Any other may be text, such as the `<x>` of
/// a sample, that the parser took for a tag.
const HARMLESS_IN_PRE: [&str; 7] = ["br", "code", "span", "font", "var", "samp", "tt"];

#[derive(Debug)]
pub(crate) enum Block {
    Heading {
        level: u8,
        text: String,
    },
    Paragraph {
        text: String,
        /// The items of a list need no empty lines between them.
        is_in_list: bool,
    },
    Preformatted {
        text: String,
        /// This is false if markup inside may have swallowed or added characters.
        is_intact: bool,
    },
}

/// A list that is open.
enum List {
    Bulleted,
    Numbered { next: usize },
}

impl List {
    fn numbered(element: &Element) -> Self {
        let start = element.attr("start").and_then(|start| start.parse().ok());
        Self::Numbered {
            next: start.unwrap_or(1),
        }
    }
}

/// Receives a page's tags and text in their order, and collects the blocks.
#[derive(Default)]
pub(crate) struct BlockWriter {
    blocks: Vec<Block>,
    /// The text of the block that is being written.
    text: String,
    /// The level of that block, if it is a heading.
    heading_level: Option<u8>,
    /// Whether that block is preformatted and has markup that is not harmless.
    is_damaged: bool,
    /// Where each open `sup` or `sub` began in `text`.
    script_starts: Vec<usize>,

    open_pres: usize,
    open_tables: usize,
    /// Whether the table's current row has a cell yet.
    row_has_cell: bool,
    /// The lists that are open, with the innermost last.
    open_lists: Vec<List>,
    /// The dash or number of a list item whose text has yet to come.
    item_marker: Option<String>,
}

impl BlockWriter {
    /// Adds text. Outside a `pre`, each run of white space becomes one space.
    pub(crate) fn write(&mut self, text: &str) {
        for character in text.chars() {
            if INVISIBLE.contains(&character) {
                continue;
            }

            if self.is_in_pre() && character == NO_BREAK_SPACE {
                self.text.push(' ');
            } else if self.is_in_pre() {
                self.text.push(character);
            } else if character.is_whitespace() {
                self.write_space();
            } else if !character.is_control() {
                self.text.push(character);
            }
        }
    }

    /// Handles the start of an element.
    pub(crate) fn open(&mut self, element: &Element) {
        let name = element.name();
        if self.is_in_pre() && !HARMLESS_IN_PRE.contains(&name) {
            self.is_damaged = true;
        }

        match name {
            "sup" | "sub" => self.script_starts.push(self.text.len()),
            // A table's row stays on one line.
            "br" if self.is_in_table() && !self.is_in_pre() => self.write_space(),
            "br" => self.text.push('\n'),
            "img" => self.write(IMAGE),
            "pre" => {
                if !self.is_in_pre() {
                    self.end_block();
                }
                self.open_pres += 1;
            }
            "table" => {
                self.break_paragraph();
                self.open_tables += 1;
            }
            "tr" => {
                self.text.push('\n');
                self.row_has_cell = false;
            }
            "td" | "th" => {
                if self.row_has_cell {
                    self.write(" | ");
                }
                self.row_has_cell = true;
            }
            "ul" => {
                self.break_paragraph();
                self.open_lists.push(List::Bulleted);
            }
            "ol" => {
                self.break_paragraph();
                self.open_lists.push(List::numbered(element));
            }
            "li" => {
                self.break_paragraph();
                self.item_marker = Some(self.next_item_marker());
            }
            _ if heading_level(name).is_some() => {
                self.end_block();
                self.heading_level = heading_level(name);
            }
            _ if PARAGRAPH_TAGS.contains(&name) => self.break_paragraph(),
            _ => {}
        }
    }

    /// Handles the end of an element.
    pub(crate) fn close(&mut self, name: &str) {
        match name {
            "sup" => self.close_script('^'),
            "sub" => self.close_script('_'),
            "pre" => {
                if self.open_pres == 1 {
                    self.end_block();
                }
                self.open_pres = self.open_pres.saturating_sub(1);
            }
            "table" => {
                self.open_tables = self.open_tables.saturating_sub(1);
                self.break_paragraph();
            }
            "ul" | "ol" => {
                self.break_paragraph();
                self.open_lists.pop();
            }
            "li" => {
                self.break_paragraph();
                self.item_marker = None;
            }
            _ if heading_level(name).is_some() => self.end_block(),
            _ if PARAGRAPH_TAGS.contains(&name) => self.break_paragraph(),
            _ => {}
        }
    }

    pub(crate) fn finish(mut self) -> Vec<Block> {
        self.end_block();
        self.blocks
    }

    fn is_in_pre(&self) -> bool {
        self.open_pres > 0
    }

    fn is_in_table(&self) -> bool {
        self.open_tables > 0
    }

    /// Adds a space, unless it would start a line or follow another.
    fn write_space(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.text.push(' ');
        }
    }

    fn next_item_marker(&mut self) -> String {
        match self.open_lists.last_mut() {
            Some(List::Numbered { next }) => {
                let marker = format!("{next}. ");
                *next = next.saturating_add(1);
                marker
            }
            Some(List::Bulleted) | None => "- ".to_owned(),
        }
    }

    /// Rewrites a superscript or a subscript as `10^9` or `a_{i+1}`, like the pages that use LaTeX.
    fn close_script(&mut self, sign: char) {
        let Some(start) = self.script_starts.pop() else {
            return;
        };
        let written = self.text.split_off(start);
        let script = written.trim();
        let trailing_space = &written[written.trim_end().len()..];

        if !script.is_empty() {
            let is_one_character = script.chars().count() == 1;
            let is_number = script.bytes().all(|byte| byte.is_ascii_digit());
            if is_one_character || is_number {
                self.text.push_str(&format!("{sign}{script}"));
            } else {
                self.text.push_str(&format!("{sign}{{{script}}}"));
            }
        }
        self.text.push_str(trailing_space);
    }

    /// Ends a paragraph, unless that would tear preformatted text or a table's row apart.
    fn break_paragraph(&mut self) {
        if self.is_in_pre() {
            if !self.text.ends_with('\n') {
                self.text.push('\n');
            }
        } else if self.is_in_table() {
            self.write_space();
        } else {
            self.end_block();
        }
    }

    /// Makes a block of the text so far. An empty heading or paragraph gives none.
    fn end_block(&mut self) {
        let text = std::mem::take(&mut self.text);
        if let Some(level) = self.heading_level.take() {
            self.add_heading(level, &text);
        } else if self.is_in_pre() {
            let is_intact = !self.is_damaged;
            self.blocks.push(Block::Preformatted { text, is_intact });
        } else {
            self.add_paragraph(&text);
        }

        self.script_starts.clear();
        self.is_damaged = false;
    }

    fn add_heading(&mut self, level: u8, text: &str) {
        let text = lines_with_text(text).join(" ");
        if !text.is_empty() {
            self.blocks.push(Block::Heading { level, text });
        }
    }

    fn add_paragraph(&mut self, text: &str) {
        let lines = lines_with_text(text);
        if lines.is_empty() {
            return;
        }

        let is_in_list = self.item_marker.is_some() || !self.open_lists.is_empty();
        let text = if is_in_list {
            self.indent_item(&lines)
        } else {
            lines.join("\n")
        };
        self.blocks.push(Block::Paragraph { text, is_in_list });
    }

    /// Joins a paragraph of a list item. The item's first line gets its marker, and all other
    /// lines are indented one step further.
    fn indent_item(&mut self, lines: &[&str]) -> String {
        let depth = self.open_lists.len().saturating_sub(1);
        let indent = LIST_INDENT.repeat(depth.min(MAX_LIST_INDENT));
        let marker = self.item_marker.take();

        let first_prefix = marker.as_deref().unwrap_or(LIST_INDENT);
        let body = lines.join(&format!("\n{indent}{LIST_INDENT}"));
        format!("{indent}{first_prefix}{body}")
    }
}

/// The level of `h1` to `h6`.
fn heading_level(tag: &str) -> Option<u8> {
    match tag.strip_prefix('h')?.parse() {
        Ok(level @ 1..=6) => Some(level),
        _ => None,
    }
}

/// The lines that are not blank, trimmed.
fn lines_with_text(text: &str) -> Vec<&str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect()
}
