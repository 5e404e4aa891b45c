//! The wrong variable. Each use is changed once, to the variable in scope that was bound last: all of them would
//! make this family outnumber the rest together.

use tree_sitter::Node;

use super::Edit;
use crate::Source;
use crate::names::bindings;
use crate::tree::children;

/// A variable, the place from which it has a value, and the place at which it goes out of scope.
struct Binding<'a> {
    name: &'a str,
    from: usize,
    until: usize,
}

pub(super) fn edits(source: &Source<'_>, function: Node<'_>) -> Vec<Edit> {
    if function.kind() != "function_definition" {
        return Vec::new();
    }
    let (mut variables, mut uses, mut bound) = (Vec::new(), Vec::new(), Vec::new());
    let mut pending: Vec<(Node<'_>, Node<'_>)> = ["body", "parameters"]
        .iter()
        .filter_map(|name| Some((function.child_by_field_name(name)?, function)))
        .collect();
    while let Some((node, parent)) = pending.pop() {
        // An inner function has a turn of its own.
        if matches!(
            node.kind(),
            "function_definition" | "class_definition" | "global_statement" | "nonlocal_statement"
        ) {
            continue;
        }
        for name in bindings(node) {
            let (from, until) = match node.kind() {
                "for_in_clause" | "lambda_parameters" => (parent.start_byte(), parent.end_byte()),
                "for_statement" => (
                    node.child_by_field_name("right").unwrap_or(node).end_byte(),
                    usize::MAX,
                ),
                _ => (node.end_byte(), usize::MAX),
            };
            variables.push(Binding {
                name: source.text_of(name),
                from,
                until,
            });
            bound.push(name.id());
        }
        let is_name_of = |field| parent.child_by_field_name(field) == Some(node);
        if node.kind() == "identifier"
            && !bound.contains(&node.id())
            && !["attribute", "name", "function"]
                .into_iter()
                .any(is_name_of)
        {
            uses.push(node);
        }
        pending.extend(
            children(node)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .map(|child| (child, node)),
        );
    }
    let edit = |used: Node<'_>| {
        let name = source.text_of(used);
        let in_scope = || {
            variables
                .iter()
                .filter(|variable| (variable.from..variable.until).contains(&used.start_byte()))
        };
        in_scope().find(|variable| variable.name == name)?;
        let other = in_scope()
            .filter(|variable| variable.name != name && variable.name != "_")
            .max_by_key(|variable| variable.from)?;
        Some(Edit::new(used, other.name))
    };
    uses.into_iter().filter_map(edit).collect()
}
