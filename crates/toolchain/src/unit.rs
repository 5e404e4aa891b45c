//! Joins a program with its tests, and adds the code that counts steps and names checks.

use std::sync::Arc;

use bugsmith_files::content_key;
use bugsmith_syntax::Token;
use bugsmith_syntax::braces::Table;

use crate::Spelling;

/// The tests of a function, which follow the program in its file.
#[derive(Debug, Clone)]
pub struct Tests {
    pub code: Arc<str>,
    pub entry_point: String,
    /// Stands for both.
    pub key: String,
}

impl Tests {
    pub fn new(code: &str, entry_point: &str) -> Self {
        Self {
            code: code.into(),
            entry_point: entry_point.to_owned(),
            key: content_key(&[code, entry_point]),
        }
    }

    /// The number of closing braces with which they start, and what follows those. MultiPL-E's
    /// tests end the function, since its stop strings take the model's own brace away.
    pub(crate) fn after_leading_braces(&self, table: &Table) -> (isize, &str) {
        let code = table.tokens(&self.code).filter(Token::is_code);
        let mut braces = 0;
        let mut end = 0;
        for brace in code.take_while(|token| token.text == "}") {
            braces += 1;
            end = brace.range.end;
        }
        (braces, &self.code[end..])
    }
}

/// What a compiler is given.
pub struct Unit {
    pub program: String,
    /// They go on where the program ends, which may be inside its class. A contest program has none.
    pub tests: Option<String>,
}

impl Unit {
    /// `marked` is the code of the `tests` after their leading braces, with its checks marked.
    pub(crate) fn new(
        spelling: &Spelling,
        program: &str,
        tests: Option<(&Tests, &str)>,
        counts_steps: bool,
    ) -> Self {
        let table = spelling.table;
        let mut program = program.trim_start_matches('\u{feff}').to_owned();
        if let Some((tests, rest)) = tests {
            let (leading, _) = tests.after_leading_braces(table);
            fit_braces(table, &mut program, leading, -table.open_braces(rest));
        }
        if counts_steps {
            program = table.with_steps(&program, spelling.step);
        }
        Self {
            program,
            tests: tests.map(|(_, marked)| marked.to_owned()),
        }
    }
}

/// Leaves open so many blocks of a `program` as its tests close at their end, whether or not its
/// author has closed them. The tests' `leading` braces are there for that too.
fn fit_braces(table: &Table, program: &mut String, leading: isize, wanted_open: isize) {
    let open = table.open_braces(program);
    for _ in 0..leading.min(open - wanted_open) {
        *program += "\n}";
    }
    if open < wanted_open
        && let Some(last) = table
            .code_tokens(program)
            .pop()
            .filter(|last| last.text == "}")
    {
        program.truncate(last.range.start);
    }
}

/// `code` with `new` in the place of each token `old`.
pub fn with_words_replaced(table: &Table, code: &str, old: &str, new: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for token in table.tokens(code).filter(|token| token.text == old) {
        result += &code[copied..token.range.start];
        result += new;
        copied = token.range.end;
    }
    result + &code[copied..]
}

#[cfg(test)]
mod tests {
    use bugsmith_syntax::braces::JAVA;

    use super::*;

    #[test]
    fn tests_that_close_the_function_fit_a_program_however_far_it_is_closed() {
        for ending in ["", "}", "}} // end"] {
            let mut program = format!("class A {{ int f() {{ return 1; {ending}");
            fit_braces(&JAVA, &mut program, 1, 1);
            assert_eq!(program.replace('\n', ""), "class A { int f() { return 1; }");
        }
    }

    #[test]
    fn a_program_that_was_cut_off_is_not_finished_for_it() {
        let mut program = "class A { int f() { if (b) {".to_owned();
        fit_braces(&JAVA, &mut program, 1, 1);
        assert_eq!(JAVA.open_braces(&program), 2);
    }
}
