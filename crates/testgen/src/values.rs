//! The values of one input.

use crate::expression::{Measure, Quantities};
use crate::interval::Interval;
use crate::variable::{Cell, Indices, Kind, VariableId};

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

/// For each variable, its values in the order of their indices.
#[derive(Debug, Clone, Default)]
pub(crate) struct Values(Vec<Vec<(Indices, Value)>>);

impl Values {
    pub(crate) fn get(&self, cell: Cell) -> Option<&Value> {
        let list = self.0.get(cell.variable.0)?;
        Some(&list[place_of(cell.indices, list).ok()?].1)
    }

    pub(crate) fn set(&mut self, cell: Cell, value: Value) {
        if self.0.len() <= cell.variable.0 {
            self.0.resize_with(cell.variable.0 + 1, Vec::new);
        }
        let list = &mut self.0[cell.variable.0];
        match place_of(cell.indices, list) {
            Ok(place) => list[place].1 = value,
            Err(place) => list.insert(place, (cell.indices, value)),
        }
    }

    pub(crate) fn remove(&mut self, cell: Cell) {
        if let Some(list) = self.0.get_mut(cell.variable.0)
            && let Ok(place) = place_of(cell.indices, list)
        {
            list.remove(place);
        }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> {
        let variables = (0..self.0.len()).map(VariableId);
        variables
            .flat_map(|variable| self.of(variable))
            .map(|(cell, _)| cell)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// A variable's values, in the order of their indices.
    pub(crate) fn of(
        &self,
        variable: VariableId,
    ) -> impl DoubleEndedIterator<Item = (Cell, &Value)> {
        let list = self.0.get(variable.0).map_or(&[][..], Vec::as_slice);
        list.iter()
            .map(move |&(indices, ref value)| (Cell { variable, indices }, value))
    }
}

/// Where `indices` are in a variable's `list`, or else where they belong. Most lists are filled in
/// order and have no gaps, which spares the search.
fn place_of(indices: Indices, list: &[(Indices, Value)]) -> Result<usize, usize> {
    let (Some((first, _)), Some((last, _))) = (list.first(), list.last()) else {
        return Err(0);
    };
    if indices > *last {
        return Err(list.len());
    }
    let without_gaps = indices[0].wrapping_sub(first[0]) as usize;
    if list
        .get(without_gaps)
        .is_some_and(|(own, _)| *own == indices)
    {
        return Ok(without_gaps);
    }
    list.binary_search_by_key(&indices, |&(own, _)| own)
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
