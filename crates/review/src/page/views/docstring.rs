//! Finds the docstring of a mutant's function, which serves as its problem's statement. In a
//! language with braces, a comment takes its place.

use std::ops::{Range, RangeInclusive};

use bugsmith_records::Language;
use bugsmith_syntax::{Syntax, Token, TokenKind, line_and_column, line_start};

use crate::page::index::Content;

/// The long quotes come first, since they start with the short ones.
const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

pub(super) struct Docstring {
    /// The lines that it takes in the clean program, counted from 1.
    pub(super) lines: RangeInclusive<usize>,
    /// Its text, without the quotes or the marks of a comment, and without the indentation.
    pub(super) text: String,
}

impl Docstring {
    /// It must lie above the change, or folding it could hide that. A pair has none.
    pub(super) fn of_mutant(language: Language, content: &Content) -> Option<Self> {
        if !content.change.as_ref()?.is_mutation() {
            return None;
        }
        let position = content.position?;
        let docstring = Self::find(language, &content.clean, position.header_line)?;
        (*docstring.lines.end() < position.line).then_some(docstring)
    }

    fn find(language: Language, program: &str, header_line: usize) -> Option<Self> {
        let tokens: Vec<Token<'_>> = language.tokens(program).collect();
        if !language.is_python() {
            let comment = statement_comment(program, &tokens, header_line)?;
            return Some(Self {
                text: dedent(&uncomment(&program[comment.bytes])),
                lines: comment.lines,
            });
        }
        let string = first_lone_string(program, &tokens, header_line)?;
        let first_line = line_at(program, string.range.start);
        let last_line = line_at(program, string.range.end);
        Some(Self {
            lines: first_line..=last_line,
            text: dedent(unquote(string.text)?),
        })
    }
}

/// The first string below `header_line` with a line break on either side.
fn first_lone_string<'a>(
    program: &str,
    tokens: &'a [Token<'a>],
    header_line: usize,
) -> Option<&'a Token<'a>> {
    for [before, token, after] in tokens.array_windows() {
        let is_lone_string = before.kind == TokenKind::Newline
            && token.kind == TokenKind::String
            && after.kind == TokenKind::Newline;
        if is_lone_string && line_at(program, token.range.start) > header_line {
            return Some(token);
        }
    }
    None
}

/// A comment that has its lines to itself. Several lines that start with `//` are one.
struct Comment {
    bytes: Range<usize>,
    lines: RangeInclusive<usize>,
    is_block: bool,
}

/// Problem sets put the statement above the header, first in the body, or above the imports. A `//`
/// in the body is the last choice, since a solution may well start with a remark of its own.
fn statement_comment(program: &str, tokens: &[Token<'_>], header_line: usize) -> Option<Comment> {
    let header = line_start(program, header_line);
    let body_start = tokens
        .iter()
        .skip_while(|token| token.range.start < header || token.text != "{")
        .skip(1)
        .find(|token| token.kind != TokenKind::Newline)
        .map(|token| token.range.start);

    let is_above_header = |it: &Comment| {
        let between = program.get(it.bytes.end..header);
        between.is_some_and(|text| text.trim().is_empty())
    };
    let opens_body = |it: &Comment| Some(it.bytes.start) == body_start;
    let opens_program = |it: &Comment| program[..it.bytes.start].trim().is_empty();

    let mut comments = lone_comments(program, tokens);
    let chosen = (comments.iter().position(is_above_header))
        .or_else(|| comments.iter().position(|it| it.is_block && opens_body(it)))
        .or_else(|| comments.iter().position(opens_program))
        .or_else(|| comments.iter().position(opens_body))?;
    Some(comments.swap_remove(chosen))
}

fn lone_comments(program: &str, tokens: &[Token<'_>]) -> Vec<Comment> {
    let mut comments: Vec<Comment> = Vec::new();
    for line in tokens.split(|token| token.kind == TokenKind::Newline) {
        let [token] = line else { continue };
        if token.kind != TokenKind::Comment {
            continue;
        }
        let mut comment = Comment {
            bytes: token.range.clone(),
            lines: line_at(program, token.range.start)..=line_at(program, token.range.end),
            is_block: token.text.starts_with("/*"),
        };
        let goes_on = |above: &mut Comment| {
            !above.is_block && !comment.is_block && above.lines.end() + 1 == *comment.lines.start()
        };
        if let Some(above) = comments.pop_if(goes_on) {
            comment.bytes.start = above.bytes.start;
            comment.lines = *above.lines.start()..=*comment.lines.end();
        }
        comments.push(comment);
    }
    comments
}

/// What a comment says, without its slashes and stars.
fn uncomment(comment: &str) -> String {
    let Some(block) = comment.strip_prefix("/*") else {
        let lines = comment
            .lines()
            .map(|line| line.trim_start().trim_start_matches('/'));
        return Vec::from_iter(lines).join("\n");
    };
    let text = block.strip_suffix("*/").unwrap_or(block);
    let mut lines = Vec::from_iter(text.trim_start_matches('*').trim_end().split('\n'));
    // Stars on only some of the lines are the bullets of a list.
    let later_lines = &mut lines[1..];
    if later_lines
        .iter()
        .all(|line| line.trim_start().starts_with('*'))
    {
        for line in later_lines {
            *line = &line.trim_start()[1..];
        }
    }
    lines.join("\n")
}

fn line_at(program: &str, offset: usize) -> usize {
    let (line, _column) = line_and_column(program, offset);
    line
}

/// What a string literal holds between its quotes. Escapes stay as they are written.
fn unquote(literal: &str) -> Option<&str> {
    // A literal may start with letters, as in `r"…"`.
    let quoted = literal.trim_start_matches(char::is_alphabetic);
    QUOTES
        .into_iter()
        .find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))
}

