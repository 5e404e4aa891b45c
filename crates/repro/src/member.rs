//! Splits a model's text into members (methods, fields and classes), and parses them one by one.

use std::ops::Range;

use bugsmith_syntax::java::{self, child, children, declared_name, text, token_ranges, tokens};
use tree_sitter::Node;

use crate::names::Names;

/// This goes before a member, since one parses only inside a class.
const CLASS_OPENING: &str = "class A {";

/// Splits `source` into members, as far as a brace that closes the class around them.
///
/// It goes by brackets alone, since a parser's recovery from a cut-off end can spoil the members
/// before that end.
pub(crate) fn split_members(source: &str) -> Vec<&str> {
    let mut members = Vec::new();
    let mut start = 0;
    let mut depth: usize = 0;
    // A field's value may end in a brace, but the field goes on to its semicolon.
    let mut is_field = false;
    for range in token_ranges(source) {
        let token = &source[range.clone()];
        match token {
            "}" if depth == 0 => return members,
            "{" | "(" => depth += 1,
            "}" | ")" => depth = depth.saturating_sub(1),
            "=" if depth == 0 => is_field = true,
            _ => {}
        }

        if depth == 0 && (token == ";" || (token == "}" && !is_field)) {
            members.push(&source[start..range.end]);
            start = range.end;
            is_field = false;
        }
    }

    let unfinished = &source[start..];
    if tokens(unfinished).next().is_some() {
        members.push(unfinished);
    }
    members
}

/// What a member that parses turned out to be.
pub(crate) struct Member {
    /// It is `None` for anything but a method with a body.
    pub(crate) method: Option<Method>,
    pub(crate) names: Names,
}

impl Member {
    /// Gives `None` if the text has a syntax error.
    pub(crate) fn parse(member: &str) -> Option<Self> {
        let source = format!("{CLASS_OPENING}{member}\n}}");
        let tree = java::parse(&source)?;
        if tree.root_node().has_error() {
            return None;
        }

        let class = child(tree.root_node(), "class_declaration")?;
        let node = *children(class.child_by_field_name("body")?).first()?;
        Some(Self {
            method: Method::of(node, &source),
            names: Names::of(node, &source),
        })
    }

    /// Whether some version of JUnit would take it for a test.
    pub(crate) fn is_test(&self) -> bool {
        let Some(method) = &self.method else {
            return false;
        };
        method.has_test_annotation
            || (method.is_void_without_parameters && method.name.starts_with("test"))
    }
}

/// A method's signature. The offsets are into the member's own text.
#[derive(Debug, Clone)]
pub(crate) struct Method {
    pub(crate) name: String,
    pub(crate) is_public: bool,
    pub(crate) has_test_annotation: bool,
    is_void_without_parameters: bool,
    /// Where `public` would go: over a `private` or `protected`, or else into an empty range.
    pub(crate) visibility: Range<usize>,
    /// The end of the `throws` clause, or else of the parameters.
    pub(crate) signature_end: usize,
    pub(crate) has_throws: bool,
}

impl Method {
    fn of(node: Node<'_>, source: &str) -> Option<Self> {
        if node.kind() != "method_declaration" || node.child_by_field_name("body").is_none() {
            return None;
        }
        let return_type = node.child_by_field_name("type")?;
        let parameters = node.child_by_field_name("parameters")?;
        let throws = child(node, "throws");
        let modifiers = modifiers(node);

        let restriction = modifiers
            .iter()
            .find(|modifier| matches!(modifier.kind(), "private" | "protected"));
        let visibility = match restriction {
            Some(modifier) => modifier.byte_range(),
            None => {
                let after_modifiers = child(node, "type_parameters").unwrap_or(return_type);
                after_modifiers.start_byte()..after_modifiers.start_byte()
            }
        };

        let is_void = return_type.kind() == "void_type";
        let shift = CLASS_OPENING.len();
        Some(Self {
            name: declared_name(node, source)?.to_owned(),
            is_public: modifiers.iter().any(|modifier| modifier.kind() == "public"),
            has_test_annotation: modifiers
                .iter()
                .any(|modifier| is_test_annotation(*modifier, source)),
            is_void_without_parameters: is_void && children(parameters).is_empty(),
            visibility: visibility.start - shift..visibility.end - shift,
            signature_end: throws.unwrap_or(parameters).end_byte() - shift,
            has_throws: throws.is_some(),
        })
    }
}

/// The keywords and annotations before a method.
fn modifiers(method: Node<'_>) -> Vec<Node<'_>> {
    match child(method, "modifiers") {
        Some(list) => list.children(&mut list.walk()).collect(),
        None => Vec::new(),
    }
}

/// Whether the modifier is `@Test`, with or without a package.
fn is_test_annotation(modifier: Node<'_>, source: &str) -> bool {
    let Some(name) = modifier.child_by_field_name("name") else {
        return false;
    };
    text(name, source).rsplit('.').next() == Some("Test")
}
