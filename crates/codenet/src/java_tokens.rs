//! Turns FixEval's tokens back into Java. They have no line breaks, so each statement gets a line.

use crate::tokens::{INDENT, MAX_DEPTH, restore_string};

/// A bracket after one of these calls nothing.
const KEYWORDS: [&str; 9] = [
    "if",
    "for",
    "while",
    "switch",
    "catch",
    "try",
    "return",
    "else",
    "synchronized",
];
/// After a closing brace, these stay on its line.
const CLAUSES: [&str; 6] = ["else", "catch", "finally", ";", ",", ")"];

pub(crate) fn detokenise(tokens: &[String]) -> String {
    let tokens = Vec::from_iter(
        tokens
            .iter()
            .map(|token| token.trim_ascii())
            .filter(|token| !token.is_empty()),
    );
    let mut program = String::new();
    // For each open bracket, whether it is a block.
    let mut open: Vec<bool> = Vec::new();
    let mut depth = 0_usize;
    let mut starts_line = true;
    for (place, &token) in tokens.iter().enumerate() {
        let previous = place.checked_sub(1).map_or("", |it| tokens[it]);
        let closes_block = matches!(token, ")" | "]" | "}") && open.pop() == Some(true);
        depth = depth.saturating_sub(usize::from(closes_block));
        if (starts_line || closes_block) && place > 0 {
            program.push('\n');
            program += &INDENT.repeat(depth.min(MAX_DEPTH));
        } else if !touches(previous, token) {
            program.push(' ');
        }
        if token.starts_with(['"', '\'']) {
            program += &restore_string(token);
        } else {
            program += token;
        }

        let is_in_block = open.last() != Some(&false);
        let lists_values =
            matches!(previous, "]" | "=" | "(") || (!is_in_block && matches!(previous, "{" | ","));
        let opens_block = token == "{" && !lists_values;
        if matches!(token, "(" | "[" | "{") {
            open.push(opens_block);
            depth += usize::from(opens_block);
        }
        let goes_on = tokens
            .get(place + 1)
            .is_some_and(|next| CLAUSES.contains(next));
        starts_line = opens_block || (closes_block && !goes_on) || (token == ";" && is_in_block);
    }
    program + "\n"
}

fn touches(previous: &str, token: &str) -> bool {
    let is_value = |word: &str| {
        word.ends_with(|last: char| last.is_alphanumeric() || matches!(last, '_' | ')' | ']'))
            && !KEYWORDS.contains(&word)
    };
    match (previous, token) {
        ("" | "(" | "[" | "." | "!" | "@" | "::", _) | (_, ")" | "]" | "." | "," | ";" | "::") => {
            true
        }
        // A shift may come as two tokens.
        (">", ">" | ">=") => true,
        (_, "(" | "[" | "++" | "--") => is_value(previous),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_get_lines_and_lists_of_values_do_not() {
        let tokens = "class|A|{|int|[|]|a|=|{|1|,|2|}|;|void|f|(|)|{|for|(|;|;|i|++|)|{|g|(|\" a ▁ b \"|,|' ▁ '|)|;|}|}|}";
        let tokens = Vec::from_iter(tokens.split('|').map(str::to_owned));
        let expected = "class A {\n    int[] a = { 1, 2 };\n    void f() {\n        for (;; i++) {\n            \
                        g(\"a b\", ' ');\n        }\n    }\n}\n";
        assert_eq!(detokenise(&tokens), expected);
    }
}
