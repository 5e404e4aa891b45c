//! The names that a program binds.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::tree::{Source, children};

impl<'a> Source<'a> {
    /// Variables, parameters, functions, classes and import aliases, in any scope: what an author is free to rename.
    pub fn bound_names(&self) -> HashSet<&'a str> {
        self.nodes()
            .flat_map(bindings)
            .map(|name| self.text_of(name))
            .collect()
    }
}

/// The identifiers that `node` itself binds.
pub(crate) fn bindings(node: Node<'_>) -> Vec<Node<'_>> {
    let mut pending: Vec<Node<'_>> = match node.kind() {
        "assignment" | "for_statement" | "for_in_clause" => {
            node.child_by_field_name("left").into_iter().collect()
        }
        "function_definition" | "class_definition" | "named_expression" => {
            node.child_by_field_name("name").into_iter().collect()
        }
        "aliased_import" => node.child_by_field_name("alias").into_iter().collect(),
        "parameters" | "lambda_parameters" | "as_pattern_target" => children(node).collect(),
        _ => Vec::new(),
    };
    let mut names = Vec::new();
    while let Some(target) = pending.pop() {
        match target.kind() {
            "identifier" => names.push(target),
            "default_parameter" | "typed_default_parameter" | "typed_parameter" => {
                pending.extend(target.named_child(0))
            }
            "pattern_list"
            | "tuple_pattern"
            | "list_pattern"
            | "list_splat_pattern"
            | "dictionary_splat_pattern" => {
                pending.extend(children(target));
            }
            _ => {}
        }
    }
    names.sort_by_key(Node::start_byte);
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_bound_and_uses_are_not() {
        let text = "import numpy as a\nb, (c, *d) = x.y = z[i] = max(q)\ndef e(f, g: int = 1, *h): return [k for k in w]";
        assert_eq!(
            Source::parse(text).bound_names(),
            HashSet::from(["a", "b", "c", "d", "e", "f", "g", "h", "k"])
        );
    }
}
