//! Holds an input against a description.

use std::str::Lines;

use crate::description::Description;
use crate::format::Visitor;
use crate::values::{Value, Values};
use crate::variable::Cell;

/// Why an input is none of those that a [`Description`] allows.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("does not fit the input format")]
    Format,
    /// It holds the statement's sentence.
    #[error("breaks the constraint: {0}")]
    Constraint(String),
}

impl Description {
    /// Checks that `input` has the format, and satisfies every constraint.
    pub fn check(&self, input: &str) -> Result<(), Violation> {
        let values = self.parse(input).ok_or(Violation::Format)?;
        self.check_values(&values)
    }

    pub(crate) fn check_values(&self, values: &Values) -> Result<(), Violation> {
        for constraint in &self.constraints {
            if !constraint.rule.holds(values) {
                return Err(Violation::Constraint(constraint.sentence.clone()));
            }
        }
        Ok(())
    }

    pub(crate) fn parse(&self, input: &str) -> Option<Values> {
        let mut reader = InputReader {
            description: self,
            lines: input.lines(),
            rest_of_line: None,
            was_packed: false,
            values: Values::default(),
        };
        self.format.walk(&mut reader)?;
        match reader.next_line() {
            None => Some(reader.values),
            Some(_) => None,
        }
    }
}

/// Takes each cell's value from the text. Blank lines do not count, since an empty list may or may
/// not have one.
struct InputReader<'a> {
    description: &'a Description,
    lines: Lines<'a>,
    /// It is `None` before a line's first value.
    rest_of_line: Option<&'a str>,
    /// Whether the line's last value was packed.
    was_packed: bool,
    values: Values,
}

impl<'a> InputReader<'a> {
    fn next_line(&mut self) -> Option<&'a str> {
        self.lines.find(|line| !line.trim().is_empty())
    }
}

impl Visitor for InputReader<'_> {
    fn values(&self) -> &Values {
        &self.values
    }

    fn visit(&mut self, cell: Cell, is_packed: bool) -> Option<()> {
        let mut rest = match self.rest_of_line {
            Some(rest) => rest,
            None => self.next_line()?,
        };
        if !(is_packed && self.was_packed) {
            rest = rest.trim_start();
        }

        let first = rest.chars().next().filter(|first| !first.is_whitespace())?;
        let end = if is_packed {
            first.len_utf8()
        } else {
            rest.find(char::is_whitespace).unwrap_or(rest.len())
        };
        let (word, rest) = rest.split_at(end);
        let kind = self.description.variable(cell.variable).kind;
        self.values.set(cell, Value::parse(word, kind)?);
        self.rest_of_line = Some(rest);
        self.was_packed = is_packed;
        Some(())
    }

    fn end_line(&mut self) -> Option<()> {
        self.was_packed = false;
        let rest = self.rest_of_line.take().unwrap_or_default();
        rest.trim().is_empty().then_some(())
    }
}
