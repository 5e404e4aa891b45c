//! The operators that the paper flips, and where they stand in a program.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use crate::tree::{Source, children};

/// An operator that has an opposite.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `+=`
    AddAssign,
    /// `-=`
    SubtractAssign,
    /// `*=`
    MultiplyAssign,
    /// `/=`
    DivideAssign,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
    /// `<`
    Less,
    /// `>=`
    GreaterEqual,
    /// `>`
    Greater,
    /// `<=`
    LessEqual,
}

impl Operator {
    const ALL: [Self; 14] = [
        Self::Add,
        Self::Subtract,
        Self::Multiply,
        Self::Divide,
        Self::AddAssign,
        Self::SubtractAssign,
        Self::MultiplyAssign,
        Self::DivideAssign,
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::GreaterEqual,
        Self::Greater,
        Self::LessEqual,
    ];

    pub(crate) fn from_text(text: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|operator| operator.text() == text)
    }

    /// The operator as Python writes it.
    pub fn text(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::AddAssign => "+=",
            Self::SubtractAssign => "-=",
            Self::MultiplyAssign => "*=",
            Self::DivideAssign => "/=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::GreaterEqual => ">=",
            Self::Greater => ">",
            Self::LessEqual => "<=",
        }
    }

    /// The operator to which the paper flips this one. For a comparison, that is its negation.
    pub fn opposite(self) -> Self {
        match self {
            Self::Add => Self::Subtract,
            Self::Subtract => Self::Add,
            Self::Multiply => Self::Divide,
            Self::Divide => Self::Multiply,
            Self::AddAssign => Self::SubtractAssign,
            Self::SubtractAssign => Self::AddAssign,
            Self::MultiplyAssign => Self::DivideAssign,
            Self::DivideAssign => Self::MultiplyAssign,
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterEqual,
            Self::GreaterEqual => Self::Less,
            Self::Greater => Self::LessEqual,
            Self::LessEqual => Self::Greater,
        }
    }
}

/// An operator in a program.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site {
    /// Which operator it is.
    pub operator: Operator,
    /// Where it is.
    pub range: Range<usize>,
    /// Where the first operator of its run is. A run repeats one operator, as `a + b + c` does. For
    /// an operator that stands alone, this is `range` itself.
    pub first_of_run: Range<usize>,
}

impl Source<'_> {
    /// The operators of binary expressions, augmented assignments and comparisons. Those of an
    /// expression come before those of its operands.
    pub fn operator_sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        let mut runs = Runs::default();
        for node in self.nodes() {
            for (operator, token) in operators_of(node) {
                sites.push(Site {
                    operator,
                    range: token.byte_range(),
                    first_of_run: runs.first_operator(node, token).byte_range(),
                });
            }
        }
        sites
    }
}

/// The operators of `node` itself, each with its token. A chain of comparisons such as `a < b < c`
/// has several.
pub(crate) fn operators_of(node: Node<'_>) -> Vec<(Operator, Node<'_>)> {
    if !matches!(
        node.kind(),
        "binary_operator" | "augmented_assignment" | "comparison_operator"
    ) {
        return Vec::new();
    }

    let mut operators = Vec::new();
    for token in children(node) {
        // A named child is an operand. A missing one was made up by the parser, after an error.
        if token.is_named() || token.is_missing() {
            continue;
        }
        if let Some(operator) = Operator::from_text(token.kind()) {
            operators.push((operator, token));
        }
    }
    operators
}

/// Remembers the runs that it has walked, so that a long one is walked only once.
#[derive(Default)]
struct Runs<'tree> {
    /// The first operator of a run, by the id of each of the run's operators.
    first_by_id: HashMap<usize, Node<'tree>>,
}

impl<'tree> Runs<'tree> {
    /// Operators group to the left, so the earlier ones of a run are in the left operand.
    fn first_operator(&mut self, mut expression: Node<'tree>, token: Node<'tree>) -> Node<'tree> {
        if let Some(&first) = self.first_by_id.get(&token.id()) {
            return first;
        }

        let mut first = token;
        let mut ids = Vec::new();
        while let Some(left) = expression.child_by_field_name("left")
            && left.kind() == "binary_operator"
            && let Some(earlier) = left.child_by_field_name("operator")
            && earlier.kind() == token.kind()
        {
            expression = left;
            first = earlier;
            ids.push(earlier.id());
        }
        for id in ids {
            self.first_by_id.insert(id, first);
        }
        first
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each site as its operator, its offset, and the offset of the first operator of its run.
    fn sites(text: &str) -> Vec<(&str, usize, usize)> {
        let mut sites = Vec::new();
        for site in Source::parse(text).operator_sites() {
            sites.push((
                site.operator.text(),
                site.range.start,
                site.first_of_run.start,
            ));
        }
        sites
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
