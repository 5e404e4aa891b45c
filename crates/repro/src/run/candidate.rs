//! Finds the test method in a model's text, and the names that it needs.

use std::collections::BTreeSet;
use std::ops::Range;

use tree_sitter::Node;

use super::syntax::{self, child, children, descendants, text};
use crate::lexer::{ranges, tokens, trimmed};

/// Longer text is no test, and would hold up the parser.
const MAX_BYTES: usize = 1 << 17;
const SUFFIX: &str = "AutoGen";
/// A member parses only inside a class.
const OPENING: &str = "class A {";

#[derive(Debug, Clone)]
pub(super) struct Candidate {
    /// The test method, and whatever is injected after it.
    pub(super) source: String,
    /// Whether it was read with repairs, and so gets the better imports too.
    pub(super) repaired: bool,
    /// Those that came with it.
    pub(super) imports: Vec<String>,
    pub(super) names: Names,
    pub(super) method: Method,
}

/// Offsets are into the member's text.
#[derive(Debug, Clone)]
pub(super) struct Method {
    name: String,
    pub(super) is_public: bool,
    pub(super) is_annotated: bool,
    is_void_without_parameters: bool,
    /// Of a `private` or `protected`, or else the empty range where `public` would go.
    visibility: Range<usize>,
    /// The end of the parameters, or of a `throws` clause.
    signature_end: usize,
    has_throws: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Names {
    pub(super) types: BTreeSet<String>,
    pub(super) assertions: BTreeSet<String>,
    /// Annotations and the owners of method references, which the original overlooks.
    pub(super) other_types: BTreeSet<String>,
    /// Methods called without a qualifier.
    pub(super) calls: BTreeSet<String>,
    pub(super) declared: BTreeSet<String>,
}

impl Candidate {
    /// As the original reads it: the first member must be a method, and the rest stays as it is.
    pub(super) fn plain(sample: &str) -> Option<Self> {
        let source = without_qualifiers(within_limit(sample)?);
        let mut names = Names::default();
        let method = analyse(members(&source).first()?, &mut names)??;
        Some(Self {
            source,
            repaired: false,
            imports: Vec::new(),
            names,
            method,
        })
    }

    /// Takes the first test out of a whole file or class, with its helpers. Other tests and a cut-off end are dropped.
    pub(super) fn repaired(sample: &str) -> Option<Self> {
        let sample = within_limit(sample)?;
        let imports = sample.lines().filter_map(syntax::import).collect();
        let sample = without_qualifiers(&sample.replace("org.junit.Assert.", ""));
        let is_header = |member: &&str| matches!(tokens(member).next(), Some("import" | "package"));
        let mut parts: Vec<&str> = members(&sample)
            .into_iter()
            .filter(|member| !is_header(member))
            .collect();
        if !parts.iter().any(|part| is_test(part)) {
            let in_class = |part: &&str| {
                let open = ranges(part).find(|range| &part[range.clone()] == "{")?;
                tokens(&part[..open.start])
                    .any(|token| token == "class")
                    .then_some(open.end)
            };
            let classes = parts
                .iter()
                .filter_map(|part| Some(members(&part[in_class(part)?..])));
            parts = classes
                .into_iter()
                .find(|inside| inside.iter().any(|part| is_test(part)))
                .unwrap_or(parts);
        }
        let test = parts
            .remove(
                parts
                    .iter()
                    .position(|part| is_test(part))
                    .or((!parts.is_empty()).then_some(0))?,
            )
            .trim();
        let mut names = Names::default();
        let method = analyse(test, &mut names)??;
        let mut source = test.to_owned();
        for helper in parts.into_iter().filter(|part| !is_test(part)) {
            if analyse(helper, &mut names).is_some() {
                source = format!("{source}\n\n{}", helper.trim());
            }
        }
        Some(Self {
            source,
            repaired: true,
            imports,
            names,
            method,
        })
    }

    /// The method's name in its host.
    pub(super) fn name(&self) -> String {
        format!("{}{SUFFIX}", self.method.name)
    }

