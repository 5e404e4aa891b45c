//! Finds the names that a program binds.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::tree::{Source, children};

impl<'a> Source<'a> {
    /// The names that an author is free to change: variables, parameters, functions, classes and
    /// import aliases, in any scope.
    pub fn bound_names(&self) -> HashSet<&'a str> {
        self.nodes()
            .flat_map(bindings)
            .map(|name| self.text_of(name))
            .collect()
    }
}

/// The identifiers that `node` itself binds, in the order of the text.
pub(crate) fn bindings(node: Node<'_>) -> Vec<Node<'_>> {
    let mut names = Vec::new();

    // A target can hold further targets, as `a, (b, *c)` does.
    let mut pending = targets(node);
    while let Some(target) = pending.pop() {
        match target.kind() {
            "identifier" => names.push(target),
            // The name comes before the type and the default.
            "default_parameter" | "typed_default_parameter" | "typed_parameter" => {
                if let Some(name) = target.named_child(0) {
                    pending.push(name);
                }
            }
            "pattern_list"
            | "tuple_pattern"
            | "list_pattern"
            | "list_splat_pattern"
            | "dictionary_splat_pattern" => pending.extend(children(target)),
            // Targets such as `a.b` and `a[i]` bind no name.
            _ => {}
        }
    }

    names.sort_by_key(Node::start_byte);
    names
}

/// The children of `node` to which it gives a value.
fn targets(node: Node<'_>) -> Vec<Node<'_>> {
    let field = match node.kind() {
        "assignment" | "for_statement" | "for_in_clause" => "left",
        "function_definition" | "class_definition" | "named_expression" => "name",
        "aliased_import" => "alias",
        "parameters" | "lambda_parameters" | "as_pattern_target" => return children(node),
        _ => return Vec::new(),
    };
    match node.child_by_field_name(field) {
        Some(target) => vec![target],
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_bound_and_uses_are_not() {
        let text = "import numpy as a\n\
                    b, (c, *d) = x.y = z[i] = max(q)\n\
                    def e(f, g: int = 1, *h): return [k for k in w]";
        assert_eq!(
            Source::parse(text).bound_names(),
            HashSet::from(["a", "b", "c", "d", "e", "f", "g", "h", "k"])
        );
    }
}
