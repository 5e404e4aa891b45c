//! Finds where a program declares its variables, and which are in scope where one is used.

use std::collections::HashSet;

use tree_sitter::Node;

use super::table::Table;
use crate::tree::Source;

/// In these fields, an identifier names a member or a function that is called.
const LABELS: [&str; 4] = ["name", "field", "function", "declarator"];

struct Variable<'a> {
    name: &'a str,
    /// As it is declared, with a mark for each array or pointer. JavaScript's is empty.
    declared_type: String,
    /// It has no value before this offset.
    start: usize,
    end: usize,
    is_local: bool,
}

/// An identifier, with what its place says of it.
enum Mention<'a, 't> {
    Declaration(Variable<'a>),
    Use(Node<'t>),
}

/// The names that an author is free to change.
pub(crate) fn bound_names<'a>(source: &Source<'a>, table: &Table) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for item in table.items_and_members(source.text) {
        names.insert(item.name);
    }
    for mention in mentions(source, table) {
        if let Mention::Declaration(variable) = mention {
            names.insert(variable.name);
        }
    }
    names
}

/// Each use of a function's variable, with the other variable in scope that was declared last with
/// the same type. One of another type would seldom compile.
pub(crate) fn variable_swaps<'a, 't>(
    source: &'t Source<'a>,
    table: &Table,
) -> Vec<(Node<'t>, &'a str)> {
    let mut in_scope: Vec<Variable<'a>> = Vec::new();
    let mut swaps = Vec::new();
    for mention in mentions(source, table) {
        match mention {
            Mention::Declaration(variable) if variable.is_local => in_scope.push(variable),
            Mention::Declaration(_) => {}
            Mention::Use(node) => {
                let offset = node.start_byte();
                while in_scope.pop_if(|last| last.end <= offset).is_some() {}
                let latest_first = || {
                    in_scope
                        .iter()
                        .rev()
                        .filter(|it| (it.start..it.end).contains(&offset))
                };
                let Some(used) = latest_first().find(|it| it.name == source.text_of(node)) else {
                    continue;
                };
                let is_like = |it: &&Variable<'_>| {
                    it.name != used.name && it.name != "_" && it.declared_type == used.declared_type
                };
                swaps.extend(latest_first().find(is_like).map(|other| (node, other.name)));
            }
        }
    }
    swaps
}

/// All of them, in the order of the text.
fn mentions<'a, 't>(source: &'t Source<'a>, table: &Table) -> Vec<Mention<'a, 't>> {
    let mut found = Vec::new();
    let Some(root) = source.nodes().next() else {
        return found;
    };
    let mut cursor = root.walk();
    // tree-sitter would have to search for a node's parent.
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        if node.kind() == "identifier" {
            let field = cursor.field_name().unwrap_or_default();
            found.extend(mention(source, table, node, field, &ancestors));
        }
        if cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return found;
            }
            ancestors.pop();
        }
    }
}

fn mention<'a, 't>(
    source: &Source<'a>,
    table: &Table,
    node: Node<'t>,
    field: &str,
    ancestors: &[Node<'t>],
) -> Option<Mention<'a, 't>> {
    let parent = *ancestors.last()?;
    let mut declarations = table.declarations.iter();
    if !declarations.any(|&(kind, own)| kind == parent.kind() && (own == field || own.is_empty())) {
        let is_assigned = field == "left" && parent.child(1).is_some_and(|it| it.kind() == "=");
        return (!LABELS.contains(&field) && !is_assigned).then_some(Mention::Use(node));
    }

    let is_function = |it: &Node<'_>| table.functions.contains(&it.kind());
    let is_scope = |it: &Node<'_>| {
        is_function(it) || it.kind() == table.block || table.scopes.contains(&it.kind())
    };
    let scope = ancestors.iter().rposition(is_scope).unwrap_or(0);
    // The header of a loop or a function declares for its body.
    let start = match parent.child_by_field_name("body") {
        Some(body) => body.start_byte(),
        None => parent.end_byte().min(ancestors[scope].end_byte()),
    };
    Some(Mention::Declaration(Variable {
        name: source.text_of(node),
        declared_type: declared_type(source, &ancestors[scope..]),
        start: if parent.kind() == "declaration" {
            node.end_byte()
        } else {
            start
        },
        end: ancestors[scope].end_byte(),
        is_local: ancestors[..=scope].iter().rev().any(is_function),
    }))
}

fn declared_type(source: &Source<'_>, ancestors: &[Node<'_>]) -> String {
    let mut marks = String::new();
    for node in ancestors.iter().rev() {
        if matches!(node.kind(), "array_declarator" | "pointer_declarator")
            || node.child_by_field_name("dimensions").is_some()
        {
            marks += "[]";
        }
        if let Some(name) = node.child_by_field_name("type") {
            return source.text_of(name).replace(' ', "") + &marks;
        }
    }
    marks
}
