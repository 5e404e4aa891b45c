//! Finds the names that a program binds, and those that it lacks.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::tree::{Source, children};

/// The names that every module has, apart from most exceptions.
const BUILT_IN: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable \
    chr classmethod compile complex delattr dict dir divmod enumerate eval exec exit filter float \
    format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass \
    iter len list locals map max memoryview min next object oct open ord pow print property quit \
    range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars \
    zip BaseException Ellipsis Exception KeyboardInterrupt NotImplemented StopIteration SystemExit";

impl<'a> Source<'a> {
    /// The names that an author is free to change: variables, parameters, functions, classes and
    /// import aliases, in any scope.
    pub fn bound_names(&self) -> HashSet<&'a str> {
        if let Some(table) = self.table {
            return crate::braces::bound_names(self, table);
        }
        self.nodes()
            .flat_map(bindings)
            .map(|name| self.text_of(name))
            .collect()
    }

    /// The names that the program reads, but neither binds nor imports in any scope, and that are
    /// not built in.
    pub fn missing_names(&self) -> HashSet<&'a str> {
        let mut missing = HashSet::new();
        let mut known = self.bound_names();
        for node in self.nodes() {
            for name in read_names(node) {
                missing.insert(self.text_of(name));
            }
            for name in imported_names(node) {
                known.insert(self.text_of(name));
            }
        }
        missing.retain(|name| !known.contains(name) && !is_built_in(name));
        missing
    }
}

/// The identifiers among the children of `node` that may stand for a variable.
fn read_names(node: Node<'_>) -> Vec<Node<'_>> {
    let label = match node.kind() {
        "dotted_name" => return Vec::new(),
        "attribute" => node.child_by_field_name("attribute"),
        "keyword_argument" => node.child_by_field_name("name"),
        _ => None,
    };
    let mut names = children(node);
    names.retain(|child| child.kind() == "identifier" && Some(*child) != label);
    names
}

/// The identifiers that `node` binds without an alias, if it is an import: `a` in `import a.b`.
fn imported_names(node: Node<'_>) -> Vec<Node<'_>> {
    if !matches!(node.kind(), "import_statement" | "import_from_statement") {
        return Vec::new();
    }
    let mut names = Vec::new();
    for imported in node.children_by_field_name("name", &mut node.walk()) {
        if imported.kind() == "dotted_name" {
            names.extend(imported.named_child(0));
        }
    }
    names
}

/// Whether a program can use `name` without defining or importing it.
///
/// A name such as `ValueError` or `__name__` is taken for a built-in one.
pub fn is_built_in(name: &str) -> bool {
    let is_special = name.starts_with("__") && name.ends_with("__");
    is_special || name.ends_with("Error") || BUILT_IN.split(' ').any(|known| known == name)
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
    fn a_name_is_missing_however_it_is_read() {
        let text = "import os.path, numpy as np\n\
                    from math import floor\n\
                    @a\n\
                    def f(n, m=b):\n    \
                        c[n] = sorted(map(d, n.x), key=e, reverse=os.sep)\n    \
                        raise ValueError(f'{g(np)}', floor(m), math.pi, __name__, f)";
        assert_eq!(
            Source::parse(text).missing_names(),
            HashSet::from(["a", "b", "c", "d", "e", "g", "math"])
        );
    }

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
