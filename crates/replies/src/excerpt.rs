//! Shortens the part of a project's file that stands above a function, to fit a model's context.

use crate::layout::{self, Line};

/// The lines that a statement cannot start with, since they belong to the one before.
const CLAUSES: [&str; 4] = ["elif", "else", "except", "finally"];

/// About `room` bytes of the `head` above a function whose indentation has this `width`.
///
/// The header of the function's class always stays. Then come the imports, if they take at most
/// half of the room, and as many whole statements as fit directly above the function.
pub(crate) fn shorten(head: &str, width: usize, room: usize) -> String {
    let lines = layout::lines(head);
    let import_lines = lines.iter().filter(|line| is_top_import(line));
    let import_bytes: usize = import_lines.map(|line| line.end() - line.start).sum();
    let shows_imports = import_bytes <= room / 2;
    let room = if shows_imports {
        room - import_bytes
    } else {
        room
    };

    // Going up, a line that is less deep than all below it opens a block around the function.
    let mut headers = Vec::new();
    let mut start = head.len();
    let mut open_width = width;
    for (index, line) in lines.iter().enumerate().rev() {
        let line_width = layout::indentation(line.text_in(head)).len();
        if line_width > open_width {
            continue;
        }
        let is_decorated = index > 0 && lines[index - 1].word(0) == "@";
        let is_whole = !is_decorated && !CLAUSES.contains(&line.word(0));
        if is_whole && head.len() - line.start <= room {
            start = line.start;
            headers.clear();
        } else if line_width < open_width {
            headers.push(line);
        }
        open_width = line_width;
    }

    let mut shown = Vec::new();
    for line in lines.iter().take_while(|line| line.start < start) {
        if shows_imports && is_top_import(line) {
            shown.push(line);
        }
    }
    shown.extend(headers.into_iter().rev());
    let mut excerpt = String::new();
    for line in shown {
        excerpt += line.text_in(head);
        excerpt.push('\n');
    }
    excerpt + &head[start..]
}

fn is_top_import(line: &Line<'_>) -> bool {
    line.is_top_level() && line.is_import()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "import os\nLIMIT = 1000000\nclass A:\n  def far(self):\n    pass\n  \
                        @near\n  def b(self):\n    pass\n\n";

    #[test]
    fn what_is_far_from_the_function_goes_first_and_its_class_never() {
        assert_eq!(shorten(HEAD, 2, HEAD.len() + 9), HEAD);
        assert_eq!(
            shorten(HEAD, 2, 45),
            "import os\nclass A:\n  @near\n  def b(self):\n    pass\n\n"
        );
        assert_eq!(shorten(HEAD, 2, 35), "import os\nclass A:\n");
        assert_eq!(shorten(HEAD, 2, 0), "class A:\n");
    }
}
