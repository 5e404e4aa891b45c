//! Holds an input against a description.

use std::iter;

use crate::description::{Cases, Description};
use crate::expression::Bindings;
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
        if let Some(cases) = &self.cases {
            return self.check_cases(cases, input);
        }
        let values = self.parse(input).ok_or(Violation::Format)?;
        self.check_values(&values)
    }

    fn check_cases(&self, cases: &Cases, input: &str) -> Result<(), Violation> {
        let mut lines = lines_of(input);
        let first_line = lines.next().ok_or(Violation::Format)?;
        let count: usize = first_line.trim().parse().map_err(|_| Violation::Format)?;

        let mut sums = vec![0_i128; cases.totals.len()];
        for _ in 0..count.max(1) {
            let case = self.read_lines(&mut iter::once(first_line).chain(&mut lines));
            let values = case.ok_or(Violation::Format)?;
            self.check_values(&values)?;
            for (sum, total) in sums.iter_mut().zip(&cases.totals) {
                let summand = total.summand.evaluate(&values, Bindings::default());
                *sum = sum.saturating_add(summand.ok_or(Violation::Format)?.high);
                if *sum > total.most {
                    return Err(Violation::Constraint(total.sentence.clone()));
                }
            }
        }
        match lines.next() {
            None if count > 0 => Ok(()),
            _ => Err(Violation::Format),
        }
    }

    pub(crate) fn check_values(&self, values: &Values) -> Result<(), Violation> {
        for constraint in &self.constraints {
            if !constraint.rule.holds(values) {
                return Err(Violation::Constraint(constraint.sentence.clone()));
            }
        }
        Ok(())
    }

    /// The values of an input that has no more than one case.
    pub(crate) fn parse(&self, input: &str) -> Option<Values> {
        let mut lines = lines_of(input);
        let values = self.read_lines(&mut lines)?;
        lines.next().is_none().then_some(values)
    }

    /// Takes as many lines as the format has.
    fn read_lines(&self, lines: &mut dyn Iterator<Item = &str>) -> Option<Values> {
        let mut reader = InputReader {
            description: self,
            lines,
            rest_of_line: None,
            was_packed: false,
            values: Values::default(),
        };
        self.format.walk(&mut reader)?;
        Some(reader.values)
    }
}

/// Blank lines do not count, since an empty list may or may not have one.
fn lines_of(input: &str) -> impl Iterator<Item = &str> {
    input.lines().filter(|line| !line.trim().is_empty())
}

/// Takes each cell's value from the text.
struct InputReader<'r, 'a> {
    description: &'r Description,
    lines: &'r mut dyn Iterator<Item = &'a str>,
    /// It is `None` before a line's first value.
    rest_of_line: Option<&'a str>,
    /// Whether the line's last value was packed.
    was_packed: bool,
    values: Values,
}

impl Visitor for InputReader<'_, '_> {
    fn values(&self) -> &Values {
        &self.values
    }

    fn visit(&mut self, cell: Cell, is_packed: bool) -> Option<()> {
        let mut rest = match self.rest_of_line {
            Some(rest) => rest,
            None => self.lines.next()?,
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
