//! What a statement says of its inputs.

use crate::expression::Expression;
use crate::format::Format;
use crate::promise::Promise;
use crate::rule::Rule;
use crate::variable::{Kind, VariableId};

/// The inputs that a problem allows. [`Description::read`] makes one from a statement.
#[derive(Debug)]
pub struct Description {
    pub(crate) format: Format,
    pub(crate) variables: Vec<Variable>,
    pub(crate) constraints: Vec<Constraint>,
    /// If an input has several cases, the format and the constraints are those of its first line
    /// with any one of them.
    pub(crate) cases: Option<Cases>,
    pub(crate) promises: Vec<Promise>,
}

/// What holds for the cases of one input together.
#[derive(Debug)]
pub(crate) struct Cases {
    /// The number of cases, which is alone on the first line.
    pub(crate) count: VariableId,
    pub(crate) totals: Vec<TotalOverCases>,
}

/// "The sum of N over all cases is at most 10^5."
#[derive(Debug)]
pub(crate) struct TotalOverCases {
    pub(crate) sentence: String,
    pub(crate) summand: Expression,
    pub(crate) most: i128,
}

/// A name in the input format. It stands for one value, or for a list or a table of them.
#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) name: String,
    /// How many indices it takes: none, one or two.
    pub(crate) dimensions: usize,
    pub(crate) kind: Kind,
}

/// A rule, with the sentence that it comes from.
#[derive(Debug)]
pub(crate) struct Constraint {
    pub(crate) sentence: String,
    pub(crate) rule: Rule,
}

impl Description {
    /// An input that [`check`](Self::check) allows is valid only if its answer keeps these too.
    pub fn promises(&self) -> &[Promise] {
        &self.promises
    }

    pub(crate) fn promises_an_answer(&self) -> bool {
        self.promises.iter().any(Promise::is_of_existence)
    }

    pub(crate) fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.constraints.iter().map(|constraint| &constraint.rule)
    }
}
