//! Java through tree-sitter.

use tree_sitter::{Node, Parser, Tree};

pub(super) fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_java::LANGUAGE.into())
        .ok()?;
    parser.parse(source, None)
}

pub(super) fn text<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// The named children, without comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra())
        .collect()
}

pub(super) fn child<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    children(node)
        .into_iter()
        .find(|child| child.kind() == kind)
}

/// `node` and all below it. It does not recurse, since input decides the depth.
pub(super) fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut stack = vec![node];
    std::iter::from_fn(move || {
        let node = stack.pop()?;
        stack.extend(children(node));
        Some(node)
    })
}

/// The name of the type, method or type variable that `node` declares.
pub(super) fn declared<'a>(node: Node<'_>, source: &'a str) -> Option<&'a str> {
    let name = match node.kind() {
        "type_parameter" => child(node, "type_identifier"),
        kind if kind.ends_with("_declaration") => node.child_by_field_name("name"),
        _ => None,
    };
    name.map(|name| text(name, source))
}

/// A line's import, as `java.util.List` or `static org.junit.Assert.*`.
pub(super) fn import(line: &str) -> Option<String> {
    let (name, _) = line.trim_start().strip_prefix("import ")?.split_once(';')?;
    Some(name.split_whitespace().collect::<Vec<_>>().join(" "))
}
