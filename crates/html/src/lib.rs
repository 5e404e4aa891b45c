//! Parses other people's HTML in bounded time and memory.
//!
//! The standard has a parser open every unclosed `<b>` again in each later paragraph, so 60 kB can
//! ask for 16 million elements. Only the parser knows when that happens. So it is fed a word at a
//! time, and stopped once its tree is too large.

use html5ever::tendril::TendrilSink;
use scraper::{Html, HtmlTreeSink, Node};

const MAX_BYTES: usize = 4 << 20;
/// The parser's time is quadratic in the nesting.
const MAX_TAGS: usize = 10_000;
/// The parser compares each attribute of a tag with all the earlier ones.
const MAX_WORDS_IN_TAG: usize = 50_000;
const MAX_TREE_BYTES: usize = 32 << 20;

/// About what a node and an attribute take in memory.
const NODE_BYTES: usize = 128;
const ATTRIBUTE_BYTES: usize = 64;

/// At worst, each tag copies the whole page. A page whose tags and bytes have no greater product
/// than this is cheap even then.
const HARMLESS_PRODUCT: usize = 4 << 20;

/// The characters after which a tag or an attribute may start.
const WORD_ENDS: [char; 9] = ['<', '/', '"', '\'', ' ', '\t', '\n', '\r', '\u{c}'];

/// The limit that a page is past.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TooLarge {
    #[error("it is longer than the limit of 4 MiB")]
    Bytes,
    #[error("it has more tags than the limit of 10,000")]
    Tags,
    #[error("one of its tags or comments has more words than the limit of 50,000")]
    WordsInTag,
    #[error("its unclosed tags make it grow past the limit of 32 MiB")]
    Tree,
}

/// Parses a page as a browser would.
pub fn parse(html: &str) -> Result<Html, TooLarge> {
    if is_harmless(html) {
        return Ok(Html::parse_document(html));
    }
    if html.len() > MAX_BYTES {
        return Err(TooLarge::Bytes);
    }
    if count_tags(html) > MAX_TAGS {
        return Err(TooLarge::Tags);
    }

    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = html5ever::parse_document(sink, Default::default());
    let mut growth = Growth::default();
    for word in html.split_inclusive(WORD_ENDS) {
        parser.process(word.into());
        growth.after_word(&parser.tokenizer.sink.sink.0.borrow())?;
    }
    Ok(parser.finish())
}

/// Whether [`parse`] would take the page. For most pages, this needs no parsing.
pub fn check(html: &str) -> Result<(), TooLarge> {
    if !is_harmless(html) {
        parse(html)?;
    }
    Ok(())
}

fn is_harmless(html: &str) -> bool {
    // With few tags, the attributes are what may cost.
    const FEWEST_TAGS: usize = 64;
    count_tags(html).max(FEWEST_TAGS).saturating_mul(html.len()) <= HARMLESS_PRODUCT
}

fn count_tags(html: &str) -> usize {
    html.matches('<').count()
}

/// How a tree has grown so far.
#[derive(Default)]
struct Growth {
    nodes: usize,
    tree_bytes: usize,
    last_text_bytes: usize,
    /// The words that have been read since the tree last changed, as happens inside a tag.
    pending_words: usize,
}

impl Growth {
    fn after_word(&mut self, page: &Html) -> Result<(), TooLarge> {
        let new_nodes = page.tree.values().len() - self.nodes;
        self.nodes += new_nodes;
        for node in page.tree.values().rev().take(new_nodes) {
            self.tree_bytes += bytes_of(node);
        }
        if self.tree_bytes > MAX_TREE_BYTES {
            return Err(TooLarge::Tree);
        }

        let last_text = page.tree.values().next_back().and_then(Node::as_text);
        let last_text_bytes = last_text.map_or(0, |text| text.len());
        if new_nodes > 0 || last_text_bytes != self.last_text_bytes {
            self.last_text_bytes = last_text_bytes;
            self.pending_words = 0;
        } else if self.pending_words == MAX_WORDS_IN_TAG {
            return Err(TooLarge::WordsInTag);
        } else {
            self.pending_words += 1;
        }
        Ok(())
    }
}

/// Text is left out, since the parser never copies it.
fn bytes_of(node: &Node) -> usize {
    let mut bytes = NODE_BYTES;
    if let Node::Element(element) = node {
        for (_, value) in element.attrs() {
            bytes += ATTRIBUTE_BYTES + value.len();
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn numbered(pattern: &str, count: usize) -> String {
        (0..count)
            .map(|number| pattern.replace('#', &number.to_string()))
            .collect()
    }

    #[test]
    fn each_way_to_make_a_page_costly_is_refused() {
        let paragraphs = "<p>x".repeat(4000);
        let unclosed = numbered("<b id=#>", 300);
        let attributes = numbered("a# ", 1000);
        let address = "x".repeat(100_000);
        let cases = [
            ("x".repeat(5 << 20), TooLarge::Bytes),
            ("<div>".repeat(10_001), TooLarge::Tags),
            (format!("<b {}>", "a ".repeat(60_000)), TooLarge::WordsInTag),
            (format!("<p>{unclosed}{paragraphs}"), TooLarge::Tree),
            (format!("<p><b {attributes}>{paragraphs}"), TooLarge::Tree),
            (format!("<p><a href={address}>{paragraphs}"), TooLarge::Tree),
        ];
        for (html, limit) in cases {
            assert_eq!(check(&html), Err(limit));
        }
    }

    #[test]
    fn a_long_ordinary_page_is_taken() {
        let html = numbered("<p><b id=#>x</b> y", 3000) + &"1 2\n".repeat(60_000);
        assert_eq!(check(&html), Ok(()));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(64))]

        #[test]
        fn reading_word_by_word_gives_the_same_page(
            markup in r#"(</?(b|p|pre|table|td|script)>|<a x="|"|<!--|-->|&lt;?|\r|\n| |é){0,30}"#
        ) {
            let html = format!("<p>{}</p>{markup}", "x".repeat(70_000));
            prop_assert!(!is_harmless(&html));
            prop_assert_eq!(parse(&html).unwrap().html(), Html::parse_document(&html).html());
        }
    }
}
