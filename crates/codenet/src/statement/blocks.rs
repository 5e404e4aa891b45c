//! Flattens HTML into headings, paragraphs and preformatted text.

use scraper::node::Element;
use scraper::{Html, Node};

/// The HTML parser's time is quadratic in the nesting. CodeNet's longest page has a fraction of this many tags.
const MAX_TAGS: usize = 10_000;
const MAX_LIST_INDENT: usize = 8;

#[derive(Debug)]
pub(super) enum Block {
    Heading {
        level: u8,
        text: String,
    },
    /// `listed` is set within a list, whose items need no empty lines between them.
    Prose {
        text: String,
        listed: bool,
    },
    /// `intact` is false if markup inside may have swallowed or added characters.
    Pre {
        text: String,
        intact: bool,
    },
}

pub(super) fn read(html: &str) -> Vec<Block> {
    if html.matches('<').count() > MAX_TAGS {
        return Vec::new();
    }
    let page = Html::parse_document(html);
    let has_english = page
        .tree
        .values()
        .filter_map(Node::as_element)
        .any(|element| has_class(element, "lang-en"));
    let mut writer = Writer::default();
    // A stack of our own, since a page may nest deeper than the call stack allows.
    let mut stack = vec![(page.tree.root(), true)];
    while let Some((node, entering)) = stack.pop() {
        if entering {
            stack.extend(node.next_sibling().map(|next| (next, true)));
        }
        match node.value() {
            Node::Text(text) => writer.text(text),
            Node::Element(element) if !entering => writer.close(element.name()),
            Node::Element(element)
                if is_hidden(element) || (has_english && has_class(element, "lang-ja")) =>
            {
                continue;
            }
            Node::Element(element) => {
                writer.open(element);
                stack.push((node, false));
            }
            _ => {}
        }
        if entering {
            stack.extend(node.first_child().map(|child| (child, true)));
        }
    }
    writer.flush();
    writer.blocks
}

fn has_class(element: &Element, class: &str) -> bool {
    element.classes().any(|name| name == class)
}

fn is_hidden(element: &Element) -> bool {
    matches!(
        element.name(),
        "head" | "script" | "noscript" | "style" | "template" | "svg" | "rt" | "rp" | "button"
    )
}

fn heading_level(name: &str) -> Option<u8> {
    name.strip_prefix('h')?
        .parse()
        .ok()
        .filter(|level| (1..=6).contains(level))
}

fn is_block(name: &str) -> bool {
    const NAMES: &str =
        "p div section blockquote center hr dl dt dd details summary figure figcaption address";
    NAMES.split(' ').any(|block| block == name)
}

#[derive(Default)]
struct Writer {
    blocks: Vec<Block>,
    text: String,
    heading: Option<u8>,
    /// How many `pre` and `table` elements are open.
    pres: usize,
    tables: usize,
    damaged: bool,
    row_has_cell: bool,
    /// For each open list, the number of its next item if it is numbered.
    lists: Vec<Option<usize>>,
    /// The dash or number of an item whose text has yet to come.
    marker: Option<String>,
    /// Where each open `sup` or `sub` began in `text`.
    scripts: Vec<usize>,
}

impl Writer {
    fn text(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '\u{feff}' | '\u{200b}' | '\u{ad}' => {}
                '\u{a0}' if self.pres > 0 => self.text.push(' '),
                _ if self.pres > 0 => self.text.push(character),
                _ if character.is_whitespace() => self.space(),
                _ if character.is_control() => {}
                _ => self.text.push(character),
            }
        }
    }

    fn space(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with([' ', '\n']) {
            self.text.push(' ');
        }
    }

    fn open(&mut self, element: &Element) {
        let name = element.name();
        if self.pres > 0
            && !matches!(
                name,
                "br" | "code" | "span" | "font" | "var" | "samp" | "tt"
            )
        {
            self.damaged = true;
        }
        match name {
            "sup" | "sub" => self.scripts.push(self.text.len()),
            "br" if self.tables > 0 && self.pres == 0 => self.space(),
            "br" => self.text.push('\n'),
            "img" => self.text("[image]"),
            "pre" => {
                if self.pres == 0 {
                    self.flush();
                }
                self.pres += 1;
            }
            "table" => {
                self.boundary();
                self.tables += 1;
            }
            "tr" => {
                self.text.push('\n');
                self.row_has_cell = false;
            }
            "td" | "th" if std::mem::replace(&mut self.row_has_cell, true) => self.text(" | "),
            "ul" | "ol" => {
                self.boundary();
                self.lists.push((name == "ol").then(|| {
                    element
                        .attr("start")
                        .and_then(|n| n.parse().ok())
                        .unwrap_or(1)
                }));
            }
            "li" => {
                self.boundary();
                self.marker = Some(match self.lists.last_mut() {
                    Some(Some(next)) => {
                        format!("{}. ", std::mem::replace(next, next.saturating_add(1)))
                    }
                    _ => "- ".to_owned(),
                });
            }
            _ if heading_level(name).is_some() => {
                self.flush();
                self.heading = heading_level(name);
            }
            _ if is_block(name) => self.boundary(),
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        match name {
            "sup" => self.close_script('^'),
            "sub" => self.close_script('_'),
            "pre" => {
                if self.pres == 1 {
                    self.flush();
                }
                self.pres = self.pres.saturating_sub(1);
            }
            "table" => {
                self.tables = self.tables.saturating_sub(1);
                self.boundary();
            }
            "ul" | "ol" => {
                self.boundary();
                self.lists.pop();
            }
            "li" => {
                self.boundary();
                self.marker = None;
            }
            _ if heading_level(name).is_some() => self.flush(),
            _ if is_block(name) => self.boundary(),
            _ => {}
        }
    }

    /// Writes `10^9` and `a_{i+1}`, as the pages that use LaTeX do.
    fn close_script(&mut self, sign: char) {
        let Some(start) = self.scripts.pop() else {
            return;
        };
        let written = self.text.split_off(start);
        let script = written.trim();
        if script.chars().count() == 1
            || (!script.is_empty() && script.bytes().all(|byte| byte.is_ascii_digit()))
        {
            self.text.push_str(&format!("{sign}{script}"));
        } else if !script.is_empty() {
            self.text.push_str(&format!("{sign}{{{script}}}"));
        }
        self.text.push_str(&written[written.trim_end().len()..]);
    }

    /// Ends a paragraph, unless that would tear a table's row or preformatted text apart.
    fn boundary(&mut self) {
        match (self.pres, self.tables) {
            (0, 0) => self.flush(),
            (0, _) => self.space(),
            _ if self.text.ends_with('\n') => {}
            _ => self.text.push('\n'),
        }
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        self.scripts.clear();
        let lines: Vec<_> = text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        if let Some(level) = self.heading.take() {
            if !lines.is_empty() {
                self.blocks.push(Block::Heading {
                    level,
                    text: lines.join(" "),
                });
            }
        } else if self.pres > 0 {
            self.blocks.push(Block::Pre {
                text,
                intact: !self.damaged,
            });
        } else if !lines.is_empty() {
            let outer = "  ".repeat(self.lists.len().saturating_sub(1).min(MAX_LIST_INDENT));
            let listed = self.marker.is_some() || !self.lists.is_empty();
            let hanging = if listed {
                format!("{outer}  ")
            } else {
                String::new()
            };
            let first = self
                .marker
                .take()
                .map_or_else(|| hanging.clone(), |marker| outer + &marker);
            self.blocks.push(Block::Prose {
                text: first + &lines.join(&format!("\n{hanging}")),
                listed,
            });
        }
        self.damaged = false;
    }
}
