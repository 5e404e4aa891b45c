//! When two tests are the same but for their names.

use std::collections::HashMap;

use tree_sitter::{Node, Parser};

use crate::lexer::{ranges, trimmed};

/// `test` with its methods and local variables renamed, and without lines that hold no token. Spacing and trailing
/// comments remain, as in the original: comparing tokens alone merges more tests and changes the ranks.
pub(crate) fn normal_form(test: &str) -> String {
    let test = trimmed(test);
    let names = new_names(test);
    let (mut text, mut copied) = (String::new(), 0);
    for range in ranges(test) {
        let gap = &test[copied..range.start];
        // Of a gap over several lines, only the end of the first and the start of the last are on a line with a token.
        match gap.split_once('\n').zip(gap.rsplit_once('\n')) {
            Some((_, (_, last))) if copied == 0 => text.push_str(last),
            Some(((first, _), (_, last))) => text.extend([first, "\n", last]),
            None => text.push_str(gap),
        }
        copied = range.end;
        text.push_str(
            names
                .get(&test[range.clone()])
                .map_or(&test[range], String::as_str),
        );
    }
    text + test[copied..].split('\n').next().unwrap_or_default()
}

fn new_names(test: &str) -> HashMap<String, String> {
    let source = format!("class Host {{ {test}\n}}");
    let mut parser = Parser::new();
    let tree = parser
        .set_language(&tree_sitter_java::LANGUAGE.into())
        .ok()
        .and_then(|()| parser.parse(&source, None));
    let mut pending: Vec<(Node<'_>, &str)> =
        tree.iter().map(|tree| (tree.root_node(), "")).collect();
    let (mut names, mut variables) = (HashMap::new(), 0);
    while let Some((node, parent)) = pending.pop() {
        let name = node
            .child_by_field_name("name")
            .and_then(|name| source.get(name.byte_range()))
            .map(str::to_owned);
        match (node.kind(), parent) {
            ("method_declaration", _) => {
                names.extend(name.map(|name| (name, "#method".to_owned())))
            }
            ("variable_declarator", "local_variable_declaration")
            | ("enhanced_for_statement", _) => {
                variables += 1;
                names.extend(name.map(|name| (name, format!("#{variables}"))));
            }
            _ => {}
        }
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        pending.extend(children.into_iter().rev().map(|child| (child, node.kind())));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_empty_lines_do_not_count_but_spacing_does() {
        let test = normal_form("void testA() {\n  int a = 1;\n  for (int b : f(a)) g(b);\n}");
        assert_eq!(
            test,
            normal_form(
                "void testB() {\n  // why\n\n  int x = 1;\n  for (int a : f(x)) g(a);\n}\n```"
            )
        );
        assert_ne!(
            test,
            normal_form("void testA() {\n  int a=1;\n  for (int b : f(a)) g(b);\n}")
        );
        assert_ne!(
            test,
            normal_form("void testA() {\n  int a = 1;\n  for (int b : f(a)) g(a);\n}")
        );
    }
}
