//! Tells the tokens that do something from those that are only there for a reader.

use crate::lexer::{Token, TokenKind, tokens};

/// The tokens of `text` without comments, line breaks, backslashes and semicolons, and without any
/// string that is a whole statement, as a docstring is.
pub(crate) fn code_tokens(text: &str) -> Vec<Token<'_>> {
    let mut code = Vec::new();
    let mut statement = Vec::new();
    let mut open_brackets = 0_usize;
    let mut previous = "";
    for token in tokens(text) {
        let text = token.text;
        match text {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }

        let ends_line = text == "\n" && open_brackets == 0 && previous != "\\";
        if ends_line || text == ";" {
            end_statement(&mut statement, &mut code);
        } else if token.kind != TokenKind::Comment && !matches!(text, "\n" | "\\") {
            statement.push(token);
        }
        previous = text;
    }
    end_statement(&mut statement, &mut code);
    code
}

/// Empties `statement` into `code`, unless it does nothing.
fn end_statement<'a>(statement: &mut Vec<Token<'a>>, code: &mut Vec<Token<'a>>) {
    if statement.iter().all(Token::is_constant_string) {
        statement.clear();
    }
    code.append(statement);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_code_only_where_it_is_used_or_holds_code() {
        let text = "'doc' 'more' # note\na = \\\n'b';\ng(\n'c'\n)\nf'{d()}'\n'''end'''";
        let code: Vec<&str> = code_tokens(text).iter().map(|token| token.text).collect();
        assert_eq!(code, ["a", "=", "'b'", "g", "(", "'c'", ")", "f'{d()}'"]);
    }
}
