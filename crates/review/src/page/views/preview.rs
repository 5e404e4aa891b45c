//! The one line of each program that a row of the list shows.

use bugsmith_syntax::tokens;

use crate::page::index::common_prefix_length;

const MAX_PREVIEW_BYTES: usize = 240;
/// At least so much of a long line is shown before its difference.
const LEAD_BYTES: usize = 14;

/// The first line in which two programs differ, from shortly before the difference.
pub(super) struct Preview {
    pub(super) buggy: String,
    pub(super) clean: String,
}

impl Preview {
    pub(super) fn new(buggy: &str, clean: &str) -> Self {
        let equal_lines = buggy
            .lines()
            .zip(clean.lines())
            .take_while(|(buggy_line, clean_line)| buggy_line == clean_line)
            .count();
        let buggy_line = buggy.lines().nth(equal_lines).unwrap_or_default();
        let clean_line = clean.lines().nth(equal_lines).unwrap_or_default();

        // Only indentation that both lines have is left out, since the rest may be the bug.
        let difference = common_prefix_length(buggy_line, clean_line);
        let buggy_indent = buggy_line.len() - buggy_line.trim_ascii_start().len();
        let indent = buggy_indent.min(difference);

        let mut start = indent;
        if difference - indent > 2 * LEAD_BYTES {
            start = start_of_lead(buggy_line, difference).unwrap_or(indent);
        }
        let dots = if start > indent { "… " } else { "" };
        Self {
            buggy: format!("{dots}{}", excerpt(buggy_line, start)),
            clean: format!("{dots}{}", excerpt(clean_line, start)),
        }
    }
}

/// Where to start showing a line whose difference lies far along it. That is the start of a token,
/// since half a string would turn the highlighting inside out.
fn start_of_lead(line: &str, difference: usize) -> Option<usize> {
    tokens(line)
        .map(|token| token.range.start)
        .take_while(|start| start + LEAD_BYTES <= difference)
        .last()
}

fn excerpt(line: &str, start: usize) -> &str {
    &line[start..line.floor_char_boundary(start + MAX_PREVIEW_BYTES)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_starts_near_the_difference() {
        let preview = Preview::new("a\n  é < 1", "a\n  è < 1");
        assert_eq!(preview.buggy, "é < 1");
        assert_eq!(preview.clean, "è < 1");

        let preview = Preview::new("  a", "    a");
        assert_eq!(preview.buggy, "a");
        assert_eq!(preview.clean, "  a");

        let preview = Preview::new(
            "total = first + second + third + fourth + 1",
            "total = first + second + third + fourth - 1",
        );
        assert_eq!(preview.buggy, "… third + fourth + 1");
        assert_eq!(preview.clean, "… third + fourth - 1");
    }
}
