//! Finds the functions and methods of a whole module.

use tree_sitter::Node;

use crate::lines::line_start;
use crate::tree::{Source, children};

/// A function that is not inside another, and that has more than a docstring.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    /// Its name after those of its classes, as in `Cache.get`.
    pub name: String,
    /// The line of its first decorator, or else of its `def`. It counts from 1.
    pub first_line: usize,
    pub last_line: usize,
    /// The offset after its header and docstring, and after the line break that follows them.
    pub body_start: usize,
    /// The offset at which its last line ends.
    pub end: usize,
}

impl Source<'_> {
    /// The definitions in the order of the text, wherever they stand: in a class, an `if` or a
    /// `try` too.
    pub fn definitions(&self) -> Vec<Definition> {
        let mut definitions = Vec::new();
        // Each node has the names of the classes around it. The first in the text is pushed last.
        let mut pending = Vec::new();
        pending.extend(self.nodes().next().map(|root| (root, String::new())));
        while let Some((statement, mut classes)) = pending.pop() {
            // A decorated definition is wrapped in a node that also holds its decorators.
            let node = statement
                .child_by_field_name("definition")
                .unwrap_or(statement);
            let name = node.child_by_field_name("name");
            let name = name.map_or("", |name| self.text_of(name));

            if node.kind() == "function_definition" {
                definitions.extend(self.definition(statement, node, format!("{classes}{name}")));
                continue;
            }
            if node.kind() == "class_definition" {
                classes += &format!("{name}.");
            }
            for child in children(node).into_iter().rev() {
                pending.push((child, classes.clone()));
            }
        }
        definitions
    }

    fn definition(&self, whole: Node<'_>, function: Node<'_>, name: String) -> Option<Definition> {
        let mut parts = children(function).into_iter();
        let mut header_end = parts.find(|part| part.kind() == ":")?.end_byte();

        let mut statements = children(function.child_by_field_name("body")?);
        statements.retain(|node| node.is_named() && node.kind() != "comment");
        if is_docstring(*statements.first()?) {
            header_end = statements.remove(0).end_byte();
        }
        let first_statement = statements.first()?.start_byte();
        let last_statement = statements.last()?;

        let between = self.text.get(header_end..first_statement)?;
        let rest = self.text.get(last_statement.end_byte()..)?;
        Some(Definition {
            name,
            first_line: whole.start_position().row + 1,
            last_line: last_statement.end_position().row + 1,
            body_start: between
                .find('\n')
                .map_or(first_statement, |line_break| header_end + line_break + 1),
            end: last_statement.end_byte() + rest.find('\n').unwrap_or(rest.len()),
        })
    }
}

/// The source of the `test` with this id of pytest's. `read` gives the text of a file.
///
/// A doctest has none, since its id is no function's name, and neither has an inherited test.
pub fn code_of_test(test: &str, read: impl FnOnce(&str) -> Option<String>) -> Option<String> {
    let (path, name) = test.split('[').next()?.split_once("::")?;
    let text = read(path)?;
    let definitions = Source::parse(&text).definitions();
    let mut named = definitions
        .into_iter()
        .filter(|it| it.name.replace('.', "::") == name);
    let definition = named.next_back()?;
    Some(text[line_start(&text, definition.first_line)..definition.end].to_owned())
}

fn is_docstring(statement: Node<'_>) -> bool {
    let first = statement.named_child(0);
    statement.kind() == "expression_statement"
        && statement.named_child_count() == 1
        && first.is_some_and(|value| matches!(value.kind(), "string" | "concatenated_string"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_starts_after_the_docstring_and_holds_its_inner_functions() {
        let text = "class A:\n  class B:\n    @c\n    def f(a: int):  # why\n      'Doc.'\n\n      \
                    def g(): pass\n      return g  # last\n\n  # Next.\n  def empty(): 'Doc.'\n\
                    try:\n  async def h(): return 1\nexcept E: pass\n";
        let found = Source::parse(text).definitions();

        let [method, short] = found.as_slice() else {
            panic!("{found:?}");
        };
        assert_eq!(method.name, "A.B.f");
        assert_eq!((method.first_line, method.last_line), (3, 8));
        assert_eq!(
            &text[method.body_start..method.end],
            "\n      def g(): pass\n      return g  # last"
        );
        assert_eq!(short.name, "h");
        assert_eq!(&text[short.body_start..short.end], "return 1");
    }
}
