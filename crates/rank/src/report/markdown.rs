//! Finds the title, the body and the code in a report's Markdown.

use serde::{Deserialize, Serialize, Serializer};

const FENCES: [&str; 2] = ["```", "~~~"];

/// A text, divided into its title and its body.
pub(super) struct Document<'a> {
    pub(super) title: &'a str,
    pub(super) body: &'a str,
}

impl<'a> Document<'a> {
    /// The lines of `text` must end in line feeds alone.
    pub(super) fn parse(mut text: &'a str) -> Self {
        if let Some(rest) = text.strip_prefix("---\n")
            && let Some((front_matter, body)) = rest.split_once("\n---\n")
        {
            if let Some(title) = title_in_front_matter(front_matter) {
                return Self { title, body };
            }
            text = body;
        }

        let text = text.trim_start();
        let (first_line, mut body) = text.split_once('\n').unwrap_or((text, ""));
        if let Some((second_line, rest)) = body.split_once('\n')
            && is_underline(second_line)
        {
            body = rest;
        }
        Self {
            title: first_line.trim_start_matches('#'),
            body,
        }
    }
}

fn title_in_front_matter(front_matter: &str) -> Option<&str> {
    let value = front_matter
        .lines()
        .find_map(|line| line.strip_prefix("title:"))?;
    let title = unquoted(value.trim());
    if title.is_empty() { None } else { Some(title) }
}

fn unquoted(value: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(rest) = value.strip_prefix(quote)
            && let Some(inside) = rest.strip_suffix(quote)
        {
            return inside;
        }
    }
    value
}

/// Whether the line is of the kind that makes a heading of the line above it.
fn is_underline(line: &str) -> bool {
    let mut marks = line.trim_end().chars();
    !line.is_empty() && marks.all(|mark| mark == '=' || mark == '-')
}

/// A line of a report's body. In JSON it is the pair `[text, is_code]`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "(String, bool)")]
pub(crate) struct BodyLine {
    pub(crate) text: String,
    /// Whether it is in a fenced or an indented block.
    pub(crate) is_code: bool,
}

impl From<(String, bool)> for BodyLine {
    fn from((text, is_code): (String, bool)) -> Self {
        Self { text, is_code }
    }
}

impl Serialize for BodyLine {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.text, self.is_code).serialize(serializer)
    }
}

/// The lines of `body` other than blank lines and fences.
pub(super) fn body_lines(body: &str) -> Vec<BodyLine> {
    let mut lines = Vec::new();
    let mut open_fence = None;
    // An indented block starts only after a blank line, and ends at a line that is not indented.
    let mut indent_means_code = true;
    for line in body.lines() {
        if let Some(fence) = fence_on(line) {
            if open_fence.is_none() {
                open_fence = Some(fence);
                continue;
            }
            if open_fence == Some(fence) {
                open_fence = None;
                continue;
            }
        }
        if line.trim().is_empty() {
            indent_means_code = true;
            continue;
        }

        let is_indented = line.starts_with("    ") || line.starts_with('\t');
        if !is_indented {
            indent_means_code = false;
        }
        lines.push(BodyLine {
            text: line.to_owned(),
            is_code: open_fence.is_some() || (is_indented && indent_means_code),
        });
    }
    lines
}

/// The fence that the line starts with. One that is closed on the same line does not count.
fn fence_on(line: &str) -> Option<&'static str> {
    FENCES
        .into_iter()
        .find(|fence| line.trim_start().starts_with(fence) && line.matches(fence).count() == 1)
}
