//! The values of one input.

use std::collections::BTreeMap;

use crate::expression::{Measure, Quantities};
use crate::interval::Interval;
use crate::variable::{Cell, Kind, VariableId};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Value {
    Number(i128),
    Text(String),
}

impl Value {
    pub(crate) fn parse(word: &str, kind: Kind) -> Option<Self> {
        match kind {
            Kind::Integer => word.parse().ok().map(Self::Number),
            Kind::Decimal { places } => {
                let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
                let width = places as usize;
                if fraction.len() > width {
                    return None;
                }
                let digits = format!("{whole}{fraction:0<width$}");
                digits.parse().ok().map(Self::Number)
            }
            Kind::Text => Some(Self::Text(word.to_owned())),
        }
    }

    /// The value as an input has it.
    pub(crate) fn write(&self, kind: Kind) -> String {
        match (self, kind) {
            (Self::Number(number), Kind::Decimal { places }) => {
                let sign = if *number < 0 { "-" } else { "" };
                let unit = 10_u128.pow(places);
                let whole = number.unsigned_abs() / unit;
                let fraction = number.unsigned_abs() % unit;
                format!("{sign}{whole}.{fraction:0width$}", width = places as usize)
            }
            (Self::Number(number), _) => number.to_string(),
            (Self::Text(text), _) => text.clone(),
        }
    }

    /// A number's value or a text's length. Neither has the other.
    pub(crate) fn measure(&self, measure: Measure) -> Option<i128> {
        match (self, measure) {
            (Self::Number(number), Measure::Value) => Some(*number),
            (Self::Text(text), Measure::Length) => Some(text.chars().count() as i128),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Values(BTreeMap<Cell, Value>);

impl Values {
    pub(crate) fn get(&self, cell: Cell) -> Option<&Value> {
        self.0.get(&cell)
    }

    pub(crate) fn set(&mut self, cell: Cell, value: Value) {
        self.0.insert(cell, value);
    }

    pub(crate) fn remove(&mut self, cell: Cell) {
        self.0.remove(&cell);
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// A variable's values, in the order of their indices.
    pub(crate) fn of(
        &self,
        variable: VariableId,
    ) -> impl DoubleEndedIterator<Item = (Cell, &Value)> {
        let first = Cell {
            variable,
            indices: [i64::MIN; 2],
        };
        let last = Cell {
            variable,
            indices: [i64::MAX; 2],
        };
        let values = self.0.range(first..=last);
        values.map(|(&cell, value)| (cell, value))
    }
}

impl Quantities for Values {
    fn of_cell(&self, measure: Measure, cell: Cell) -> Option<Interval> {
        Some(Interval::exactly(self.get(cell)?.measure(measure)?))
    }

    fn total(&self, measure: Measure, variable: VariableId) -> Interval {
        let mut total: i128 = 0;
        for (_, value) in self.of(variable) {
            total = total.saturating_add(value.measure(measure).unwrap_or(0));
        }
        Interval::exactly(total)
    }
}
