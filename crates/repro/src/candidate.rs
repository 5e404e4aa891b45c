//! Finds the test method in a model's text, and writes it out as it goes into a host.

use std::ops::Range;

use bugsmith_syntax::java::{self, token_ranges, tokens, trimmed};

use crate::member::{Member, Method, split_members};
use crate::names::Names;

/// A longer text is no test, and would hold up the parser.
const MAX_BYTES: usize = 1 << 17;
/// As in the original, this is added to the method's name to set it apart from the host's own.
const NAME_SUFFIX: &str = "AutoGen";

/// A test method that a model wrote.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    /// The test method, and whatever is injected after it.
    pub(crate) source: String,
    /// Whether it was read with repairs, and so gets the better search for imports too.
    pub(crate) is_repaired: bool,
    /// The imports that came with it.
    pub(crate) imports: Vec<String>,
    pub(crate) names: Names,
    pub(crate) method: Method,
}

/// What the injected method declares that it throws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Throws {
    AsWritten,
    /// `Exception` is added to its `throws` clause.
    AnyException,
}

impl Candidate {
    /// Reads a text as the original does. The first member must be a method, and the rest stays as
    /// it is.
    pub(crate) fn plain(sample: &str) -> Option<Self> {
        let source = normalised(trimmed_within_limit(sample)?);
        let first = Member::parse(split_members(&source).first()?)?;
        Some(Self {
            source,
            is_repaired: false,
            imports: Vec::new(),
            names: first.names,
            method: first.method?,
        })
    }

    /// Takes the first test, with its helpers, out of a text that may be a whole file or class.
    /// Other tests and a cut-off end are dropped.
    pub(crate) fn repaired(sample: &str) -> Option<Self> {
        let sample = trimmed_within_limit(sample)?;
        let imports = java::imports(sample).collect();
        let sample = normalised(&sample.replace("org.junit.Assert.", ""));

        let mut members = members_around_test(&sample);
        if members.is_empty() {
            return None;
        }
        // Where nothing looks like a test, the first member is taken for one.
        let test_index = members.iter().position(|member| is_test(member));
        let mut source = members.remove(test_index.unwrap_or(0)).trim().to_owned();
        let test = Member::parse(&source)?;
        let method = test.method?;
        let mut names = test.names;

        for text in members {
            if let Some(helper) = Member::parse(text)
                && !helper.is_test()
            {
                source.push_str("\n\n");
                source.push_str(text.trim());
                names.merge(helper.names);
            }
        }
        Some(Self {
            source,
            is_repaired: true,
            imports,
            names,
            method,
        })
    }

    /// The method's name in its host.
    pub(crate) fn injected_name(&self) -> String {
        format!("{}{NAME_SUFFIX}", self.method.name)
    }

    /// The source as it goes into a host.
    pub(crate) fn render(&self, throws: Throws) -> String {
        let method = &self.method;
        let mut source = self.source.clone();

        // The later place is edited first, so that the offset of the earlier one stays right.
        if throws == Throws::AnyException {
            let addition = if method.has_throws {
                ", Exception"
            } else {
                " throws Exception"
            };
            source.insert_str(method.signature_end, addition);
        }
        if self.is_repaired && !method.is_public {
            let modifier = if method.visibility.is_empty() {
                "public "
            } else {
                "public"
            };
            source.replace_range(method.visibility.clone(), modifier);
        }

        for end in ends_of_name(&source, &method.name).into_iter().rev() {
            source.insert_str(end, NAME_SUFFIX);
        }
        source
    }
}

fn trimmed_within_limit(sample: &str) -> Option<&str> {
    let sample = trimmed(sample).trim();
    if sample.len() > MAX_BYTES {
        return None;
    }
    Some(sample)
}

/// Makes the line ends plain and, as the original does, takes `Assert.` off the assertions.
fn normalised(source: &str) -> String {
    source
        .replace("\r\n", "\n")
        .replace("Assert.fail", "fail")
        .replace("Assert.assert", "assert")
}

