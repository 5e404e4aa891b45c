//! Splits a language with braces into tokens, without a parse.
//!
//! Any text is accepted. A literal or a comment that is never closed runs to the end of its line,
//! or of the whole text.

use super::table::{Dialect, Table};
use crate::lexer::{Token, TokenKind};
use crate::lines::with_unix_line_breaks;

const OPERATORS_OF_C: [&str; 20] = [
    "<<=", ">>=", "...", "<<", "++", "--", "&&", "||", "==", "!=", "<=", ">=", "+=", "-=", "*=",
    "/=", "&=", "|=", "^=", "%=",
];
/// A slash after one of these words starts a regular expression.
const BEFORE_VALUE: [&str; 8] = [
    "return", "case", "typeof", "in", "of", "else", "yield", "await",
];
const TEXT_BLOCK_QUOTES: &str = "\"\"\"";
const MAX_RAW_DELIMITER: usize = 16;

impl Table {
    /// The tokens of `text`, with its comments and line breaks.
    pub fn tokens<'a>(&self, text: &'a str) -> impl Iterator<Item = Token<'a>> {
        Lexer {
            table: self,
            text,
            position: 0,
            follows_value: false,
            no_pattern_until: 0,
        }
    }

    /// The same without comments and line breaks.
    pub fn code_tokens<'a>(&self, text: &'a str) -> Vec<Token<'a>> {
        self.tokens(text).filter(Token::is_code).collect()
    }

    /// `text` in which each comment has given way to the white space that it stands for.
    pub(crate) fn blank_out_comments(&self, text: &str) -> String {
        let text = with_unix_line_breaks(text);
        let mut result = String::with_capacity(text.len());
        let mut copied = 0;
        for comment in self
            .tokens(&text)
            .filter(|it| it.kind == TokenKind::Comment)
        {
            result += &text[copied..comment.range.start];
            let may_end_statement =
                self.dialect == Dialect::JavaScript && comment.text.contains('\n');
            result.push(if may_end_statement { '\n' } else { ' ' });
            copied = comment.range.end;
        }
        result + &text[copied..]
    }
}

impl Token<'_> {
    /// Whether it is neither a comment nor a line break.
    pub fn is_code(&self) -> bool {
        !matches!(self.kind, TokenKind::Comment | TokenKind::Newline)
    }

    /// Whether an expression could end with it.
    pub(super) fn ends_value(&self) -> bool {
        match self.kind {
            TokenKind::Symbol => matches!(self.text, ")" | "]" | "}" | "++" | "--"),
            _ => !BEFORE_VALUE.contains(&self.text),
        }
    }
}

struct Lexer<'t, 'a> {
    table: &'t Table,
    text: &'a str,
    /// The offset of the first byte that has not been read.
    position: usize,
    /// Whether a slash would divide.
    follows_value: bool,
    /// How far a regular expression was read in vain, so that a line is not read for each slash.
    no_pattern_until: usize,
}

impl<'a> Iterator for Lexer<'_, 'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_space = |next: char| next != '\n' && (next.is_whitespace() || next == '\u{feff}');
        let rest = self.text[self.position..].trim_start_matches(is_space);
        self.position = self.text.len() - rest.len();

        let (kind, length) = self.measure(rest)?;
        let token = Token {
            kind,
            text: &rest[..length],
            range: self.position..self.position + length,
        };
        self.position += length;
        if token.is_code() {
            self.follows_value = token.ends_value();
        }
        Some(token)
    }
}

impl Lexer<'_, '_> {
    /// The kind and the length of the token with which `rest` starts.
    fn measure(&mut self, rest: &str) -> Option<(TokenKind, usize)> {
        let dialect = self.table.dialect;
        let first = rest.chars().next()?;
        let is_shebang =
            dialect == Dialect::JavaScript && self.position == 0 && rest.starts_with("#!");
        Some(if first == '\n' {
            (TokenKind::Newline, 1)
        } else if rest.starts_with("//") || is_shebang {
            (TokenKind::Comment, rest.find('\n').unwrap_or(rest.len()))
        } else if rest.starts_with("/*") {
            (TokenKind::Comment, enclosed_length(rest, 2, "*/"))
        } else if let Some(length) = self.literal_length(rest) {
            (TokenKind::String, length)
        } else if rest
            .strip_prefix('.')
            .unwrap_or(rest)
            .starts_with(|it: char| it.is_ascii_digit())
        {
            (TokenKind::Number, number_length(rest.as_bytes(), dialect))
        } else if is_in_word(first) {
            (
                TokenKind::Name,
                rest.find(|next| !is_in_word(next)).unwrap_or(rest.len()),
            )
        } else {
            let mut operators = self.table.operators.iter().chain(&OPERATORS_OF_C);
            let operator = operators.find(|known| rest.starts_with(**known));
            (
                TokenKind::Symbol,
                operator.map_or(first.len_utf8(), |it| it.len()),
            )
        })
    }

