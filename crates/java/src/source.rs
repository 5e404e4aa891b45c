//! Makes one file of a program and its tests.

use bugsmith_syntax::braces::{ItemKind, JAVA};
use bugsmith_toolchain::{Unit, with_words_replaced};

/// What the tests' `main` is called, so that no `main` of the program is taken for it.
const TESTS_MAIN: &str = "bugsmithTests";

/// No line of the program moves.
pub(crate) fn of(unit: &Unit) -> String {
    let mut imports = String::new();
    let mut code = unit.program.clone();
    if let Some(tests) = &unit.tests {
        let mut tests = with_words_replaced(&JAVA, tests, "main", TESTS_MAIN);
        let items = JAVA.items(&tests);
        let last_import = items
            .iter()
            .take_while(|item| item.kind == ItemKind::Import)
            .last();
        if let Some(end) = last_import.map(|item| item.range.end) {
            let words = JAVA
                .code_tokens(&tests[..end])
                .into_iter()
                .map(|token| token.text);
            imports = Vec::from_iter(words).join(" ");
            tests.replace_range(..end, "");
        }
        code = format!("{code}\n{tests}");
    }

    // A file may have only one public class, and must have its name.
    let starts = Vec::from_iter(JAVA.items(&code).into_iter().map(|item| item.range.start));
    for start in starts {
        let mut header = JAVA
            .tokens(&code[start..])
            .take_while(|token| !matches!(token.text, "{" | ";"));
        let public = header
            .find(|token| token.text == "public")
            .map(|token| token.range);
        drop(header);
        if let Some(range) = public {
            code.replace_range(start + range.start..start + range.end, "      ");
        }
    }
    imports + &code
}
