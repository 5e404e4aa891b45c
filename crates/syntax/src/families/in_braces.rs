//! The families of bug in the languages with braces, whose grammars name most nodes alike.

use tree_sitter::Node;

use super::Family;
use super::condition::{indentation, keep_one_operand, move_lines};
use super::constant::change_typed_number;
use super::edit::Edit;
use crate::braces::{Table, variable_swaps};
use crate::operator::Operator;
use crate::tree::{Source, children};

const WITH_OPERATOR: [&str; 4] = [
    "binary_expression",
    "assignment_expression",
    "augmented_assignment_expression",
    "update_expression",
];

pub(super) fn edits(source: &Source<'_>, table: &Table, family: Family) -> Vec<Edit> {
    let mut edits = Vec::new();
    if family == Family::Variable {
        for (used, other) in variable_swaps(source, table) {
            edits.push(Edit::replace(used, other));
        }
        return edits;
    }

    for node in source.nodes() {
        match family {
            Family::Flip => edits.extend(replace_operator(source, node, opposite)),
            Family::Operator => {
                edits.extend(replace_operator(source, node, counterpart));
                edits.extend(remove_not(node));
            }
            Family::Boundary => edits.extend(replace_operator(source, node, other_bound)),
            Family::Constant if table.numbers.contains(&node.kind()) => {
                edits.extend(change_typed_number(source, node));
            }
            Family::Keyword => edits.extend(forget_keyword(source, table, node)),
            Family::Condition => edits.extend(forget_condition(source, table, node)),
            Family::Branch => edits.extend(forget_branch(source, table, node)),
            Family::WhileToIf if node.kind() == "while_statement" => {
                edits.extend(node.child(0).map(|keyword| Edit::replace(keyword, "if")));
            }
            _ => {}
        }
    }
    edits
}

fn opposite(operator: &str) -> Option<String> {
    let opposite = match operator {
        "===" => "!==",
        "!==" => "===",
        _ => Operator::from_text(operator)?.opposite().text(),
    };
    Some(opposite.to_owned())
}

/// A compound assignment changes as its operator does, so `/=` becomes `%=`.
fn counterpart(token: &str) -> Option<String> {
    let operator = token.strip_suffix('=').unwrap_or(token);
    let other = match operator {
        "&&" => "||",
        "||" => "&&",
        "and" => "or",
        "or" => "and",
        "++" => "--",
        "--" => "++",
        "/" => "%",
        "%" => "/",
        "**" => "*",
        "&" => "|",
        "|" | "^" => "&",
        "<<" => ">>",
        ">>" | ">>>" => "<<",
        _ => return None,
    };
    Some(format!("{other}{}", &token[operator.len()..]))
}

fn other_bound(operator: &str) -> Option<String> {
    let other = match operator {
        "<" => "<=",
        "<=" => "<",
        ">" => ">=",
        ">=" => ">",
        _ => return None,
    };
    Some(other.to_owned())
}

fn operator_of(node: Node<'_>) -> Option<Node<'_>> {
    if !WITH_OPERATOR.contains(&node.kind()) {
        return None;
    }
    // A missing child was made up by the parser, after an error.
    let mut parts = children(node).into_iter();
    parts.find(|part| !part.is_named() && !part.is_missing())
}

fn replace_operator(
    source: &Source<'_>,
    node: Node<'_>,
    replacement_for: fn(&str) -> Option<String>,
) -> Option<Edit> {
    let token = operator_of(node)?;
    let mut replacement = replacement_for(token.kind())?;
    // `a+-b` must not become `a--b`, nor `a%*p` a comment. Any other space would give the bug away.
    let next = source.text[token.end_byte()..].chars().next();
    if let (Some(last), Some(next)) = (replacement.chars().last(), next)
        && matches!(
            (last, next),
            ('+', '+') | ('-', '-') | ('&', '&') | ('/', '*' | '/')
        )
    {
        replacement.push(' ');
    }
    Some(Edit::replace(token, replacement))
}

fn remove_not(node: Node<'_>) -> Option<Edit> {
    if node.kind() != "unary_expression" || !matches!(node.child(0)?.kind(), "!" | "not") {
        return None;
    }
    let operand = node.child(1)?;
    Some(Edit::remove(node.start_byte()..operand.start_byte()))
}

fn forget_keyword(source: &Source<'_>, table: &Table, node: Node<'_>) -> Option<Edit> {
    match (node.kind(), node.named_child(0)) {
        ("return_statement", Some(value)) if !value.is_extra() => {
            Some(Edit::remove(node.start_byte()..value.start_byte()))
        }
        ("return_statement" | "break_statement" | "continue_statement", _) => {
            Some(remove_statement(source, table, node))
        }
        _ => None,
    }
}

/// The body of an `if` or a loop cannot just go, since the next statement would take its place.
fn remove_statement(source: &Source<'_>, table: &Table, statement: Node<'_>) -> Edit {
    if is_in_list(table, statement) {
        Edit::remove_with_leading_space(source, statement)
    } else {
        Edit::replace(statement, "{}")
    }
}

fn is_in_list(table: &Table, statement: Node<'_>) -> bool {
    let parent = statement.parent().map_or("", |parent| parent.kind());
    parent == table.block || table.cases.contains(&parent)
}

fn forget_condition(source: &Source<'_>, table: &Table, node: Node<'_>) -> Vec<Edit> {
    if operator_of(node).is_some_and(|it| matches!(it.kind(), "&&" | "||" | "and" | "or")) {
        return keep_one_operand(node);
    }
    if node.kind() != "if_statement" || node.child_by_field_name("alternative").is_some() {
        return Vec::new();
    }
    Vec::from_iter(keep_only_the_body(source, table, node))
}

/// Replaces an `if` by its statements, moved out to its own indentation.
fn keep_only_the_body(source: &Source<'_>, table: &Table, statement: Node<'_>) -> Option<Edit> {
    let body = statement.child_by_field_name("consequence")?;
    if body.kind() != table.block || !is_in_list(table, statement) {
        return Some(Edit::remove(statement.start_byte()..body.start_byte()));
    }

    let mut inner = children(body);
    inner.retain(Node::is_named);
    let (first, last) = (*inner.first()?, *inner.last()?);
    let mut text = source.text[first.start_byte()..last.end_byte()].to_owned();
    let (from, to) = (indentation(source, first), indentation(source, statement));
    if from.trim().is_empty() && to.trim().is_empty() {
        text = move_lines(source, &text, from, to);
    }
    Some(Edit::replace(statement, text))
}

/// Removes the branch that follows this `if`, or the whole `if` if there is none.
fn forget_branch(source: &Source<'_>, table: &Table, node: Node<'_>) -> Option<Edit> {
    if node.kind() != "if_statement" {
        return None;
    }
    let own_end = node.child_by_field_name("consequence")?.end_byte();
    let Some(mut branch) = node.child_by_field_name("alternative") else {
        return is_in_list(table, node).then(|| Edit::remove_with_leading_space(source, node));
    };
    if branch.kind() == "else_clause" {
        branch = children(branch).pop()?;
    }
    // What follows an `else if` stays.
    let removed = branch.child_by_field_name("consequence").unwrap_or(branch);
    Some(Edit::remove(own_end..removed.end_byte()))
}
