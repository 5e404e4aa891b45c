//! Turns FixEval's tokens back into Python, spaced as a person would write it.
//!
//! Each token is restored by itself. FixEval's own code joins them first and then repairs the
//! strings by replacing text, which confuses `''` with `' '`.

#[cfg(test)]
mod tests;

pub(crate) const INDENT: &str = "    ";

/// Lines are indented no deeper, which keeps the text's size linear in the number of tokens. It is
/// one more than the 100 levels that Python allows, so a program that is too deep stays invalid.
pub(crate) const MAX_DEPTH: usize = 101;

/// The keywords that are not values. `print` is absent, since it is a function in Python 3.
const KEYWORDS: [&str; 32] = [
    "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif",
    "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda",
    "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

pub(crate) fn detokenise(tokens: &[String]) -> String {
    let mut tokens = tokens
        .iter()
        .map(String::as_str)
        .filter(|token| !token.trim_ascii().is_empty())
        .peekable();

    let mut writer = Writer::default();
    while let Some(token) = tokens.next() {
        match token {
            "NEW_LINE" => writer.end_line(),
            // Blocks open and close only between lines. Elsewhere these are the program's names.
            "INDENT" if writer.is_between_lines() => writer.depth += 1,
            "DEDENT" if writer.is_between_lines() => writer.depth = writer.depth.saturating_sub(1),
            // FixEval's tokeniser is older than `:=`, and splits it in two.
            ":" if tokens.peek() == Some(&"=") => {
                tokens.next();
                writer.add(":=");
            }
            _ => writer.add(token),
        }
    }
    writer.end_line();
    writer.program
}

/// As much of a token's role as decides the spaces around it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Keyword,
    Name,
    /// A number, or `...`, which is spaced like one.
    Number,
    String,
    OpeningBracket,
    ClosingBracket,
    Dot,
    /// An operator that is written against its operand, as in `-x`, `*args`, `@cache` and `end=""`.
    Prefix,
    SliceColon,
    Other,
}

/// Writes a program, one token at a time.
#[derive(Default)]
struct Writer<'a> {
    program: String,
    /// How many blocks are open.
    depth: usize,
    /// The kind of the last token on this line.
    last: Option<Kind>,
    /// The brackets that are open on this line, with the innermost last.
    brackets: Vec<&'a str>,
}

impl<'a> Writer<'a> {
    fn is_between_lines(&self) -> bool {
        self.last.is_none()
    }

    fn add(&mut self, token: &'a str) {
        let kind = self.kind_of(token);
        match self.last {
            None => self.indent(),
            Some(last) if touches(last, kind, token) => {}
            Some(_) => self.program.push(' '),
        }

        if kind == Kind::String {
            self.program.push_str(&restore_string(token));
        } else {
            self.program.push_str(token);
        }

        if kind == Kind::OpeningBracket {
            self.brackets.push(token);
        } else if kind == Kind::ClosingBracket {
            self.brackets.pop();
        }
        self.last = Some(kind);
    }

    fn indent(&mut self) {
        for _ in 0..self.depth.min(MAX_DEPTH) {
            self.program.push_str(INDENT);
        }
    }

    fn end_line(&mut self) {
        if !self.is_between_lines() {
            self.program.push('\n');
        }
        self.last = None;
        self.brackets.clear();
    }

    /// The kind that `token` has if it comes next.
    fn kind_of(&self, token: &str) -> Kind {
        let follows_value = matches!(
            self.last,
            Some(Kind::Name | Kind::Number | Kind::String | Kind::ClosingBracket)
        );
        match token {
            "(" | "[" | "{" => Kind::OpeningBracket,
            ")" | "]" | "}" => Kind::ClosingBracket,
            "." => Kind::Dot,
            "..." => Kind::Number,
            "-" | "+" | "~" | "*" | "**" | "@" if !follows_value => Kind::Prefix,
            "=" if self.last == Some(Kind::Name) && self.is_inside("(") => Kind::Prefix,
            ":" if self.is_inside("[") => Kind::SliceColon,
            _ if token.contains(['"', '\'']) => Kind::String,
            _ if KEYWORDS.contains(&token) => Kind::Keyword,
            _ if is_number(token) => Kind::Number,
            _ if is_name(token) => Kind::Name,
            _ => Kind::Other,
        }
    }

    /// Whether `bracket` is the innermost open one.
    fn is_inside(&self, bracket: &str) -> bool {
        self.brackets.last() == Some(&bracket)
    }
}

fn is_number(token: &str) -> bool {
    token
        .trim_start_matches('.')
        .starts_with(|first: char| first.is_ascii_digit())
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first == '_' || first.is_alphabetic())
}

/// Whether `token`, which is of the kind `next`, follows a token of the kind `last` with no space.
///
/// No case lets two tokens fuse into another, as `1 .real` would without its space.
fn touches(last: Kind, next: Kind, token: &str) -> bool {
    use Kind::*;

    match (last, next) {
        // `(a)` and `[a:`
        (OpeningBracket, _) | (_, ClosingBracket | SliceColon) => true,
        // `f(` and `a[`
        (Name | String | ClosingBracket, OpeningBracket) => token != "{",
        // `a.b`
        (Name | String | ClosingBracket, Dot) | (Dot, Name) => true,
        // `-a` and `:a]`
        (Prefix | SliceColon, Name | Keyword | Number | String | OpeningBracket) => true,
        // `k=-1` and `[::-1]`
        (Prefix | SliceColon, Prefix) => matches!(token, "-" | "+" | "~"),
        // `f(k=`
        (_, Prefix) => token == "=",
        _ => matches!(token, "," | ";" | ":"),
    }
}

/// In a string's token every ASCII space is padding, and markers stand for the real white space.
pub(crate) fn restore_string(token: &str) -> String {
    token
        .replace(' ', "")
        .replace("STRNEWLINE", "\n")
        .replace("TABSYMBOL", "\t")
        .replace('▁', " ")
}
