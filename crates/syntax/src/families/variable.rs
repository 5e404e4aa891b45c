//! The wrong variable.
//!
//! Each use of a variable is changed once, to the other variable in scope that was bound last.
//! Trying all of them would make this family outnumber the rest together.

use std::ops::Range;

use tree_sitter::Node;

use super::edit::Edit;
use crate::names::bindings;
use crate::tree::{Source, children};

/// The end of a scope that lasts for the rest of its function.
const END_OF_FUNCTION: usize = usize::MAX;

/// This rule takes a whole function at once, since it has to know all of its variables.
pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    if node.kind() != "function_definition" {
        return Vec::new();
    }
    let variables = Variables::of_function(source, node);

    let mut edits = Vec::new();
    for &used in &variables.uses {
        if let Some(other) = variables.substitute_for(source.text_of(used), used.start_byte()) {
            edits.push(Edit::replace(used, other));
        }
    }
    edits
}

/// Where one function binds its variables, and where it uses them.
#[derive(Default)]
struct Variables<'a> {
    bindings: Vec<Binding<'a>>,
    /// The identifiers that may read a variable, in the order of the text.
    uses: Vec<Node<'a>>,
}

/// One place at which a variable gets a value.
struct Binding<'a> {
    name: &'a str,
    /// The id of the identifier that is bound, which is therefore not a use.
    node_id: usize,
    /// The offsets at which the variable has that value and is in scope.
    scope: Range<usize>,
}

/// A node that has yet to be looked at. Its parent is kept because tree-sitter would have to
/// search for it.
struct Pending<'a> {
    node: Node<'a>,
    parent: Node<'a>,
}

impl<'a> Variables<'a> {
    fn of_function(source: &Source<'a>, function: Node<'a>) -> Self {
        // This is a stack, so what comes first in the text is pushed last.
        let mut pending = Vec::new();
        for field in ["body", "parameters"] {
            if let Some(node) = function.child_by_field_name(field) {
                pending.push(Pending {
                    node,
                    parent: function,
                });
            }
        }

        let mut variables = Self::default();
        while let Some(Pending { node, parent }) = pending.pop() {
            if concerns_another_scope(node) {
                continue;
            }
            variables.record(source, node, parent);
            for child in children(node).into_iter().rev() {
                pending.push(Pending {
                    node: child,
                    parent: node,
                });
            }
        }
        variables
    }

    /// Notes what `node` binds, and whether it is a use.
    fn record(&mut self, source: &Source<'a>, node: Node<'a>, parent: Node<'a>) {
        for name in bindings(node) {
            self.bindings.push(Binding {
                name: source.text_of(name),
                node_id: name.id(),
                scope: scope_of_bindings(node, parent),
            });
        }

        if node.kind() == "identifier" && !self.binds(node) && !is_label(node, parent) {
            self.uses.push(node);
        }
    }

    fn binds(&self, identifier: Node<'_>) -> bool {
        self.bindings
            .iter()
            .any(|binding| binding.node_id == identifier.id())
    }

    /// The variable to use in place of `name` at `offset`. There is none if `name` is not one of
    /// the function's own variables there.
    fn substitute_for(&self, name: &str, offset: usize) -> Option<&'a str> {
        if !self.in_scope_at(offset).any(|binding| binding.name == name) {
            return None;
        }

        let latest = self
            .in_scope_at(offset)
            .filter(|binding| binding.name != name && binding.name != "_")
            .max_by_key(|binding| binding.scope.start)?;
        Some(latest.name)
    }

    fn in_scope_at(&self, offset: usize) -> impl Iterator<Item = &Binding<'a>> {
        self.bindings
            .iter()
            .filter(move |binding| binding.scope.contains(&offset))
    }
}

/// An inner function is left out here because the rule is called on it separately.
fn concerns_another_scope(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "function_definition" | "class_definition" | "global_statement" | "nonlocal_statement"
    )
}

/// Where the variables that `node` binds have their values.
fn scope_of_bindings(node: Node<'_>, parent: Node<'_>) -> Range<usize> {
    match node.kind() {
        // These live only within their comprehension or lambda.
        "for_in_clause" | "lambda_parameters" => parent.byte_range(),
        // A loop's variable has a value in the loop's own body, but not in what it loops over.
        "for_statement" => {
            let iterable = node.child_by_field_name("right").unwrap_or(node);
            iterable.end_byte()..END_OF_FUNCTION
        }
        _ => node.end_byte()..END_OF_FUNCTION,
    }
}

/// Whether `identifier` names an attribute, a keyword argument or a function that is called, as
/// `b` does in `a.b`, `f(b=1)` and `b()`.
fn is_label(identifier: Node<'_>, parent: Node<'_>) -> bool {
    ["attribute", "name", "function"]
        .into_iter()
        .any(|field| parent.child_by_field_name(field) == Some(identifier))
}

#[cfg(test)]
mod tests {
    use crate::Family;
    use crate::testing::assert_mutants;

    /// Asserts that `body`, in a function of `a` and `b`, has one mutant.
    #[track_caller]
    fn assert_only_mutant(body: &str, expected: &str) {
        const HEADER: &str = "def g(z): pass\ndef f(a, b):\n    ";
        assert_mutants(
            Family::Variable,
            &format!("{HEADER}{body}"),
            &[&format!("{HEADER}{expected}")],
        );
    }

    #[test]
    fn attributes_keyword_arguments_and_builtins_stay() {
        assert_only_mutant("c = a.b(b=len)", "c = b.b(b=len)");
    }

    #[test]
    fn the_variable_that_was_bound_last_is_taken() {
        assert_only_mutant("c = 1; return a", "c = 1; return c");
    }

    #[test]
    fn the_variable_of_a_comprehension_is_in_scope_only_within_it() {
        assert_only_mutant("[1 for i in ()]; return a", "[1 for i in ()]; return b");
        assert_only_mutant("return [i for i in ()]", "return [b for i in ()]");
    }

    #[test]
    fn a_lone_variable_has_no_substitute() {
        assert_mutants(Family::Variable, "def f(a): return a", &[]);
    }
}
