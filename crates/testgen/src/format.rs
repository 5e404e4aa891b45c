//! The order in which an input's values stand on its lines.

use crate::expression::{Bindings, Expression, Place};
use crate::interval::Operator;
use crate::values::{Value, Values};
use crate::variable::{Cell, VariableId};

/// The index of a repeated line. It is no letter that a statement could use.
pub(crate) const ROW: char = '↓';

/// No line is repeated more often, and none has more values.
const MAX_COUNT: i64 = 5_000_000;

#[derive(Debug)]
pub(crate) struct Format {
    pub(crate) blocks: Vec<Block>,
}

/// Lines that stand once, or once for each of `rows`.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) lines: Vec<Vec<Part>>,
    /// The numbers for which [`ROW`] stands in the lines.
    pub(crate) rows: Option<Span>,
}

/// One value, or a run of them such as `A_1 ... A_N`.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    /// The first value.
    pub(crate) place: Place,
    /// In a run, the last subscript counts up to this.
    pub(crate) last: Option<Expression>,
    /// Whether each value is one character, with no space between it and its like.
    pub(crate) is_packed: bool,
    /// A part of a query stands only in the queries of its form.
    pub(crate) form: Option<QueryForm>,
}

/// The queries whose line starts with this `number`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct QueryForm {
    /// The list of the numbers with which all queries start.
    pub(crate) tag: VariableId,
    pub(crate) number: i128,
}

#[derive(Debug)]
pub(crate) struct Span {
    pub(crate) first: Expression,
    pub(crate) last: Expression,
}

/// Reads or draws an input, as a [`Format`] leads it through the cells.
pub(crate) trait Visitor {
    /// The values so far, from which the sizes are taken.
    fn values(&self) -> &Values;

    /// These two return `None` to stop the walk.
    fn visit(&mut self, cell: Cell, is_packed: bool) -> Option<()>;
    fn end_line(&mut self) -> Option<()>;
}

impl Format {
    /// Returns `None` if the visitor stopped, or a size made no sense.
    pub(crate) fn walk(&self, visitor: &mut impl Visitor) -> Option<()> {
        for block in &self.blocks {
            let mut rows = 0..=0;
            if let Some(span) = &block.rows {
                let first = span.first.index(visitor.values(), Bindings::default())?;
                rows = first..=last_index(first, &span.last, visitor, Bindings::default())?;
            }
            for row in rows {
                for line in &block.lines {
                    for part in line {
                        part.walk(visitor, Bindings::of(ROW, row))?;
                    }
                    visitor.end_line()?;
                }
            }
        }
        Some(())
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.blocks
            .iter()
            .flat_map(|block| block.lines.iter().flatten())
    }

    /// Whether a list has as many values as there are numbers in `range`. Only the usual ways to
    /// write that are known: the same two ends, or `0` to `N-1` beside `1` to `N`.
    pub(crate) fn has_as_many(&self, list: VariableId, range: &[Expression; 2]) -> bool {
        let [first, last] = range;
        for block in &self.blocks {
            for part in block.lines.iter().flatten() {
                if part.place.variable != list || part.place.subscripts.len() != 1 {
                    continue;
                }
                return match (&block.rows, &part.last) {
                    (Some(rows), _) => count(&rows.first, &rows.last) == count(first, last),
                    (None, Some(end)) => {
                        count(&part.place.subscripts[0], end) == count(first, last)
                    }
                    (None, None) => false,
                };
            }
        }
        false
    }

    /// The variables that say how many values there are.
    pub(crate) fn sizes(&self) -> Vec<VariableId> {
        let mut ends: Vec<&Expression> = Vec::new();
        for block in &self.blocks {
            ends.extend(block.rows.as_ref().map(|span| &span.last));
        }
        ends.extend(self.parts().filter_map(|part| part.last.as_ref()));

        let mut sizes = Vec::from_iter(self.parts().filter_map(|part| Some(part.form?.tag)));
        for end in ends {
            end.for_each_part(&mut |part| {
                if let Expression::Of(_, place) = part {
                    sizes.push(place.variable);
                }
            });
        }
        sizes
    }
}

impl Part {
    fn walk(&self, visitor: &mut impl Visitor, bindings: Bindings) -> Option<()> {
        let mut cell = self.place.cell(visitor.values(), bindings)?;
        if let Some(QueryForm { tag, number }) = self.form {
            let tag_cell = Cell {
                variable: tag,
                ..cell
            };
            if *visitor.values().get(tag_cell)? != Value::Number(number) {
                return Some(());
            }
        }
        let Some(last) = &self.last else {
            return visitor.visit(cell, self.is_packed);
        };

        let position = self.place.subscripts.len().checked_sub(1)?;
        let first = cell.indices[position];
        for index in first..=last_index(first, last, visitor, bindings)? {
            cell.indices[position] = index;
            visitor.visit(cell, self.is_packed)?;
        }
        Some(())
    }
}

fn last_index(
    first: i64,
    last: &Expression,
    visitor: &impl Visitor,
    bindings: Bindings,
) -> Option<i64> {
    let last = last.index(visitor.values(), bindings)?;
    let count = last.checked_sub(first)?.checked_add(1)?;
    (0..=MAX_COUNT).contains(&count).then_some(last)
}

/// A formula for how many numbers there are from `first` to `last`.
fn count(first: &Expression, last: &Expression) -> Expression {
    match (first, last) {
        (Expression::Number(1), _) => last.clone(),
        (Expression::Number(0), Expression::Binary(size, Operator::Subtract, one))
            if **one == Expression::Number(1) =>
        {
            (**size).clone()
        }
        _ => {
            let steps = Expression::binary(last.clone(), Operator::Subtract, first.clone());
            Expression::binary(steps, Operator::Add, Expression::Number(1))
        }
    }
}
