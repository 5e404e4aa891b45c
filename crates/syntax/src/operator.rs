//! The operators that the paper flips, and where they stand.

use std::ops::Range;

use tree_sitter::Node;

use crate::tree::{Source, children};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    AddAssign,
    SubtractAssign,
    MultiplyAssign,
    DivideAssign,
    Equal,
    NotEqual,
    Less,
    GreaterEqual,
    Greater,
    LessEqual,
}

use Operator::*;

impl Operator {
    const ALL: [Self; 14] = [
        Add,
        Subtract,
        Multiply,
        Divide,
        AddAssign,
        SubtractAssign,
        MultiplyAssign,
        DivideAssign,
        Equal,
        NotEqual,
        Less,
        GreaterEqual,
        Greater,
        LessEqual,
    ];

    pub fn text(self) -> &'static str {
        match self {
            Add => "+",
            Subtract => "-",
            Multiply => "*",
            Divide => "/",
            AddAssign => "+=",
            SubtractAssign => "-=",
            MultiplyAssign => "*=",
            DivideAssign => "/=",
            Equal => "==",
            NotEqual => "!=",
            Less => "<",
            GreaterEqual => ">=",
            Greater => ">",
            LessEqual => "<=",
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Add => Subtract,
            Subtract => Add,
            Multiply => Divide,
            Divide => Multiply,
            AddAssign => SubtractAssign,
            SubtractAssign => AddAssign,
            MultiplyAssign => DivideAssign,
            DivideAssign => MultiplyAssign,
            Equal => NotEqual,
            NotEqual => Equal,
            Less => GreaterEqual,
            GreaterEqual => Less,
            Greater => LessEqual,
            LessEqual => Greater,
        }
    }
}

/// An operator in a program.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site {
    pub operator: Operator,
    pub range: Range<usize>,
    /// The first operator of the run that this one is in, as in `a + b + c`. Often it is `range` itself.
    pub first_of_run: Range<usize>,
}

impl Source<'_> {
    /// Binary operators, augmented assignments and each link of a comparison: an expression before its operands.
    pub fn operator_sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for node in self.nodes() {
            if !matches!(
                node.kind(),
                "binary_operator" | "augmented_assignment" | "comparison_operator"
            ) {
                continue;
            }
            for token in children(node).filter(|child| !child.is_named() && !child.is_missing()) {
                if let Some(operator) = Operator::ALL
                    .into_iter()
                    .find(|operator| operator.text() == token.kind())
                {
                    let first_of_run = first_of_run(node, token).byte_range();
                    sites.push(Site {
                        operator,
                        range: token.byte_range(),
                        first_of_run,
                    });
                }
            }
        }
        sites
    }
}

/// Operators group to the left, so a run continues in the left operand.
fn first_of_run<'tree>(mut node: Node<'tree>, mut token: Node<'tree>) -> Node<'tree> {
    while let Some(left) = node
        .child_by_field_name("left")
        .filter(|left| left.kind() == "binary_operator")
        && let Some(earlier) = left
            .child_by_field_name("operator")
            .filter(|earlier| earlier.kind() == token.kind())
    {
        (node, token) = (left, earlier);
    }
    token
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sites(text: &str) -> Vec<(&str, usize, usize)> {
        let sites = Source::parse(text).operator_sites();
        sites
            .into_iter()
            .map(|site| {
                (
                    site.operator.text(),
                    site.range.start,
                    site.first_of_run.start,
                )
            })
            .collect()
    }

    #[test]
    fn an_expression_comes_before_its_operands() {
        assert_eq!(
            sites("x += a*b < c <= d"),
            [("+=", 2, 2), ("<", 9, 9), ("<=", 13, 13), ("*", 6, 6)]
        );
    }

    #[test]
    fn signs_stars_strings_and_comments_are_not_sites() {
        assert_eq!(
            sites("def f(*a, **k) -> int: return g(-1, *a, '1 + 2', 2 ** 3 // 4)  # a + b"),
            []
        );
    }

    #[test]
    fn a_run_ends_at_another_operator_or_a_bracket() {
        assert_eq!(sites("a+b+c"), [("+", 3, 1), ("+", 1, 1)]);
        assert_eq!(sites("a+b-c+d"), [("+", 5, 5), ("-", 3, 3), ("+", 1, 1)]);
        assert_eq!(sites("(a+b)+c"), [("+", 5, 5), ("+", 2, 2)]);
    }

    #[test]
    fn flipping_twice_changes_nothing() {
        for operator in Operator::ALL {
            assert_ne!(operator.opposite(), operator);
            assert_eq!(operator.opposite().opposite(), operator);
        }
    }
}
