//! The families of bug. Each has a file with its rule and the rule's tests.
//!
//! A rule is a function `edits(source, node) -> Vec<Edit>`. It is called on every node of a
//! program's tree, and returns the changes that the family makes at that node, which are mostly
//! none. Each change becomes one mutant. A rule need not check that its mutant compiles or fails a
//! test, since the build proves both.
//!
//! To add a family:
//!
//! 1. Copy `while_to_if.rs`, the smallest one, and declare the new module below. The kinds of node
//!    and their fields are those in tree-sitter-python's `node-types.json`.
//! 2. Add a variant at the end of [`Family`]. Its name in rows and options follows from it.
//! 3. Give it an explanation and its rule in `Family::definition`.
//!
//! Those rules are Python's. `in_braces.rs` has one for all other languages, if the family has any.
//!
//! The option `--bugs` then offers the family. No recipe takes it, since a recipe's rows must not
//! change. `docs/new-family.md` has a worked example.

mod boundary;
mod branch;
mod condition;
mod constant;
mod edit;
mod flip;
mod in_braces;
mod keyword;
mod operator;
mod variable;
mod while_to_if;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use tree_sitter::Node;

use crate::tree::Source;

pub use self::edit::Edit;
pub use self::variable::VariableSwap;

/// A kind of bug that can be put into a program.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Family {
    /// The bug that a problem set brings with each problem. It has no rule.
    Given,
    /// The paper's family, in which an operator becomes its opposite: `a + b` to `a - b`.
    Flip,
    /// An operator that the paper does not flip is changed: `a and b` to `a or b`.
    Operator,
    /// A comparison gains or loses its bound: `a < b` to `a <= b`.
    Boundary,
    /// A number is off by one: `10` to `11`.
    Constant,
    /// Another variable is used: `return a` to `return b`.
    Variable,
    /// A `return`, `break` or `continue` is forgotten: `return a` to `a`.
    Keyword,
    /// A condition is forgotten: `a or b` to `a`.
    Condition,
    /// An `elif`, an `else` or a whole `if` is forgotten.
    Branch,
    /// A loop runs only once: `while a:` to `if a:`.
    WhileToIf,
}

/// All that there is to know about a family.
struct Definition {
    explanation: &'static str,
    rule: fn(&Source<'_>, Node<'_>) -> Vec<Edit>,
}

impl Family {
    /// A few words that tell a user what the family changes.
    pub fn explain(self) -> &'static str {
        self.definition().explanation
    }

    fn definition(self) -> Definition {
        match self {
            Self::Given => Definition {
                explanation: "the problem's own buggy_solution, as in HumanEvalPack",
                rule: |_, _| Vec::new(),
            },
            Self::Flip => Definition {
                explanation: "the paper's: an operator to its opposite",
                rule: flip::edits,
            },
            Self::Operator => Definition {
                explanation: "and, or, in, is, not, //, %, ** and the bitwise operators",
                rule: operator::edits,
            },
            Self::Boundary => Definition {
                explanation: "< to <= and the like",
                rule: boundary::edits,
            },
            Self::Constant => Definition {
                explanation: "a number, off by one",
                rule: constant::edits,
            },
            Self::Variable => Definition {
                explanation: "another variable that is in scope",
                rule: variable::edits,
            },
            Self::Keyword => Definition {
                explanation: "return, break or continue removed",
                rule: keyword::edits,
            },
            Self::Condition => Definition {
                explanation: "a condition removed",
                rule: condition::edits,
            },
            Self::Branch => Definition {
                explanation: "a branch removed",
                rule: branch::edits,
            },
            Self::WhileToIf => Definition {
                explanation: "while to if",
                rule: while_to_if::edits,
            },
        }
    }
}

impl Source<'_> {
    /// The changes that one family makes. Those of a node come before those of its children.
    pub fn edits(&self, family: Family) -> Vec<Edit> {
        if let Some(table) = self.table {
            return in_braces::edits(self, table, family);
        }
        let rule = family.definition().rule;
        self.nodes().flat_map(|node| rule(self, node)).collect()
    }
}
