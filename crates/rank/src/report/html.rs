//! Recognises HTML, and converts it to Markdown.

use std::thread;

use super::html_cost;

/// The converter recurses. This is ample for one level of nesting.
const STACK_BYTES_PER_LEVEL: usize = 32 << 10;
const BASE_STACK_BYTES: usize = 2 << 20;

/// Whether `text` is a whole page, as a browser saves it.
pub(super) fn is_web_page(text: &str) -> bool {
    starts_in_any_case(text, "<!doctype html")
        || (starts_in_any_case(text, "<html") && text.ends_with('>'))
}

fn starts_in_any_case(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Converts `html`, or says which limit it is past.
pub(super) fn to_markdown(html: &str) -> Result<String, String> {
    // The converter has a parser of its own, which cannot be stopped.
    let page = bugsmith_html::parse(html).map_err(|cause| cause.to_string())?;
    let depth = html_cost::checked_depth(&page)?;

    // This thread is there for its large stack, and not to work in parallel.
    let stack_bytes = BASE_STACK_BYTES + depth * STACK_BYTES_PER_LEVEL;
    thread::scope(|scope| {
        let thread = thread::Builder::new()
            .stack_size(stack_bytes)
            .spawn_scoped(scope, || convert(html))
            .map_err(|cause| cause.to_string())?;
        thread.join().map_err(|_| "the converter failed")?
    })
}

fn convert(html: &str) -> Result<String, String> {
    let converter = htmd::HtmlToMarkdown::builder()
        .skip_tags(vec!["script", "style"])
        .build();
    converter.convert(html).map_err(|cause| cause.to_string())
}
