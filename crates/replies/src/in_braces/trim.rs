//! Cuts off what a model adds after its solution.

use std::collections::HashSet;

use bugsmith_syntax::braces::{Item, ItemKind, Table};

use crate::instance::InstanceToComplete;

/// `program` up to the last definition that its function needs, with its class closed. Its first
/// `given` bytes are never cut.
pub(crate) fn trim(
    table: &Table,
    instance: &InstanceToComplete,
    program: &str,
    given: usize,
) -> String {
    let name = match instance.problem.tests.function_name() {
        Some(name) => name,
        None if table.needs_main() => "main",
        // Any statement may belong to a script.
        None => return program.to_owned(),
    };
    let is_it = |item: &Item<'_>| {
        item.kind == ItemKind::Definition && item.name == name && item.body_start.is_some()
    };

    let items = table.items(program);
    for (place, item) in items.iter().enumerate() {
        let members = table.members(program, item);
        let Some(function) = members.iter().position(is_it) else {
            if is_it(item) && item.is_closed {
                return program[..needed_end(table, program, &items, place, given)].to_owned();
            }
            continue;
        };
        if !members[function].is_closed {
            break;
        }
        let end = needed_end(table, program, &members, function, given);
        let keeps_all = members.last().is_some_and(|last| last.range.end <= end);
        if item.is_closed && (keeps_all || item.range.end <= given || name == "main") {
            return program[..needed_end(table, program, &items, place, given)].to_owned();
        }
        return format!("{}\n}}", &program[..end]);
    }
    program.to_owned()
}

/// Where the last of the `items` ends that those up to `last_needed` name, or that was given.
fn needed_end(
    table: &Table,
    program: &str,
    items: &[Item<'_>],
    last_needed: usize,
    given: usize,
) -> usize {
    let mut end = items[last_needed].range.end;
    let mut defined: HashSet<&str> = items[..=last_needed].iter().map(|item| item.name).collect();
    let mut named: HashSet<&str> = table
        .tokens(&program[..end])
        .map(|token| token.text)
        .collect();
    for item in &items[last_needed + 1..] {
        let is_given = item.range.start < given;
        let is_definition =
            matches!(item.kind, ItemKind::Definition | ItemKind::Class) && item.is_closed;
        // A second definition is a second attempt, or else an overload that ends the search early.
        let is_new = defined.insert(item.name) && item.name != "main";
        if !(is_given || is_definition && is_new) {
            break;
        }
        if is_given || named.contains(item.name) {
            named.extend(
                table
                    .tokens(&program[end..item.range.end])
                    .map(|token| token.text),
            );
            end = item.range.end;
        }
    }
    end.max(given)
}
