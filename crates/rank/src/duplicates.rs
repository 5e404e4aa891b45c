//! Tells when two tests are the same but for their names.

use std::collections::HashMap;

use bugsmith_syntax::java::{self, token_ranges, trimmed};
use tree_sitter::Node;

/// Gives a text that is equal for duplicates: `test` with its methods and local variables renamed,
/// and without the lines that hold no token.
///
/// Spacing and trailing comments remain, as in the original. Comparing the tokens alone would merge
/// more tests and change the ranks.
pub(crate) fn normal_form(test: &str) -> String {
    let test = trimmed(test);
    let new_names = new_names(test);

    let mut form = String::new();
    let mut previous_end = 0;
    for range in token_ranges(test) {
        // Of a gap between tokens, only the first and the last line share a line with a token.
        let gap = &test[previous_end..range.start];
        if previous_end > 0 && gap.contains('\n') {
            form.push_str(first_line(gap));
            form.push('\n');
        }
        form.push_str(last_line(gap));

        previous_end = range.end;
        let token = &test[range];
        match new_names.get(token) {
            Some(new_name) => form.push_str(new_name),
            None => form.push_str(token),
        }
    }
    form.push_str(first_line(&test[previous_end..]));
    form
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or_default()
}

/// A node that is still to be visited.
struct Pending<'tree> {
    node: Node<'tree>,
    /// tree-sitter finds a parent by searching from the root, so its kind is carried along.
    parent_kind: &'tree str,
}

/// Maps every method's name to one constant, and each local variable's to its number in the order
/// of declaration. A name that is declared twice gets its later number.
fn new_names(test: &str) -> HashMap<String, String> {
    let mut new_names = HashMap::new();
    let source = format!("class Host {{ {test}\n}}");
    let Some(tree) = java::parse(&source) else {
        return new_names;
    };

    let mut variables = 0;
    let mut stack = vec![Pending {
        node: tree.root_node(),
        parent_kind: "",
    }];
    while let Some(Pending { node, parent_kind }) = stack.pop() {
        let new_name = match (node.kind(), parent_kind) {
            ("method_declaration", _) => Some("#method".to_owned()),
            ("variable_declarator", "local_variable_declaration")
            | ("enhanced_for_statement", _) => {
                variables += 1;
                Some(format!("#{variables}"))
            }
            _ => None,
        };
        if let Some(new_name) = new_name
            && let Some(name) = node.child_by_field_name("name")
        {
            new_names.insert(java::text(name, &source).to_owned(), new_name);
        }

        // The first child goes on top, so that nodes are visited in the order of the text.
        let children: Vec<Node<'_>> = node.children(&mut node.walk()).collect();
        for child in children.into_iter().rev() {
            stack.push(Pending {
                node: child,
                parent_kind: node.kind(),
            });
        }
    }
    new_names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_empty_lines_do_not_count_but_spacing_does() {
        let test = "void testA() {\n  int a = 1;\n  for (int b : f(a)) g(b);\n}";
        let renamed =
            "void testB() {\n  // why\n\n  int x = 1;\n  for (int a : f(x)) g(a);\n}\n```";
        let respaced = "void testA() {\n  int a=1;\n  for (int b : f(a)) g(b);\n}";
        let changed = "void testA() {\n  int a = 1;\n  for (int b : f(a)) g(a);\n}";

        assert_eq!(normal_form(test), normal_form(renamed));
        assert_ne!(normal_form(test), normal_form(respaced));
        assert_ne!(normal_form(test), normal_form(changed));
    }
}
