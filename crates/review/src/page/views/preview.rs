//! The one line of each program that a row of the list shows.

use bugsmith_records::Language;
use bugsmith_syntax::{Syntax, Token};

const MAX_PREVIEW_BYTES: usize = 240;
/// At least so much of a long line is shown before its difference.
const LEAD_BYTES: usize = 14;

/// The first line in which two programs differ by more than spacing, from shortly before the
/// difference.
pub(super) struct Preview {
    pub(super) buggy: String,
    pub(super) clean: String,
}

impl Preview {
    /// It is `None` if the programs differ in their spacing at most.
    pub(super) fn new(language: Language, buggy: &str, clean: &str) -> Option<Self> {
        let [buggy, clean] = without_equal_start(language, buggy, clean);
        let mut buggy_lines = code_lines(language, buggy);
        let mut clean_lines = code_lines(language, clean);
        loop {
            let (buggy, clean) = match (buggy_lines.next(), clean_lines.next()) {
                (None, None) => return None,
                (buggy, clean) => (buggy.unwrap_or_default(), clean.unwrap_or_default()),
            };
            if let Some(preview) = Self::of_lines(&buggy, &clean) {
                return Some(preview);
            }
        }
    }

    fn of_lines(buggy: &CodeLine<'_>, clean: &CodeLine<'_>) -> Option<Self> {
        let equal_tokens = count_equal(&buggy.tokens, &clean.tokens);

        if equal_tokens < buggy.tokens.len().max(clean.tokens.len()) {
            let first_shown = buggy.first_token_to_show(equal_tokens);
            return Some(Self {
                buggy: buggy.excerpt_from_token(first_shown),
                clean: clean.excerpt_from_token(first_shown),
            });
        }
        if buggy.depth == clean.depth {
            return None;
        }
        // The bug is the indentation, so only what both lines have of it is left out.
        let shared_indent = buggy.start_of_token(0).min(clean.start_of_token(0));
        Some(Self {
            buggy: buggy.excerpt(shared_indent).to_owned(),
            clean: clean.excerpt(shared_indent).to_owned(),
        })
    }
}

/// Both programs from the line in which their tokens first differ. Two programs with braces can
/// break the same code into other lines, and a brace on a line of its own is not the bug.
fn without_equal_start<'a>(language: Language, buggy: &'a str, clean: &'a str) -> [&'a str; 2] {
    if language.is_python() {
        return [buggy, clean];
    }
    let buggy_tokens = language.code_tokens(buggy);
    let clean_tokens = language.code_tokens(clean);
    let equal_tokens = count_equal(&buggy_tokens, &clean_tokens);
    if equal_tokens == 0 || equal_tokens == buggy_tokens.len().max(clean_tokens.len()) {
        return [buggy, clean];
    }

    let last_equal = [(buggy, &buggy_tokens), (clean, &clean_tokens)]
        .map(|(program, tokens)| (program, &tokens[equal_tokens - 1].range));
    let rests = last_equal.map(|(program, token)| &program[token.end..]);
    let is_at_line_end = |rest: &&str| rest.lines().next().unwrap_or_default().trim().is_empty();
    if rests.iter().all(is_at_line_end) {
        return rests;
    }
    last_equal.map(|(program, token)| {
        let line_break = program[..token.start].rfind('\n');
        &program[line_break.map_or(0, |offset| offset + 1)..]
    })
}

fn count_equal(buggy: &[Token<'_>], clean: &[Token<'_>]) -> usize {
    let pairs = buggy.iter().zip(clean);
    pairs
        .take_while(|(buggy, clean)| buggy.text == clean.text)
        .count()
}

/// A line that is not blank.
#[derive(Default)]
struct CodeLine<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// How many blocks it is in, if it starts a statement.
    depth: Option<usize>,
}

