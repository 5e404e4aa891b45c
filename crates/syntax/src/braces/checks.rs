//! Makes a function's tests tell which of their checks is running, so that a failure can name it.

use tree_sitter::Node;

use super::table::Table;
use super::with_insertions;
use crate::tree::{Source, children};

/// The functions that a runtime gives the tests.
pub struct CheckMarks {
    /// It takes the number of the check that starts, and returns it.
    pub start: &'static str,
    /// It takes that number and the check's result, and returns the result. Only Java's tests need
    /// it, which gather their results in a list and look at it later.
    pub result: &'static str,
}

/// Tests with their marks.
#[derive(Debug, Clone, Default)]
pub struct MarkedTests {
    pub code: String,
    /// The text of each check. The first has the number 1.
    pub checks: Vec<String>,
}

impl Table {
    /// Marks each assertion of the `tests`, and each other statement that calls `function`.
    pub fn with_marks(
        &'static self,
        tests: &str,
        function: &str,
        marks: &CheckMarks,
    ) -> MarkedTests {
        let source = Source::with_table(tests, Some(self));
        let CheckMarks { start, result } = marks;
        let mut checks = Vec::new();
        let mut insertions = Vec::new();
        for list in source.nodes().filter(|it| self.holds_statements(it.kind())) {
            for statement in children(list)
                .into_iter()
                .filter(|it| it.is_named() && !it.is_extra())
            {
                let results = gathered_results(&source, statement);
                for &item in &results {
                    checks.push(source.text_of(item).to_owned());
                    insertions.push((
                        item.start_byte(),
                        format!("{result}({start}({}), ", checks.len()),
                    ));
                    insertions.push((item.end_byte(), ")".to_owned()));
                }
                if results.is_empty()
                    && let Some(text) = self.check_in(&source, statement, function)
                {
                    checks.push(text.to_owned());
                    insertions.push((
                        statement.start_byte(),
                        format!("{start}({}); ", checks.len()),
                    ));
                }
            }
        }
        MarkedTests {
            code: with_insertions(tests, insertions),
            checks,
        }
    }

    fn holds_statements(&self, kind: &str) -> bool {
        kind == self.block || (kind == "program" && !self.needs_main())
    }

    /// The text that stands for a `statement` in the evidence, if it is a check.
    fn check_in<'a>(
        &self,
        source: &Source<'a>,
        statement: Node<'_>,
        function: &str,
    ) -> Option<&'a str> {
        let mut text = source.text_of(statement);
        let is_assertion = text.starts_with("assert") || text.starts_with("console.assert");
        let has_word = |text: &str, word: &str| self.tokens(text).any(|token| token.text == word);
        let mut throws = false;
        if let Some(body) = statement.child_by_field_name("consequence") {
            throws = source
                .text_of(body)
                .trim_start_matches(['{', ' ', '\t', '\n'])
                .starts_with("throw");
            text = source.text[statement.start_byte()..body.start_byte()].trim_end();
        } else if !is_assertion
            && (statement.child_by_field_name("body").is_some() || has_word(text, "=>"))
        {
            // The statements in its body have their own marks.
            return None;
        }
        let calls = has_word(text, function) || has_word(text, "candidate");
        (is_assertion || throws || calls).then(|| text.trim_end_matches(';'))
    }
}

/// The items of `List<Boolean> name = Arrays.asList(...)`, if the `statement` is that.
fn gathered_results<'t>(source: &Source<'_>, statement: Node<'t>) -> Vec<Node<'t>> {
    let find = || {
        let declared_type = source.text_of(statement.child_by_field_name("type")?);
        let value = statement
            .child_by_field_name("declarator")?
            .child_by_field_name("value")?;
        let is_list = matches!(
            source.text_of(value.child_by_field_name("name")?),
            "asList" | "of"
        );
        let arguments = value.child_by_field_name("arguments")?;
        (is_list && declared_type == "List<Boolean>").then(|| children(arguments))
    };
    let mut items = find().unwrap_or_default();
    items.retain(|item| item.is_named() && !item.is_extra());
    // A list of constants is an expected value.
    if items
        .iter()
        .all(|item| matches!(item.kind(), "true" | "false"))
    {
        items.clear();
    }
    items
}