    fn literal_length(&mut self, rest: &str) -> Option<usize> {
        match (self.table.dialect, rest.as_bytes()) {
            (Dialect::Java, _) if starts_text_block(rest) => Some(enclosed_length(
                rest,
                TEXT_BLOCK_QUOTES.len(),
                TEXT_BLOCK_QUOTES,
            )),
            (_, bytes @ [b'"' | b'\'', ..]) => Some(quoted_length(bytes)),
            (Dialect::Cpp, [b'R', b'"', ..]) => raw_length(rest),
            // Three backticks are Markdown's fence, which no program has.
            (Dialect::JavaScript, [b'`', b'`', b'`', ..]) => None,
            (Dialect::JavaScript, bytes @ [b'`', ..])
                if !self.text[..self.position].ends_with('`') =>
            {
                Some(template_length(bytes))
            }
            (Dialect::JavaScript, [b'/', ..]) if !self.follows_value => self.pattern_length(rest),
            _ => None,
        }
    }

    fn pattern_length(&mut self, rest: &str) -> Option<usize> {
        if self.position < self.no_pattern_until {
            return None;
        }
        let bytes = rest.as_bytes();
        let mut is_in_class = false;
        let mut length = 1;
        while let Some(&byte) = bytes.get(length).filter(|&&byte| byte != b'\n') {
            length += if byte == b'\\' { 2 } else { 1 };
            match byte {
                b'[' => is_in_class = true,
                b']' => is_in_class = false,
                b'/' if !is_in_class => {
                    let flags = bytes[length..]
                        .iter()
                        .take_while(|it| it.is_ascii_lowercase());
                    return Some(length + flags.count());
                }
                _ => {}
            }
        }
        self.no_pattern_until = self.position + length;
        None
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn starts_text_block(text: &str) -> bool {
    text.strip_prefix(TEXT_BLOCK_QUOTES)
        .is_some_and(|rest| rest.trim_start_matches([' ', '\r']).starts_with('\n'))
}

/// The length of `text` up to the end of the first `closing` after its `opening` bytes.
fn enclosed_length(text: &str, opening: usize, closing: &str) -> usize {
    match text[opening..].find(closing) {
        Some(inner_length) => opening + inner_length + closing.len(),
        None => text.len(),
    }
}

/// For C++'s `R"name(...)name"`.
fn raw_length(text: &str) -> Option<usize> {
    let bracket = text
        .bytes()
        .take(MAX_RAW_DELIMITER + 3)
        .position(|byte| byte == b'(')?;
    Some(enclosed_length(
        text,
        bracket + 1,
        &format!("){}\"", &text[2..bracket]),
    ))
}

/// The length of the string or character literal that `bytes` starts with.
fn quoted_length(bytes: &[u8]) -> usize {
    let quote = bytes[0];
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        match byte {
            b'\\' => length += 2,
            b'\n' => return length,
            _ if byte == quote => return length + 1,
            _ => length += 1,
        }
    }
    bytes.len()
}

/// A template is one token, with all the code and the templates that it holds.
fn template_length(bytes: &[u8]) -> usize {
    // Each open template is a backtick here, and each open brace of code a brace.
    let mut open = vec![b'`'];
    let mut length = 1;
    while let (Some(&innermost), Some(rest @ [_, ..])) = (open.last(), bytes.get(length..)) {
        length += 1;
        match (innermost, rest) {
            (b'`', [b'\\', ..]) => length += 1,
            (b'`', [b'$', b'{', ..]) => {
                open.push(b'{');
                length += 1;
            }
            (b'`', [b'`', ..]) | (b'{', [b'}', ..]) => drop(open.pop()),
            (b'{', [opening @ (b'{' | b'`'), ..]) => open.push(*opening),
            (b'{', [b'"' | b'\'', ..]) => length += quoted_length(rest) - 1,
            _ => {}
        }
    }
    length.min(bytes.len())
}

/// The length of the number that `bytes` starts with.
fn number_length(bytes: &[u8], dialect: Dialect) -> usize {
    // In a hexadecimal number, `e` is a digit.
    let is_hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let exponent_mark = if is_hexadecimal { b'p' } else { b'e' };
    let mut length = 1;
    while let Some(&byte) = bytes.get(length) {
        let is_part = match byte {
            b'.' | b'_' => true,
            b'+' | b'-' => bytes[length - 1].to_ascii_lowercase() == exponent_mark,
            b'\'' => {
                dialect == Dialect::Cpp && bytes.get(length + 1).is_some_and(u8::is_ascii_hexdigit)
            }
            _ => byte.is_ascii_alphanumeric(),
        };
        if !is_part {
            break;
        }
        length += 1;
    }
    length
}
