//! Parses a page, and passes what a reader would see of it to a [`BlockWriter`].

use scraper::node::Element;
use scraper::{Html, Node};

use crate::blocks::{Block, BlockWriter};

/// What remains to be done in a walk over a page.
enum Step<'a, N> {
    /// Write this node, then its children, then its later siblings.
    Visit(N),
    /// Close the element with this name.
    Close(&'a str),
}

/// The blocks of a page. Of a page in two languages, only the English is kept. A page that is
/// too large to parse has none.
pub(crate) fn flatten(html: &str) -> Vec<Block> {
    let Ok(page) = bugsmith_html::parse(html) else {
        return Vec::new();
    };
    let has_english = has_english(&page);

    // The walk has a stack of its own, since a page may nest deeper than the call stack allows.
    let mut steps = vec![Step::Visit(page.tree.root())];
    let mut writer = BlockWriter::default();
    while let Some(step) = steps.pop() {
        let node = match step {
            Step::Visit(node) => node,
            Step::Close(name) => {
                writer.close(name);
                continue;
            }
        };

        if let Some(sibling) = node.next_sibling() {
            steps.push(Step::Visit(sibling));
        }
        match node.value() {
            Node::Text(text) => writer.write(text),
            Node::Element(element) => {
                if is_hidden(element) || (has_english && has_class(element, "lang-ja")) {
                    continue;
                }
                writer.open(element);
                steps.push(Step::Close(element.name()));
            }
            _ => {}
        }
        if let Some(child) = node.first_child() {
            steps.push(Step::Visit(child));
        }
    }
    writer.finish()
}

fn has_english(page: &Html) -> bool {
    page.tree
        .values()
        .filter_map(Node::as_element)
        .any(|element| has_class(element, "lang-en"))
}

fn has_class(element: &Element, class: &str) -> bool {
    element.classes().any(|name| name == class)
}

/// Whether the element's text is no part of the statement. `rt` and `rp` hold the reading aids
/// that stand above Japanese words.
fn is_hidden(element: &Element) -> bool {
    matches!(
        element.name(),
        "head" | "script" | "noscript" | "style" | "template" | "svg" | "rt" | "rp" | "button"
    )
}
