//! Finds the hosts, which are the test classes that can take a candidate, and orders them for one.

use std::collections::HashSet;
use std::sync::OnceLock;

use bugsmith_syntax::java::{self, child, children, declared_name, descendants, text, tokens};
use tree_sitter::Node;

use crate::source::Source;

const DEFAULT_INDENT: &str = "    ";

/// The files of a project's tests, among which a host is chosen.
pub(crate) struct Hosts<'a> {
    files: Vec<TestFile<'a>>,
}

impl<'a> Hosts<'a> {
    pub(crate) fn new(tests: &'a [Source]) -> Self {
        let files = tests
            .iter()
            .filter(|source| !source.text.contains("@Ignore"))
            .map(TestFile::new)
            .collect();
        Self { files }
    }

    /// Orders the hosts by how many of the distinct tokens of `code` they have. Among equals, the
    /// greatest path comes first, as in the original.
    pub(crate) fn best_first(&self, code: &str) -> impl Iterator<Item = &Host<'a>> + use<'_, 'a> {
        let wanted: HashSet<&str> = tokens(code).collect();
        let mut files: Vec<&TestFile<'a>> = self.files.iter().collect();
        files.sort_by_cached_key(|file| (file.count_shared(&wanted), &file.source.name));
        files.into_iter().rev().filter_map(TestFile::host)
    }
}

struct TestFile<'a> {
    source: &'a Source,
    tokens: HashSet<&'a str>,
    /// A file is parsed only when it is asked for, since few ever come near the top.
    host: OnceLock<Option<Host<'a>>>,
}

impl<'a> TestFile<'a> {
    fn new(source: &'a Source) -> Self {
        Self {
            source,
            tokens: tokens(&source.text).collect(),
            host: OnceLock::new(),
        }
    }

    fn count_shared(&self, wanted: &HashSet<&str>) -> usize {
        wanted
            .iter()
            .filter(|token| self.tokens.contains(*token))
            .count()
    }

    fn host(&self) -> Option<&Host<'a>> {
        self.host.get_or_init(|| Host::new(self.source)).as_ref()
    }
}

/// A test class that can take a candidate.
pub(crate) struct Host<'a> {
    pub(crate) source: &'a Source,
    /// The class's name, with its package.
    pub(crate) class: String,
    pub(crate) package: String,
    pub(crate) imports: Vec<String>,
    /// The names of the types and methods that it declares.
    pub(crate) members: HashSet<&'a str>,
    /// Whether JUnit would run a test that is put here.
    pub(crate) runs_tests: bool,
    /// The offset in its text at which new imports go.
    pub(crate) imports_at: usize,
    /// The offset of the brace that ends the class.
    pub(crate) closing_brace: usize,
    /// The white space before its members.
    pub(crate) indent: &'a str,
}

impl<'a> Host<'a> {
    /// Gives `None` unless the file has a class of its own name, which is neither abstract nor run
    /// with `Parameterized`.
    pub(crate) fn new(source: &'a Source) -> Option<Self> {
        let code = source.text.as_str();
        let name = source.class_name();
        let tree = java::parse(code)?;
        let root = tree.root_node();
        let class = children(root).into_iter().find(|node| {
            node.kind() == "class_declaration" && declared_name(*node, code) == Some(name)
        })?;

        let modifiers = modifier_tokens(class, code);
        if modifiers.contains("abstract") || modifiers.contains("Parameterized") {
            return None;
        }
        let body = class.child_by_field_name("body")?;
        if !text(body, code).ends_with('}') {
            return None;
        }

        let package = source.package();
        let full_name = if package.is_empty() {
            name.to_owned()
        } else {
            format!("{package}.{name}")
        };
        let members = descendants(class)
            .filter_map(|node| declared_name(node, code))
            .collect();
        let has_tests = code.contains("@Test") || looks_like_junit3(class, code);
        Some(Self {
            source,
            class: full_name,
            package,
            imports: java::imports(code).collect(),
            members,
            runs_tests: has_tests && !modifiers.contains("Disabled"),
            imports_at: place_for_imports(root),
            closing_brace: body.end_byte() - 1,
            indent: member_indent(body, code),
        })
    }

    /// Whether its tests are marked with `@Test`. JUnit 3 goes by a method's name instead.
    pub(crate) fn uses_annotations(&self) -> bool {
        self.source.text.contains("@Test")
    }

    pub(crate) fn uses_junit5(&self) -> bool {
        self.source.text.contains("org.junit.jupiter")
    }
}

/// The tokens of a class's modifiers and annotations.
fn modifier_tokens<'a>(class: Node<'_>, code: &'a str) -> HashSet<&'a str> {
    match child(class, "modifiers") {
        Some(modifiers) => tokens(text(modifiers, code)).collect(),
        None => HashSet::new(),
    }
}

/// A JUnit 3 class extends `TestCase`, but it may do so through classes of any name.
fn looks_like_junit3(class: Node<'_>, code: &str) -> bool {
    let Some(superclass) = child(class, "superclass") else {
        return false;
    };
    text(superclass, code).contains("Test") || code.contains("void test")
}

/// The start of the first import, or else the end of the package declaration.
fn place_for_imports(root: Node<'_>) -> usize {
    if let Some(import) = child(root, "import_declaration") {
        import.start_byte()
    } else if let Some(package) = child(root, "package_declaration") {
        package.end_byte()
    } else {
        0
    }
}

fn member_indent<'a>(class_body: Node<'_>, code: &'a str) -> &'a str {
    if let Some(first_member) = children(class_body).first()
        && let Some(line_start) = code[..first_member.start_byte()].rsplit('\n').next()
        && line_start.trim().is_empty()
    {
        return line_start;
    }
    DEFAULT_INDENT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_shared_tokens_win_and_then_the_greatest_path() {
        let tests = [
            ("A.java", "class A { int x, y; }"),
            ("B.java", "class B { int x; }"),
            ("C.java", "class C { int x; String unrelated; }"),
            ("D.java", "abstract class D { int x, y; }"),
            ("E.java", "class E { @Ignore int x, y; }"),
            (
                "F.java",
                "@RunWith(Parameterized.class) class F { int x, y; }",
            ),
            ("G.java", "interface G { int x, y; }"),
        ]
        .map(|(name, text)| Source::of(name, text));
        let hosts = Hosts::new(&tests);
        let classes: Vec<_> = hosts.best_first("x y").map(|host| &host.class).collect();
        assert_eq!(classes, ["A", "C", "B"]);
    }
}
