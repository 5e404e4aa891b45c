//! Writes the change of one file as a patch that `git apply` takes.

use bugsmith_diffs::{changes, hunks, lines};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The patch that turns `clean` into `buggy`. Both are texts as rows have them, and `saved` is the
/// clean one with the byte order mark and the line breaks of its file.
pub(crate) fn patch(path: &str, saved: &str, clean: &str, buggy: &str) -> String {
    let changed = as_saved(saved, clean, buggy);
    let old = quoted(&format!("a/{path}"));
    let new = quoted(&format!("b/{path}"));
    let hunks = hunks(&lines(saved), &lines(&changed), 3);
    format!("diff --git {old} {new}\n--- {old}\n+++ {new}\n{hunks}")
}

/// `buggy`, with each line that it shares with `clean` as that is `saved`.
fn as_saved(saved: &str, clean: &str, buggy: &str) -> String {
    let saved_lines: Vec<&str> = saved.split_inclusive('\n').collect();
    let line_break = if saved.contains("\r\n") { "\r\n" } else { "\n" };

    let mut text = String::new();
    let (clean, buggy) = (lines(clean), lines(buggy));
    let steps = changes(&clean, &buggy, None);
    for change in steps
        .iter()
        .flat_map(|step| step.iter_changes(&clean, &buggy))
    {
        match (change.old_index(), change.new_index()) {
            (Some(index), Some(_)) => text += saved_lines.get(index).unwrap_or(&""),
            (None, _) => text += &change.value().replace('\n', line_break),
            (Some(_), None) => {}
        }
    }
    if saved.starts_with(BYTE_ORDER_MARK) && !text.starts_with(BYTE_ORDER_MARK) {
        text.insert(0, BYTE_ORDER_MARK);
    }
    text
}

/// A path as git writes it: in quotes, if it holds what would otherwise end it.
fn quoted(path: &str) -> String {
    if !path.contains([' ', '"', '\\', '\t', '\n']) {
        return path.to_owned();
    }
    let escaped = path
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('\t', "\\t")
        .replace('\n', "\\n");
    format!("\"{escaped}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_keeps_the_line_breaks_and_the_mark_of_its_file() {
        assert_eq!(
            patch("a b.py", "\u{feff}x\r\ny\nz", "x\ny\nz", "w\ny\nz"),
            "diff --git \"a/a b.py\" \"b/a b.py\"\n--- \"a/a b.py\"\n+++ \"b/a b.py\"\n\
             @@ -1,3 +1,3 @@\n-\u{feff}x\r\n+\u{feff}w\r\n y\n z\n\\ No newline at end of file\n"
        );
    }
}
