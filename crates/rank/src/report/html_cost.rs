//! Tells beforehand whether a page's Markdown would be out of all proportion.
//!
//! A quotation or a list indents each line inside it, and a table pads each row to its widest.

use scraper::{Html, Node};

const MAX_MARKDOWN_BYTES: usize = 64 << 20;
/// The converter copies the text once for each of these levels.
const MAX_INDENT_LEVELS: usize = 32;
const INDENT_BYTES: usize = 4;
/// About what an element adds around its text.
const MARKUP_BYTES: usize = 4;

/// What its ancestors do to a node's text.
#[derive(Clone, Copy)]
struct Setting {
    depth: usize,
    indent_levels: usize,
    /// How many rows may be padded to its width.
    copies: usize,
}

/// How deep the page is nested, or the limit that it is past.
pub(super) fn checked_depth(page: &Html) -> Result<usize, &'static str> {
    let top = Setting {
        depth: 0,
        indent_levels: 0,
        copies: 1,
    };
    let mut pending = vec![(page.tree.root(), top)];
    let mut markdown_bytes = 0_usize;
    let mut depth = 0;
    while let Some((node, mut setting)) = pending.pop() {
        setting.depth += 1;
        depth = depth.max(setting.depth);
        let bytes = own_bytes(node.value(), setting).saturating_mul(setting.copies);
        markdown_bytes = markdown_bytes.saturating_add(bytes);
        if markdown_bytes > MAX_MARKDOWN_BYTES {
            return Err("its Markdown could grow past the limit of 64 MiB");
        }

        match node.value().as_element().map(|element| element.name()) {
            Some("blockquote" | "li") => setting.indent_levels += 1,
            Some("table") => {
                // The rows are in the table's head, body and foot. A rule is one more.
                let rows = node.children().flat_map(|part| part.children());
                let count = rows.filter(|row| row.value().is_element()).count();
                setting.copies = setting.copies.saturating_mul(count + 1);
            }
            _ => {}
        }
        if setting.indent_levels > MAX_INDENT_LEVELS {
            return Err("its lists and quotations are nested deeper than the limit of 32 levels");
        }
        for child in node.children() {
            pending.push((child, setting));
        }
    }
    Ok(depth)
}

fn own_bytes(node: &Node, setting: Setting) -> usize {
    let indent = INDENT_BYTES * setting.indent_levels;
    match node {
        Node::Text(text) => text.len() + indent * text.lines().count(),
        Node::Element(element) => {
            let attributes: usize = element.attrs().map(|(_, value)| value.len()).sum();
            MARKUP_BYTES + indent + attributes
        }
        _ => 0,
    }
}
