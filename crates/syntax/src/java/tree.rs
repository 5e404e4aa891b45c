//! Parses Java with tree-sitter, and finds things in the tree.

use tree_sitter::{Node, Parser, Tree};

pub fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_java::LANGUAGE.into())
        .ok()?;
    parser.parse(source, None)
}

/// The part of `source` that `node` covers.
pub fn text<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// The children of `node` other than keywords, punctuation and comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.is_extra())
        .collect()
}

/// The first of the [`children`] that is of this kind.
pub fn child<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    children(node)
        .into_iter()
        .find(|child| child.kind() == kind)
}

/// `node` and everything below it. This does not recurse, since the input decides the depth.
pub fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut stack = vec![node];
    std::iter::from_fn(move || {
        let node = stack.pop()?;
        stack.extend(children(node));
        Some(node)
    })
}

/// The name of the type, method or type variable that `node` declares, if it declares one.
pub fn declared_name<'a>(node: Node<'_>, source: &'a str) -> Option<&'a str> {
    let name = match node.kind() {
        "type_parameter" => child(node, "type_identifier")?,
        kind if kind.ends_with("_declaration") => node.child_by_field_name("name")?,
        _ => return None,
    };
    Some(text(name, source))
}

/// What `source` imports, in the form `java.util.List` or `static org.junit.Assert.*`. It goes by
/// lines, so the source need not parse.
pub fn imports(source: &str) -> impl Iterator<Item = String> {
    source.lines().filter_map(import_on_line)
}

fn import_on_line(line: &str) -> Option<String> {
    let (import, _) = line.trim_start().strip_prefix("import ")?.split_once(';')?;
    let words: Vec<&str> = import.split_whitespace().collect();
    Some(words.join(" "))
}
