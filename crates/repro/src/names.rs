//! Collects the names that a candidate uses, for which it may need imports.

use std::collections::BTreeSet;

use bugsmith_syntax::java::{children, declared_name, descendants, text};
use tree_sitter::Node;

/// The simple names in a piece of code, by their role.
#[derive(Debug, Clone, Default)]
pub(crate) struct Names {
    /// The types that it names, and the capitalised qualifiers of its calls and fields.
    pub(crate) types: BTreeSet<String>,
    /// Annotations and the owners of method references, which the original overlooks.
    pub(crate) other_types: BTreeSet<String>,
    /// The methods that it calls whose names are those of assertions.
    pub(crate) assertions: BTreeSet<String>,
    /// The methods that it calls without a qualifier.
    pub(crate) unqualified_calls: BTreeSet<String>,
    /// The types, methods and type variables that it declares itself.
    pub(crate) declared: BTreeSet<String>,
}

impl Names {
    /// The names in `root` and everything below it.
    pub(crate) fn of(root: Node<'_>, source: &str) -> Self {
        let mut names = Self::default();
        for node in descendants(root) {
            names.add_node(node, source);
        }
        names
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.types.extend(other.types);
        self.other_types.extend(other.other_types);
        self.assertions.extend(other.assertions);
        self.unqualified_calls.extend(other.unqualified_calls);
        self.declared.extend(other.declared);
    }

    fn add_node(&mut self, node: Node<'_>, source: &str) {
        if let Some(name) = declared_name(node, source) {
            self.declared.insert(name.to_owned());
        }

        match node.kind() {
            // Of `Map.Entry`, only `Map` needs an import.
            "type_identifier" if !source[..node.start_byte()].ends_with('.') => {
                self.add_type(node, source);
            }
            "field_access" => {
                if let Some(qualifier) = node.child_by_field_name("object") {
                    self.add_type(qualifier, source);
                }
            }
            "method_invocation" => self.add_call(node, source),
            "method_reference" | "annotation" | "marker_annotation" => {
                if let Some(&first) = children(node).first()
                    && let Some(name) = class_name(first, source)
                {
                    self.other_types.insert(name.to_owned());
                }
            }
            _ => {}
        }
    }

    fn add_call(&mut self, call: Node<'_>, source: &str) {
        let name = match call.child_by_field_name("name") {
            Some(name) => text(name, source),
            None => "",
        };
        if name.contains("assert") || name == "fail" {
            self.assertions.insert(name.to_owned());
        }

        if let Some(qualifier) = call.child_by_field_name("object") {
            self.add_type(qualifier, source);
        } else {
            self.unqualified_calls.insert(name.to_owned());
        }
    }

    fn add_type(&mut self, node: Node<'_>, source: &str) {
        if let Some(name) = class_name(node, source) {
            self.types.insert(name.to_owned());
        }
    }
}

/// The text of `node`, if it is a simple name that starts with a capital as those of classes do.
fn class_name<'a>(node: Node<'_>, source: &'a str) -> Option<&'a str> {
    let name = text(node, source);
    let is_simple_name = matches!(node.kind(), "identifier" | "type_identifier");
    if is_simple_name && name.starts_with(char::is_uppercase) {
        Some(name)
    } else {
        None
    }
}
