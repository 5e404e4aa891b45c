//! FixEval's tokens back to Python, spaced as a person would write it.
//!
//! Each token is restored by itself. FixEval joins them first and then repairs the strings by replacing text, which
//! confuses `''` with `' '`.

#[cfg(test)]
mod tests;

/// Python allows 100 levels. Going no further than one more keeps the text's size linear in the tokens'.
const MAX_DEPTH: usize = 101;

/// The keywords that are not values. `print` is absent, since it is a function in Python 3.
const KEYWORDS: [&str; 32] = [
    "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif",
    "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda",
    "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

pub(crate) fn detokenise(tokens: &[String]) -> String {
    let mut program = String::new();
    let mut depth = 0_usize;
    let mut line = Line::default();
    let mut tokens = tokens
        .iter()
        .map(String::as_str)
        .filter(|token| !token.trim_ascii().is_empty())
        .peekable();
    while let Some(token) = tokens.next() {
        match token {
            "NEW_LINE" => std::mem::take(&mut line).end(&mut program),
            // Blocks open and close only between lines. Elsewhere these are the program's own names.
            "INDENT" if line.last.is_none() => depth += 1,
            "DEDENT" if line.last.is_none() => depth = depth.saturating_sub(1),
            _ => {
                if line.last.is_none() {
                    program.push_str(&"    ".repeat(depth.min(MAX_DEPTH)));
                }
                // FixEval's tokeniser predates `:=`.
                let token = if token == ":" && tokens.next_if_eq(&"=").is_some() {
                    ":="
                } else {
                    token
                };
                line.add(token, &mut program);
            }
        }
    }
    line.end(&mut program);
    program
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Keyword,
    Name,
    Number,
    String,
    Open,
    Close,
    Dot,
    /// An operator that is written against its operand: `-x`, `*args`, `@cache`, the `=` of `end=""`.
    Prefix,
    /// The colon of a slice.
    Slice,
    Other,
}

#[derive(Default)]
struct Line<'a> {
    last: Option<Kind>,
    brackets: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn add(&mut self, token: &'a str, program: &mut String) {
        let kind = self.kind(token);
        if self.last.is_some_and(|last| !touches(last, kind, token)) {
            program.push(' ');
        }
        match kind {
            Kind::String => program.push_str(&restore_string(token)),
            _ => program.push_str(token),
        }
        match kind {
            Kind::Open => self.brackets.push(token),
            Kind::Close => drop(self.brackets.pop()),
            _ => {}
        }
        self.last = Some(kind);
    }

    fn end(self, program: &mut String) {
        if self.last.is_some() {
            program.push('\n');
        }
    }

    fn kind(&self, token: &str) -> Kind {
        let follows_value = matches!(
            self.last,
            Some(Kind::Name | Kind::Number | Kind::String | Kind::Close)
        );
        match token {
            "(" | "[" | "{" => Kind::Open,
            ")" | "]" | "}" => Kind::Close,
            "." => Kind::Dot,
            "..." => Kind::Number,
            "-" | "+" | "~" | "*" | "**" | "@" if !follows_value => Kind::Prefix,
            "=" if self.last == Some(Kind::Name) && self.brackets.last() == Some(&"(") => {
                Kind::Prefix
            }
            ":" if self.brackets.last() == Some(&"[") => Kind::Slice,
            _ if token.contains(['"', '\'']) => Kind::String,
            _ if KEYWORDS.contains(&token) => Kind::Keyword,
            _ if token
                .trim_start_matches('.')
                .starts_with(|c: char| c.is_ascii_digit()) =>
            {
                Kind::Number
            }
            _ if token.starts_with(|c: char| c == '_' || c.is_alphabetic()) => Kind::Name,
            _ => Kind::Other,
        }
    }
}

/// Whether no space goes between two tokens. No case here lets them fuse into another token, as `1 .real` would.
fn touches(last: Kind, kind: Kind, token: &str) -> bool {
    match (last, kind) {
        (Kind::Open, _) | (_, Kind::Close | Kind::Slice) => true,
        (Kind::Name | Kind::String | Kind::Close, Kind::Open) => token != "{",
        (Kind::Name | Kind::String | Kind::Close, Kind::Dot) | (Kind::Dot, Kind::Name) => true,
        (
            Kind::Prefix | Kind::Slice,
            Kind::Name | Kind::Keyword | Kind::Number | Kind::String | Kind::Open,
        ) => true,
        (Kind::Prefix | Kind::Slice, Kind::Prefix) => matches!(token, "-" | "+" | "~"),
        (_, Kind::Prefix) => token == "=",
        _ => matches!(token, "," | ";" | ":"),
    }
}

/// Every ASCII space in a string's token is padding.
fn restore_string(token: &str) -> String {
    token
        .replace(' ', "")
        .replace("STRNEWLINE", "\n")
        .replace("TABSYMBOL", "\t")
        .replace('▁', " ")
}
