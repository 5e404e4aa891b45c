//! Recognises HTML, and converts it to Markdown.

use std::thread;

const MAX_TAGS: usize = 20_000;
const STACK_BYTES_PER_TAG: usize = 16_384;

/// Whether `text` is a whole page, as a browser saves it.
pub(super) fn is_web_page(text: &str) -> bool {
    starts_in_any_case(text, "<!doctype html")
        || (starts_in_any_case(text, "<html") && text.ends_with('>'))
}

fn starts_in_any_case(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Converts `html`, unless it is too large for that.
pub(super) fn to_markdown(html: &str) -> Option<String> {
    if html.matches('<').count() > MAX_TAGS {
        return None;
    }

    // This thread is there for its large stack, and not to work in parallel. The converter
    // recurses, and every tag may be nested in the one before it.
    let builder = thread::Builder::new().stack_size(MAX_TAGS * STACK_BYTES_PER_TAG);
    thread::scope(|scope| {
        let thread = builder.spawn_scoped(scope, || convert(html)).ok()?;
        thread.join().ok()?
    })
}

fn convert(html: &str) -> Option<String> {
    let converter = htmd::HtmlToMarkdown::builder()
        .skip_tags(vec!["script", "style"])
        .build();
    converter.convert(html).ok()
}