fn code_lines(language: Language, program: &str) -> impl Iterator<Item = CodeLine<'_>> {
    let mut indents = language.indents(program).into_iter().peekable();
    let mut start = 0;
    program.split_inclusive('\n').filter_map(move |line| {
        let indent = indents.next_if(|indent| indent.start <= start);
        start += line.len();
        let text = line.trim_end();
        (!text.is_empty()).then(|| CodeLine {
            text,
            tokens: language.tokens(text).collect(),
            depth: indent.map(|indent| indent.depth),
        })
    })
}

impl CodeLine<'_> {
    fn start_of_token(&self, index: usize) -> usize {
        let token = self.tokens.get(index);
        token.map_or(self.text.len(), |token| token.range.start)
    }

    /// A line whose difference lies far along it is shown from a later token on. Half a token would
    /// not do, since half a string turns the highlighting inside out.
    fn first_token_to_show(&self, first_different: usize) -> usize {
        let difference = self.start_of_token(first_different);
        if difference - self.start_of_token(0) <= 2 * LEAD_BYTES {
            return 0;
        }
        let leading = &self.tokens[..first_different];
        leading
            .iter()
            .rposition(|token| token.range.start + LEAD_BYTES <= difference)
            .unwrap_or(0)
    }

    fn excerpt_from_token(&self, index: usize) -> String {
        let dots = if index > 0 { "… " } else { "" };
        format!("{dots}{}", self.excerpt(self.start_of_token(index)))
    }

    fn excerpt(&self, start: usize) -> &str {
        let start = self.text.floor_char_boundary(start);
        &self.text[start..self.text.floor_char_boundary(start + MAX_PREVIEW_BYTES)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn preview(buggy: &str, clean: &str) -> [String; 2] {
        preview_in(Language::Python, buggy, clean)
    }

    fn preview_in(language: Language, buggy: &str, clean: &str) -> [String; 2] {
        let preview = Preview::new(language, buggy, clean).unwrap();
        [preview.buggy, preview.clean]
    }

    #[test]
    fn a_preview_starts_near_the_difference() {
        assert_eq!(preview("a\n  é < 1", "a\n  è < 1"), ["é < 1", "è < 1"]);
        assert_eq!(
            preview(
                "total = first + second + third + fourth + 1",
                "total = first + second + third + fourth - 1",
            ),
            ["… third + fourth + 1", "… third + fourth - 1"]
        );
        assert_eq!(preview("a", "a\nb"), ["", "b"]);
    }

    #[test]
    fn spacing_is_passed_over_unless_it_changes_the_block() {
        assert_eq!(
            preview("a=1\n\nif a:\n  b = 2", "a = 1\nif a :\n\tb = 3"),
            ["b = 2", "b = 3"]
        );
        assert_eq!(preview("if a:\n  b\n  c", "if a:\n  b\nc"), ["  c", "c"]);
        assert_eq!(preview("print('a b')", "print('ab')")[0], "print('a b')");
        assert!(Preview::new(Language::Python, "if a:\n  b=1", "if a:\n    b = 1\n").is_none());
    }

    #[test]
    fn the_layout_of_braces_is_passed_over() {
        let java = |buggy, clean| preview_in(Language::Java, buggy, clean);
        assert_eq!(
            java("if (a) {\n  b--;\n}", "if (a)\n{\nb++;\n}"),
            ["b--;", "b++;"]
        );
        assert_eq!(
            java("f()\n{\n  b = 1;", "f() {\n  b = 1 + c;"),
            ["b = 1;", "b = 1 + c;"]
        );
        assert_eq!(java("a;", "a;\nb;"), ["", "b;"]);
        assert!(Preview::new(Language::Java, "if (a)\n  b;\n  c;", "if (a)\n  b;\nc;").is_none());
    }

    #[test]
    fn a_line_break_is_shown_if_nothing_else_differs() {
        assert_eq!(
            preview_in(Language::JavaScript, "return\na", "return a"),
            ["return", "return a"]
        );
    }
}