/// The members of the text itself or, if none is a test, those of its first class with one.
fn members_around_test(sample: &str) -> Vec<&str> {
    let mut outer = split_members(sample);
    outer.retain(|member| !matches!(tokens(member).next(), Some("import" | "package")));
    if outer.iter().any(|member| is_test(member)) {
        return outer;
    }

    for body in outer.iter().filter_map(|member| class_body(member)) {
        let inner = split_members(body);
        if inner.iter().any(|member| is_test(member)) {
            return inner;
        }
    }
    outer
}

/// The text after the opening brace, if the member is a class.
fn class_body(member: &str) -> Option<&str> {
    let mut is_class = false;
    for range in token_ranges(member) {
        match &member[range.clone()] {
            "class" => is_class = true,
            "{" if is_class => return Some(&member[range.end..]),
            "{" => return None,
            _ => {}
        }
    }
    None
}

fn is_test(member: &str) -> bool {
    Member::parse(member).is_some_and(|member| member.is_test())
}

/// The offset after `name`, wherever a method of that name is declared or called without a
/// qualifier.
fn ends_of_name(source: &str, name: &str) -> Vec<usize> {
    let ranges: Vec<Range<usize>> = token_ranges(source).collect();
    let mut ends = Vec::new();
    for window in ranges.windows(3) {
        let before = &source[window[0].clone()];
        let token = &source[window[1].clone()];
        let after = &source[window[2].clone()];
        if before != "." && token == name && after == "(" {
            ends.push(window[1].end);
        }
    }
    ends
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Matches texts that are made of fragments of Java.
    const BROKEN_JAVA: &str = concat!(
        r"(void testé\(\) ?|class A |private |@Test |import a;|throws E|",
        r#"[{}();="'é\n]|/\*|//){0,12}"#,
    );

    #[test]
    fn only_the_first_member_must_parse() {
        let sample = "public void testA() { Assert.fail(\"}\"); }\npublic void testB() { foo(";
        let plain = Candidate::plain(sample).unwrap();
        assert_eq!(
            plain.render(Throws::AsWritten),
            "public void testAAutoGen() { fail(\"}\"); }\npublic void testB() { foo("
        );
        let repaired = Candidate::repaired(sample).unwrap();
        assert_eq!(
            repaired.render(Throws::AsWritten),
            "public void testAAutoGen() { fail(\"}\"); }"
        );

        for sample in [
            "",
            "int a;",
            "public void testA() { foo(",
            "public void testA() { a b c; }",
            "Sorry, I cannot.",
        ] {
            assert!(Candidate::plain(sample).is_none(), "{sample}");
            assert!(Candidate::repaired(sample).is_none(), "{sample}");
        }
    }

    #[test]
    fn a_whole_file_gives_its_first_test_and_helpers() {
        let sample = "package p;\nimport a.B;\nclass T {\nint[] x = {1};\n\
            @Test void one() throws E {}\n@Test void two() {}\n}";
        assert!(Candidate::plain(sample).is_none());
        let candidate = Candidate::repaired(sample).unwrap();
        assert_eq!(candidate.imports, ["a.B"]);
        assert_eq!(
            candidate.render(Throws::AnyException),
            "@Test public void oneAutoGen() throws E, Exception {}\n\nint[] x = {1};"
        );
    }

    #[test]
    fn names_are_types_qualifiers_and_assertions() {
        let sample = "void t() throws A { \
            Map.Entry<B, c.D> e = (F) new G(H.I.j, k.l()); assertX(M.n(O::p)); }";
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
        fn no_text_panics(sample in BROKEN_JAVA) {
            let readings = [Candidate::plain(&sample), Candidate::repaired(&sample)];
            for candidate in readings.into_iter().flatten() {
                candidate.render(Throws::AnyException);
            }
        }
    }
}
