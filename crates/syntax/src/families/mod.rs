//! The families of bug, each a rule from a node of the tree to the changes that it allows.

mod boundary;
mod branch;
mod condition;
mod constant;
mod keyword;
mod operator;
mod variable;
mod while_to_if;

use std::ops::Range;

use tree_sitter::Node;

use crate::Source;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Family {
    Flip,
    Operator,
    Boundary,
    Constant,
    Variable,
    Keyword,
    Condition,
    Branch,
    WhileToIf,
}

/// One change of a program. It may not compile, which CPython decides.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub replacement: String,
}

impl Edit {
    fn new(node: Node<'_>, replacement: impl Into<String>) -> Self {
        Self {
            range: node.byte_range(),
            replacement: replacement.into(),
        }
    }
}

impl Family {
    pub const ALL: &[Self] = &[
        Self::Flip,
        Self::Operator,
        Self::Boundary,
        Self::Constant,
        Self::Variable,
        Self::Keyword,
        Self::Condition,
        Self::Branch,
        Self::WhileToIf,
    ];

    /// The family that has this name in rows and options.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|family| family.name() == name)
    }

    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn explain(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Flip => ("flip", "the paper's: an operator to its opposite"),
            Self::Operator => (
                "operator",
                "and, or, in, is, not, //, %, ** and the bitwise operators",
            ),
            Self::Boundary => ("boundary", "< to <= and the like"),
            Self::Constant => ("constant", "a number, off by one"),
            Self::Variable => ("variable", "another variable that is in scope"),
            Self::Keyword => ("keyword", "return, break or continue removed"),
            Self::Condition => ("condition", "a condition removed"),
            Self::Branch => ("branch", "a branch removed"),
            Self::WhileToIf => ("while_to_if", "while to if"),
        }
    }
}

impl Source<'_> {
    /// The changes of one family: those of a node before those of its children.
    pub fn edits(&self, family: Family) -> Vec<Edit> {
        let rule = match family {
            Family::Flip => {
                let flip = |site: crate::Site| Edit {
                    range: site.range,
                    replacement: site.operator.opposite().text().to_owned(),
                };
                return self.operator_sites().into_iter().map(flip).collect();
            }
            Family::Operator => operator::edits,
            Family::Boundary => boundary::edits,
            Family::Constant => constant::edits,
            Family::Variable => variable::edits,
            Family::Keyword => keyword::edits,
            Family::Condition => condition::edits,
            Family::Branch => branch::edits,
            Family::WhileToIf => while_to_if::edits,
        };
        self.nodes().flat_map(|node| rule(self, node)).collect()
    }

    /// Removes `node` with the white space before it.
    fn removal(&self, node: Node<'_>) -> Edit {
        Edit {
            range: self.text[..node.start_byte()].trim_end().len()..node.end_byte(),
            replacement: String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_mutants(family: Family, text: &str, expected: &[&str]) {
        let apply = |edit: Edit| {
            [
                &text[..edit.range.start],
                &edit.replacement,
                &text[edit.range.end..],
            ]
            .concat()
        };
        assert_eq!(
            Source::parse(text)
                .edits(family)
                .into_iter()
                .map(apply)
                .collect::<Vec<_>>(),
            expected
        );
    }

    #[test]
    fn operators() {
        assert_mutants(Family::Operator, "a and not b", &["a or not b", "a and b"]);
        assert_mutants(
            Family::Operator,
            "a not in b is c",
            &["a in b is c", "a not in b is not c"],
        );
        assert_mutants(
            Family::Operator,
            "for a in b: a //= '%d' % a << 1",
            &[
                "for a in b: a %= '%d' % a << 1",
                "for a in b: a //= '%d' % a >> 1",
            ],
        );
    }

    #[test]
    fn boundaries() {
        assert_mutants(
            Family::Boundary,
            "a < b >= c == d",
            &["a <= b >= c == d", "a < b > c == d"],
        );
    }

    #[test]
    fn constants() {
        assert_mutants(
            Family::Constant,
            "f(0, 10, 0.5, '7', 2j)",
            &[
                "f(1, 10, 0.5, '7', 2j)",
                "f(0, 11, 0.5, '7', 2j)",
                "f(0, 9, 0.5, '7', 2j)",
                "f(0, 10, 1.5, '7', 2j)",
            ],
        );
    }

    #[test]
    fn variables_are_bound_earlier_and_in_the_same_scope() {
        let with = |body: &str| format!("def g(z): pass\ndef f(a, b):\n    {body}");
        assert_mutants(
            Family::Variable,
            &with("c = a.b(b=len)"),
            &[&with("c = b.b(b=len)")],
        );
        assert_mutants(
            Family::Variable,
            &with("c = 1; return a"),
            &[&with("c = 1; return c")],
        );
        assert_mutants(
            Family::Variable,
            &with("[1 for i in ()]; return a"),
            &[&with("[1 for i in ()]; return b")],
        );
        assert_mutants(
            Family::Variable,
            &with("return [i for i in ()]"),
            &[&with("return [b for i in ()]")],
        );
        assert_mutants(Family::Variable, "def f(a): return a", &[]);
    }

    #[test]
    fn keywords() {
        assert_mutants(
            Family::Keyword,
            "while a: break\nreturn b\nreturn",
            &[
                "while a: pass\nreturn b\nreturn",
                "while a: break\nb\nreturn",
                "while a: break\nreturn b\npass",
            ],
        );
    }

    #[test]
    fn conditions() {
        assert_mutants(
            Family::Condition,
            "[a for a in b if c or d]",
            &[
                "[a for a in b]",
                "[a for a in b if c]",
                "[a for a in b if d]",
            ],
        );
        assert_mutants(
            Family::Condition,
            "def f():\n\tif a:\n\t\tb\n\t\tc\n\td",
            &["def f():\n\tb\n\tc\n\td"],
        );
    }

    #[test]
    fn branches() {
        assert_mutants(
            Family::Branch,
            "if a: b\nelif c: d\nelse: e\nf",
            &["if a: b\nelse: e\nf", "if a: b\nelif c: d\nf"],
        );
        assert_mutants(Family::Branch, "a\nif b:\n  c\nd", &["a\nd"]);
        assert_mutants(Family::Branch, "for a in b:\n  if c: d", &[]);
    }

    #[test]
    fn loops() {
        assert_mutants(Family::WhileToIf, "while a:\n  b", &["if a:\n  b"]);
    }
}
