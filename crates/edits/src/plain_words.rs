//! Spells a statement's tokens in one way, so that what a formatter changes is no edit.

use std::borrow::Cow;

use bugsmith_syntax::braces::Table;
use bugsmith_syntax::{Token, TokenKind};

/// A bracket after one of these calls or indexes nothing.
const KEYWORDS: [&str; 20] = [
    "and", "as", "assert", "await", "del", "elif", "else", "except", "for", "from", "if", "in",
    "is", "lambda", "not", "or", "raise", "return", "while", "yield",
];
/// A whole expression starts after one of these, and after an assignment's operator.
const BEFORE_EXPRESSION: [&str; 12] = [
    "", "(", "[", "{", ",", "return", "if", "elif", "while", "for", "assert", "import",
];
const AFTER_EXPRESSION: [&str; 9] = ["", ")", "]", "}", ",", ":", "=", "else", "for"];

/// A pair of brackets, by the places of its tokens.
struct Brackets {
    open: usize,
    close: usize,
    /// Those that stand directly in it, and not among the targets of a comprehension.
    commas: usize,
    is_comprehension: bool,
    is_outermost: bool,
}

/// The tokens without idle parentheses and trailing commas, and with one kind of quotes.
pub(crate) fn plain_words<'a>(statement: &[Token<'a>]) -> Vec<Cow<'a, str>> {
    let mut is_idle = vec![false; statement.len()];
    for brackets in pairs_of_brackets(statement) {
        if has_idle_comma(statement, &brackets) {
            is_idle[brackets.close - 1] = true;
        }
        if are_idle_parentheses(statement, &brackets) {
            is_idle[brackets.open] = true;
            is_idle[brackets.close] = true;
        }
    }

    let mut words = Vec::new();
    for (token, is_idle) in statement.iter().zip(is_idle) {
        // The lexer takes `.5` for two tokens.
        if token.kind == TokenKind::Number && words.pop_if(|last| last == ".").is_some() {
            words.push(Cow::Owned(format!("0.{}", plain_word(token))));
        } else if !is_idle {
            words.push(plain_word(token));
        }
    }
    words
}

/// The same in another language. Only JavaScript has a choice of quotes and of semicolons.
pub(crate) fn plain_words_in_braces<'a>(
    table: &Table,
    mut statement: &[Token<'a>],
) -> Vec<Cow<'a, str>> {
    let has_choices = table.has_optional_semicolons();
    if let [rest @ .., last] = statement
        && (last.text == ";" && has_choices)
    {
        statement = rest;
    }
    let mut words = Vec::new();
    for token in statement {
        if has_choices && token.text.starts_with(['"', '\'']) {
            words.push(Cow::Owned(plain_string(token)));
        } else {
            words.push(Cow::Borrowed(token.text));
        }
    }
    words
}

fn plain_word<'a>(token: &Token<'a>) -> Cow<'a, str> {
    match token.kind {
        TokenKind::String => Cow::Owned(plain_string(token)),
        TokenKind::Number if token.text.ends_with('.') => Cow::Owned(format!("{}0", token.text)),
        TokenKind::Number => Cow::Owned(token.text.to_lowercase()),
        _ => Cow::Borrowed(token.text),
    }
}

fn plain_string(token: &Token<'_>) -> String {
    let (prefix, quoted) = token
        .text
        .split_at(token.text.find(['"', '\'']).unwrap_or(0));
    let prefix = prefix.to_lowercase().replace('u', "");
    let mut content = quoted;
    for quote in ["\"\"\"", "'''", "\"", "'"] {
        if let Some(rest) = quoted.strip_prefix(quote) {
            content = rest.strip_suffix(quote).unwrap_or(rest);
            break;
        }
    }

    let mut content = content.replace("\r\n", "\n");
    if !prefix.contains('r') {
        // An escaped backslash is passed over, since it escapes no quote after it.
        let parts = content.split("\\\\");
        let plain = parts.map(|part| part.replace("\\'", "'").replace("\\\"", "\""));
        content = Vec::from_iter(plain).join("\\\\");
    }
    if !token.is_constant_string() {
        // The strings in an f-string's fields change their quotes along with it.
        let mut open_fields = 0_usize;
        let in_one_kind = content.chars().map(|next| {
            match next {
                '{' => open_fields += 1,
                '}' => open_fields = open_fields.saturating_sub(1),
                '"' if open_fields > 0 => return '\'',
                _ => {}
            }
            next
        });
        content = in_one_kind.collect();
    }
    format!("{prefix}'{content}'")
}

fn pairs_of_brackets(statement: &[Token<'_>]) -> Vec<Brackets> {
    let mut closed = Vec::new();
    let mut open: Vec<Brackets> = Vec::new();
    for (place, token) in statement.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(Brackets {
                open: place,
                close: place,
                commas: 0,
                is_comprehension: false,
                is_outermost: open.is_empty(),
            }),
            ")" | "]" | "}" => closed.extend(open.pop().map(|it| Brackets { close: place, ..it })),
            word => match (open.last_mut(), word) {
                (Some(innermost), "for") => innermost.is_comprehension = true,
                (Some(innermost), ",") if !innermost.is_comprehension => innermost.commas += 1,
                _ => {}
            },
        }
    }
    closed
}

