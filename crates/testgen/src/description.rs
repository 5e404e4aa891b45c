//! What a statement says of its inputs.

use crate::format::Format;
use crate::rule::Rule;
use crate::variable::{Kind, VariableId};

/// The inputs that a problem allows. [`Description::read`] makes one from a statement.
#[derive(Debug)]
pub struct Description {
    pub(crate) format: Format,
    pub(crate) variables: Vec<Variable>,
    pub(crate) constraints: Vec<Constraint>,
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
    pub(crate) fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.constraints.iter().map(|constraint| &constraint.rule)
    }
}