    /// The source under that name.
    pub(super) fn render(&self, declare_exceptions: bool) -> String {
        let (mut source, method) = (self.source.clone(), &self.method);
        if declare_exceptions {
            source.insert_str(
                method.signature_end,
                if method.has_throws {
                    ", Exception"
                } else {
                    " throws Exception"
                },
            );
        }
        if self.repaired && !method.is_public {
            let modifier = if method.visibility.is_empty() {
                "public "
            } else {
                "public"
            };
            source.replace_range(method.visibility.clone(), modifier);
        }
        let all: Vec<Range<usize>> = ranges(&source).collect();
        let token = |range: &Range<usize>| &source[range.clone()];
        let is_name = |three: &&[Range<usize>]| {
            token(&three[0]) != "." && token(&three[1]) == method.name && token(&three[2]) == "("
        };
        let ends: Vec<usize> = all
            .windows(3)
            .filter(is_name)
            .map(|three| three[1].end)
            .collect();
        ends.into_iter()
            .rev()
            .for_each(|end| source.insert_str(end, SUFFIX));
        source
    }
}

fn within_limit(sample: &str) -> Option<&str> {
    Some(trimmed(sample).trim()).filter(|sample| sample.len() <= MAX_BYTES)
}

fn without_qualifiers(source: &str) -> String {
    source
        .replace("\r\n", "\n")
        .replace("Assert.fail", "fail")
        .replace("Assert.assert", "assert")
}

/// Splits text by its brackets, since a parser's recovery from a cut-off end can spoil the members before it.
fn members(source: &str) -> Vec<&str> {
    let (mut found, mut start, mut depth, mut is_field) = (Vec::new(), 0, 0usize, false);
    for range in ranges(source) {
        let token = &source[range.clone()];
        match token {
            "}" if depth == 0 => return found,
            "{" | "(" => depth += 1,
            "}" | ")" => depth = depth.saturating_sub(1),
            "=" if depth == 0 => is_field = true,
            _ => {}
        }
        if depth == 0 && (token == ";" || (token == "}" && !is_field)) {
            found.push(&source[start..range.end]);
            (start, is_field) = (range.end, false);
        }
    }
    found.extend(Some(&source[start..]).filter(|rest| tokens(rest).next().is_some()));
    found
}

fn is_test(member: &str) -> bool {
    analyse(member, &mut Names::default())
        .flatten()
        .is_some_and(|method| {
            method.is_annotated
                || (method.is_void_without_parameters && method.name.starts_with("test"))
        })
}

/// `None` if `member` does not parse. Otherwise it adds to `names`, and describes the member if that is a method.
fn analyse(member: &str, names: &mut Names) -> Option<Option<Method>> {
    let source = format!("{OPENING}{member}\n}}");
    let tree = syntax::parse(&source).filter(|tree| !tree.root_node().has_error())?;
    let body = child(tree.root_node(), "class_declaration")?.child_by_field_name("body")?;
    let node = *children(body).first()?;
    descendants(node).for_each(|node| names.add(node, &source));
    Some(Method::of(node, &source))
}

impl Method {
    fn of(node: Node<'_>, source: &str) -> Option<Self> {
        node.child_by_field_name("body")
            .filter(|_| node.kind() == "method_declaration")?;
        let (parameters, result) = (
            node.child_by_field_name("parameters")?,
            node.child_by_field_name("type")?,
        );
        let modifiers: Vec<Node<'_>> = child(node, "modifiers")
            .map_or_else(Vec::new, |all| all.children(&mut all.walk()).collect());
        let is_test = |modifier: &Node<'_>| {
            modifier
                .child_by_field_name("name")
                .is_some_and(|name| text(name, source).rsplit('.').next() == Some("Test"))
        };
        let start = child(node, "type_parameters")
            .unwrap_or(result)
            .start_byte();
        let hidden = modifiers
            .iter()
            .find(|modifier| matches!(modifier.kind(), "private" | "protected"));
        let visibility = hidden.map_or(start..start, Node::byte_range);
        let throws = child(node, "throws");
        Some(Self {
            name: syntax::declared(node, source)?.to_owned(),
            is_public: modifiers.iter().any(|modifier| modifier.kind() == "public"),
            is_annotated: modifiers.iter().any(is_test),
            is_void_without_parameters: result.kind() == "void_type"
                && children(parameters).is_empty(),
            visibility: visibility.start - OPENING.len()..visibility.end - OPENING.len(),
            signature_end: throws.unwrap_or(parameters).end_byte() - OPENING.len(),
            has_throws: throws.is_some(),
        })
    }
}