/// The comma of `(a,)` or `b[a,]` makes a tuple, and so is not idle.
fn has_idle_comma(statement: &[Token<'_>], brackets: &Brackets) -> bool {
    let previous = brackets.open.checked_sub(1).map(|place| &statement[place]);
    let follows_value = previous.is_some_and(|token| match token.kind {
        TokenKind::Symbol => matches!(token.text, ")" | "]" | "}"),
        _ => !KEYWORDS.contains(&token.text),
    });
    let could_make_tuple = match statement[brackets.open].text {
        "(" => !follows_value,
        "[" => follows_value,
        _ => false,
    };
    statement[brackets.close - 1].text == "," && (brackets.commas > 1 || !could_make_tuple)
}

/// Whether they only enclose a whole expression, as in `return (a + b)`.
fn are_idle_parentheses(statement: &[Token<'_>], brackets: &Brackets) -> bool {
    let word = |place: usize| statement.get(place).map_or("", |token| token.text);
    if word(brackets.open) != "(" || brackets.close == brackets.open + 1 {
        return false;
    }
    let before = brackets.open.checked_sub(1).map_or("", word);
    let after = word(brackets.close + 1);

    // Formatters write `-a ** b` as `-(a ** b)`.
    let is_power = brackets.close == brackets.open + 4 && word(brackets.open + 2) == "**";
    if before == "-" && is_power && !matches!(after, "**" | "." | "(" | "[") {
        return true;
    }

    let is_in_loop_header = brackets.is_outermost && word(0) == "for";
    let assigns = before.ends_with('=') && !matches!(before, "==" | "!=" | "<=" | ">=");
    let starts_expression =
        BEFORE_EXPRESSION.contains(&before) || assigns || (is_in_loop_header && before == "in");
    let ends_expression = AFTER_EXPRESSION.contains(&after) || (before == "for" && after == "in");

    // `f((a, b))` is not `f(a, b)`, and `assert (a, b)` is not `assert a, b`.
    let may_be_bare_tuple =
        brackets.is_outermost && before != "," && after != "," && before != "assert";
    // `[(a for b in c)]` holds a generator, where `f((a for b in c))` only has a pair too many.
    let may_go = !brackets.is_comprehension || (before == "(" && after == ")");
    starts_expression && ends_expression && may_go && (brackets.commas == 0 || may_be_bare_tuple)
}

#[cfg(test)]
mod tests {
    use bugsmith_syntax::tokens;

    use super::*;

    fn words(code: &str) -> Vec<Cow<'_, str>> {
        plain_words(&Vec::from_iter(tokens(code)))
    }

    #[test]
    fn what_a_formatter_changes_is_spelt_alike() {
        for (one, other) in [
            ("a = 'b'", "a=\"b\""),
            ("a = 'it\\'s'", "a = U\"\"\"it's\"\"\""),
            ("f'{a[\"b\"]}'", "F\"{a['b']}\""),
            ("a = -10**9", "a = -(10 ** 9)"),
            ("a = 0xFF, 1., .5", "a = 0xff, 1.0, 0.5"),
            (
                "f(a if b else c for d, e in g)",
                "f(((a if b else c) for d, e in g))",
            ),
            ("f(a, [b], {c}, (d, e))", "f(a, [b,], {c,}, (d, e,),)"),
            ("return a + b", "return ((a + b))"),
            ("return a, b", "return (a, b)"),
            ("if a and b:", "if (a and b):"),
            ("for a, b in c, d:", "for (a, b) in (c, d):"),
            ("from a import b", "from a import (b,)"),
            ("f(a + b, c=d)", "f((a + b), c=(d))"),
        ] {
            assert_eq!(words(one), words(other));
        }
    }

    #[test]
    fn what_changes_the_meaning_is_not() {
        for (one, other) in [
            ("a = (b)", "a = (b,)"),
            ("a[b]", "a[b,]"),
            ("a = ()", "a ="),
            ("[a for a in b]", "[(a for a in b)]"),
            ("f(a, b)", "f((a, b))"),
            ("a = b, c, d", "a = (b, c), d"),
            ("assert a, b", "assert (a, b)"),
            ("a = (b + c) * d", "a = b + c * d"),
            ("if a in (b or c):", "if a in b or c:"),
            ("a = 'b'", "a = 'B'"),
            ("a = '\"'", "a = \"'\""),
            ("a = f'\"'", "a = f\"'\""),
            ("a = '\\n'", "a = r'\\n'"),
            ("a = 'b'", "a = b'b'"),
        ] {
            assert_ne!(words(one), words(other));
        }
    }
}
