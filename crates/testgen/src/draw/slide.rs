//! The inputs that differ from one input in one number alone.

use std::ops::RangeInclusive;

use super::bounds::{FAR, Partial};
use super::draft::sizes;
use crate::description::Description;
use crate::expression::Measure;
use crate::values::{Value, Values};
use crate::variable::Cell;

/// An input in which one number can be set.
pub struct Slide<'a> {
    description: &'a Description,
    values: Values,
    cell: Cell,
    /// The number that the input has.
    pub start: i128,
    /// No number outside it gives a valid input.
    pub range: RangeInclusive<i128>,
}

impl<'a> Slide<'a> {
    /// A slide for each number of `input` that can change while the others stay.
    pub(super) fn all_of(description: &'a Description, input: &str) -> Vec<Self> {
        let Some(values) = description.parse(input) else {
            return Vec::new();
        };
        let cells: Vec<Cell> = values.cells().collect();
        let sizes = sizes(description);

        let mut slides = Vec::new();
        for &cell in cells.iter().filter(|cell| !sizes.contains(&cell.variable)) {
            let Some(&Value::Number(start)) = values.get(cell) else {
                continue;
            };
            let mut values = values.clone();
            values.remove(cell);
            let others = Partial {
                description,
                values: &values,
                cells: &cells,
            };
            let bounds = others.bounds(Measure::Value, cell);
            if bounds.low < bounds.high && bounds.absolute().high < FAR {
                slides.push(Self {
                    description,
                    values,
                    cell,
                    start,
                    range: bounds.low..=bounds.high,
                });
            }
        }
        slides
    }

    /// The input with this `number`, if that is valid.
    pub fn at(&self, number: i128) -> Option<String> {
        let mut values = self.values.clone();
        values.set(self.cell, Value::Number(number));
        let input = self.description.write(&values)?;
        self.description.check(&input).is_ok().then_some(input)
    }
}
