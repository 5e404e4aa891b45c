//! The wrong variable.
//!
//! Each use of a variable is changed once, to the other variable in scope that was bound last.
//! Trying all of them would make this family outnumber the rest together.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Node;

use super::edit::Edit;
use crate::names::bindings;
use crate::tree::{Source, children};

/// The end of a scope that lasts for the rest of its function.
const END_OF_FUNCTION: usize = usize::MAX;

/// A use of a variable, and another variable that could take its place.
#[derive(Debug, Clone, Copy)]
pub struct VariableSwap<'a> {
    /// It counts from 1.
    pub line: usize,
    pub used: &'a str,
    pub other: &'a str,
    /// It is false in `for x in items` within a comprehension, where `x` has no value yet.
    pub other_has_value: bool,
}

type SwapFilter<'f> = &'f dyn Fn(VariableSwap<'_>) -> bool;

impl Source<'_> {
    /// The changes of [`Family::Variable`](super::Family::Variable), with only those variables as
    /// substitutes that `allows` takes.
    pub fn variable_edits(&self, allows: impl Fn(VariableSwap<'_>) -> bool) -> Vec<Edit> {
        let mut edits = Vec::new();
        for node in self.nodes() {
            edits.extend(allowed_edits(self, node, &allows));
        }
        edits
    }
}

pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    allowed_edits(source, node, &|_| true)
}

/// This rule takes a whole function at once, since it has to know all of its variables.
fn allowed_edits(source: &Source<'_>, node: Node<'_>, allows: SwapFilter<'_>) -> Vec<Edit> {
    if node.kind() != "function_definition" {
        return Vec::new();
    }
    let variables = Variables::of_function(source, node);
    let mut in_scope = InScope::new(&variables.bindings);

    let mut edits = Vec::new();
    for &used in &variables.uses {
        in_scope.move_to(used.start_byte());
        if let Some(other) = in_scope.substitute_for(used, source, allows) {
            edits.push(Edit::replace(used, other));
        }
    }
    edits
}

/// Where one function binds its variables, and where it uses them.
#[derive(Default)]
struct Variables<'a> {
    bindings: Vec<Binding<'a>>,
    /// The ids of the identifiers that are bound, which are therefore not uses.
    bound_ids: HashSet<usize>,
    /// The identifiers that may read a variable, in the order of the text.
    uses: Vec<Node<'a>>,
}

/// One place at which a variable gets a value.
struct Binding<'a> {
    name: &'a str,
    /// The offsets at which the variable has that value and is in scope.
    scope: Range<usize>,
    /// The part of a comprehension that runs before its variable is bound.
    too_early: Range<usize>,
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
            self.bound_ids.insert(name.id());
            self.bindings.push(Binding {
                name: source.text_of(name),
                scope: scope_of_bindings(node, parent),
                too_early: before_binding(node, parent),
            });
        }

        if node.kind() == "identifier"
            && !self.bound_ids.contains(&node.id())
            && !is_label(node, parent)
        {
            self.uses.push(node);
        }
    }
}

/// The variables that are in scope at an offset, which only moves forward. So a long function is
/// not searched anew for each use.
struct InScope<'a, 'b> {
    /// In the order in which their scopes start. A binding is known by its index in here.
    bindings: Vec<&'b Binding<'a>>,
    /// How many of those scopes have started.
    started: usize,
    /// The bindings in scope of each variable, with the latest last.
    by_name: HashMap<&'a str, Vec<usize>>,
    /// The name of each variable, by its latest binding in scope.
    by_latest: BTreeMap<usize, &'a str>,
    /// The names that lose a binding at each offset.
    endings: BTreeMap<usize, Vec<&'a str>>,
}

impl<'a, 'b> InScope<'a, 'b> {
    fn new(bindings: &'b [Binding<'a>]) -> Self {
        let mut bindings: Vec<_> = bindings.iter().collect();
        bindings.sort_by_key(|binding| binding.scope.start);
        Self {
            bindings,
            started: 0,
            by_name: HashMap::new(),
            by_latest: BTreeMap::new(),
            endings: BTreeMap::new(),
        }
    }

    fn move_to(&mut self, offset: usize) {
        while let Some(&binding) = self.bindings.get(self.started)
            && binding.scope.start <= offset
        {
            let own = self.by_name.entry(binding.name).or_default();
            if let Some(earlier) = own.last() {
                self.by_latest.remove(earlier);
            }
            own.push(self.started);
            self.by_latest.insert(self.started, binding.name);
            self.endings
                .entry(binding.scope.end)
                .or_default()
                .push(binding.name);
            self.started += 1;
        }

        while let Some(ending) = self.endings.first_entry()
            && *ending.key() <= offset
        {
            for name in ending.remove() {
                self.drop_ended_bindings(name, offset);
            }
        }
    }

    fn drop_ended_bindings(&mut self, name: &'a str, offset: usize) {
        let own = self.by_name.entry(name).or_default();
        while let Some(ended) = own.pop_if(|index| self.bindings[*index].scope.end <= offset) {
            self.by_latest.remove(&ended);
        }
        if let Some(&latest) = own.last() {
            self.by_latest.insert(latest, name);
        }
    }

    /// The variable to use in place of that at `node`. There is none if that is not one of the
    /// function's own variables here.
    fn substitute_for(
        &self,
        node: Node<'_>,
        source: &Source<'_>,
        allows: SwapFilter<'_>,
    ) -> Option<&'a str> {
        let used = source.text_of(node);
        if self.by_name.get(used)?.is_empty() {
            return None;
        }
        for (&index, &other) in self.by_latest.iter().rev() {
            let swap = VariableSwap {
                line: node.start_position().row + 1,
                used,
                other,
                other_has_value: !self.bindings[index].too_early.contains(&node.start_byte()),
            };
            if other != used && other != "_" && allows(swap) {
                return Some(other);
            }
        }
        None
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

/// In a comprehension, the clauses up to the end of the one that is `node`.
fn before_binding(node: Node<'_>, parent: Node<'_>) -> Range<usize> {
    match parent.child_by_field_name("body") {
        Some(body) if node.kind() == "for_in_clause" => body.end_byte()..node.end_byte(),
        _ => 0..0,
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