/// Takes away the indentation that the lines share. The first follows the quotes, so it has no say.
fn dedent(text: &str) -> String {
    let margin = text
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(indent_length)
        .min()
        .unwrap_or(0);
    let lines: Vec<&str> = text
        .lines()
        .map(|line| &line[indent_length(line).min(margin)..])
        .collect();
    lines.join("\n").trim().to_owned()
}

fn indent_length(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines and the text of the statement of the function `f`.
    fn statement(language: Language, program: &str) -> Option<(RangeInclusive<usize>, String)> {
        let header_line = line_at(program, program.find(" f(").unwrap());
        Docstring::find(language, program, header_line).map(|it| (it.lines, it.text))
    }

    #[test]
    fn the_statement_is_found_where_each_language_has_it() {
        use Language::{Cpp, Java, JavaScript, Python};
        for (language, program, lines) in [
            (Python, "# No\ndef f():\n  '''Add\n  up'''\n  pass", 3..=4),
            (
                Java,
                "class A {\n  /**\n  Add\n  up\n   */\n  int f() {\n// No\n",
                2..=5,
            ),
            (Java, "/**\n * Add\n * up\n */\nint f() {", 1..=4),
            (
                JavaScript,
                "/* No */\ng()\n/* Add\n  up\n  */\nfunction f() {",
                3..=5,
            ),
            (
                Cpp,
                "/*\nAdd\nup\n*/\n#include<map>\nint f(){\n  // No\n",
                1..=4,
            ),
            (
                Cpp,
                "/* No */\nint g();\nint f()\n{\n  /* Add\n  up */\n",
                5..=6,
            ),
            (
                Cpp,
                "int g(){\n// No\n}\nint f(){\n  // Add\n  // up\n}",
                5..=6,
            ),
        ] {
            let expected = Some((lines, "Add\nup".to_owned()));
            assert_eq!(statement(language, program), expected, "{program}");
        }
    }

    #[test]
    fn a_remark_on_the_code_is_no_statement() {
        for program in [
            "int f() {\n  int a;\n  /* Why */\n}",
            "int a; // Why\nint f() {}",
            "int f() { // Why\n}",
            "int f() {\n  \"A string\"\n}",
        ] {
            assert_eq!(statement(Language::Cpp, program), None, "{program}");
        }
    }

    #[test]
    fn the_bullets_of_a_list_stay() {
        assert_eq!(
            uncomment("/*Rules:\n* one\nand so on*/"),
            "Rules:\n* one\nand so on"
        );
        assert_eq!(uncomment("/**/"), "");
    }
}