impl Names {
    fn add(&mut self, node: Node<'_>, source: &str) {
        let class = |node: Option<Node<'_>>| {
            let node =
                node.filter(|node| matches!(node.kind(), "identifier" | "type_identifier"))?;
            Some(text(node, source))
                .filter(|name| name.starts_with(char::is_uppercase))
                .map(str::to_owned)
        };
        self.declared
            .extend(syntax::declared(node, source).map(str::to_owned));
        let object = node.child_by_field_name("object");
        match node.kind() {
            // Of `Map.Entry`, only `Map` needs an import.
            "type_identifier" if !source[..node.start_byte()].ends_with('.') => {
                self.types.extend(class(Some(node)))
            }
            "field_access" => self.types.extend(class(object)),
            "method_invocation" => {
                self.types.extend(class(object));
                let name = node
                    .child_by_field_name("name")
                    .map_or("", |name| text(name, source));
                if name.contains("assert") || name == "fail" {
                    self.assertions.insert(name.to_owned());
                }
                self.calls.extend(object.is_none().then(|| name.to_owned()));
            }
            "method_reference" | "annotation" | "marker_annotation" => {
                self.other_types
                    .extend(class(children(node).first().copied()));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_the_first_member_must_parse() {
        let sample = "public void testA() { Assert.fail(\"}\"); }\npublic void testB() { foo(";
        let plain = Candidate::plain(sample).unwrap().render(false);
        assert_eq!(
            plain,
            "public void testAAutoGen() { fail(\"}\"); }\npublic void testB() { foo("
        );
        assert_eq!(
            Candidate::repaired(sample).unwrap().render(false),
            "public void testAAutoGen() { fail(\"}\"); }"
        );
        for sample in [
            "",
            "int a;",
            "public void testA() { foo(",
            "public void testA() { a b c; }",
            "Sorry, I cannot.",
        ] {
            assert!(
                Candidate::plain(sample).is_none() && Candidate::repaired(sample).is_none(),
                "{sample}"
            );
        }
    }

    #[test]
    fn a_whole_file_gives_its_first_test_and_helpers() {
        let sample = "package p;\nimport a.B;\nclass T {\nint[] x = {1};\n@Test void one() throws E {}\n@Test void two() {}\n}";
        assert!(Candidate::plain(sample).is_none());
        let candidate = Candidate::repaired(sample).unwrap();
        assert_eq!(candidate.imports, ["a.B"]);
        assert_eq!(
            candidate.render(true),
            "@Test public void oneAutoGen() throws E, Exception {}\n\nint[] x = {1};"
        );
    }

    #[test]
    fn names_are_types_qualifiers_and_assertions() {
        let sample = "void t() throws A { Map.Entry<B, c.D> e = (F) new G(H.I.j, k.l()); assertX(M.n(O::p)); }";
        let names = Candidate::plain(sample).unwrap().names;
        assert_eq!(
            Vec::from_iter(names.types),
            ["A", "B", "F", "G", "H", "M", "Map"]
        );
        assert_eq!(Vec::from_iter(names.assertions), ["assertX"]);
        assert_eq!(Vec::from_iter(names.other_types), ["O"]);
    }

    proptest! {
        #[test]
        fn no_text_panics(sample in r#"(void testé\(\) ?|class A |private |@Test |import a;|throws E|[{}();="'é\n]|/\*|//){0,12}"#) {
            for candidate in [Candidate::plain(&sample), Candidate::repaired(&sample)].into_iter().flatten() {
                candidate.render(true);
            }
        }
    }
}
