//! The test classes that can take a candidate, and the choice among them.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::project::Source;
use super::syntax::{self, child, children, descendants, text};
use crate::lexer::tokens;

pub(super) struct Hosts<'a>(Vec<File<'a>>);

struct File<'a> {
    source: &'a Source,
    tokens: HashSet<&'a str>,
    /// Few files ever come near the top, so the others are not parsed.
    host: OnceLock<Option<Host<'a>>>,
}

pub(super) struct Host<'a> {
    pub(super) source: &'a Source,
    /// With its package.
    pub(super) class: String,
    pub(super) package: String,
    pub(super) imports: Vec<String>,
    /// The types and methods that it declares.
    pub(super) members: HashSet<&'a str>,
    /// Whether JUnit would run a test that is put here.
    pub(super) runs_tests: bool,
    /// The offset of its first import, or else of the end of its package declaration.
    pub(super) imports_at: usize,
    pub(super) closing_brace: usize,
    pub(super) indent: &'a str,
}

impl<'a> Hosts<'a> {
    pub(super) fn new(tests: &'a [Source]) -> Self {
        let file = |source: &'a Source| File {
            source,
            tokens: tokens(&source.text).collect(),
            host: OnceLock::new(),
        };
        Self(
            tests
                .iter()
                .filter(|source| !source.text.contains("@Ignore"))
                .map(file)
                .collect(),
        )
    }

    /// By how many of the distinct tokens of `code` they have; among equals, the greatest path is first.
    pub(super) fn best_first(&self, code: &str) -> impl Iterator<Item = &Host<'a>> + use<'_, 'a> {
        let wanted: HashSet<&str> = tokens(code).collect();
        let mut files: Vec<&File<'a>> = self.0.iter().collect();
        files.sort_by_cached_key(|file| {
            (
                wanted
                    .iter()
                    .filter(|token| file.tokens.contains(*token))
                    .count(),
                &file.source.name,
            )
        });
        files
            .into_iter()
            .rev()
            .filter_map(|file| file.host.get_or_init(|| Host::new(file.source)).as_ref())
    }
}

impl<'a> Host<'a> {
    /// `None` unless the file has a class of its own name that is neither abstract nor run with `Parameterized`.
    pub(super) fn new(source: &'a Source) -> Option<Self> {
        let (code, name) = (source.text.as_str(), source.class_name());
        let tree = syntax::parse(code)?;
        let root = tree.root_node();
        let class = children(root).into_iter().find(|node| {
            node.kind() == "class_declaration" && syntax::declared(*node, code) == Some(name)
        })?;
        let modifiers: HashSet<&str> =
            tokens(child(class, "modifiers").map_or("", |all| text(all, code))).collect();
        if modifiers.contains("abstract") || modifiers.contains("Parameterized") {
            return None;
        }
        let body = class
            .child_by_field_name("body")
            .filter(|body| text(*body, code).ends_with('}'))?;
        let members = children(body);
        let indent = members
            .first()
            .and_then(|first| code[..first.start_byte()].rsplit('\n').next());
        let is_junit3 = child(class, "superclass")
            .is_some_and(|parent| text(parent, code).contains("Test"))
            || (child(class, "superclass").is_some() && code.contains("void test"));
        let package = source.package();
        Some(Self {
            source,
            class: if package.is_empty() {
                name.to_owned()
            } else {
                format!("{package}.{name}")
            },
            package,
            imports: code.lines().filter_map(syntax::import).collect(),
            members: descendants(class)
                .filter_map(|node| syntax::declared(node, code))
                .collect(),
            runs_tests: (code.contains("@Test") || is_junit3) && !modifiers.contains("Disabled"),
            imports_at: child(root, "import_declaration")
                .map(|first| first.start_byte())
                .or(child(root, "package_declaration").map(|package| package.end_byte()))
                .unwrap_or(0),
            closing_brace: body.end_byte() - 1,
            indent: indent
                .filter(|indent| indent.trim().is_empty())
                .unwrap_or("    "),
        })
    }

    /// JUnit 3 goes by a method's name instead.
    pub(super) fn uses_annotations(&self) -> bool {
        self.source.text.contains("@Test")
    }

    pub(super) fn uses_junit5(&self) -> bool {
        self.source.text.contains("org.junit.jupiter")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_shared_tokens_win_and_then_the_greatest_path() {
        let tests = [
            ("A", "class A { int x, y; }"),
            ("B", "class B { int x; }"),
            ("C", "class C { int x; String unrelated; }"),
            ("D", "abstract class D { int x, y; }"),
            ("E", "class E { @Ignore int x, y; }"),
            ("F", "@RunWith(Parameterized.class) class F { int x, y; }"),
            ("G", "interface G { int x, y; }"),
        ]
        .map(|(name, text)| Source::of(&format!("{name}.java"), text));
        let hosts = Hosts::new(&tests);
        assert_eq!(
            hosts
                .best_first("x y")
                .map(|host| &host.class)
                .collect::<Vec<_>>(),
            ["A", "C", "B"]
        );
    }
}
