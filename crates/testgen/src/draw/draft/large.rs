//! Completes a draft that may have a hundred thousand cells.
//!
//! Drawing each of those within its own bounds would take seconds. So only the first cells of a
//! list are drawn, and each later one is a copy. The cells of one row copy from the same row, which
//! keeps the constraints between them.

use fastrand::Rng;

use super::{Draft, Failure};
use crate::draw::style::Aim;
use crate::expression::{Expression, Measure};
use crate::rule::Rule;
use crate::values::Value;
use crate::variable::{Cell, Kind, VariableId};

/// So many cells of each list are drawn.
const DRAWN_CELLS: usize = 500;
/// The bounds of a cell whose list has a total take a look at all the others.
const MAX_CELLS_WITH_TOTAL: usize = 200;

impl Draft<'_> {
    /// The text of a valid input with at most `room` cells or letters. Its sizes are the highest
    /// that the style allows, and its other single values are chosen with this `aim`.
    pub(in crate::draw) fn complete_large(
        mut self,
        room: usize,
        aim: Aim<'static>,
    ) -> Result<String, Failure> {
        let description = self.description;
        self.room = if self.has_total() {
            MAX_CELLS_WITH_TOTAL
        } else {
            room
        };
        if description.format.walk(&mut self).is_none() {
            return Err(self.failure.unwrap_or(Failure::TooLarge));
        }
        let numbered = self.numbered_lists();
        self.draw_first_cells(aim, &numbered)?;
        let bytes = self.estimate_bytes(&numbered);
        if bytes > room {
            return Err(Failure::TooManyBytes(bytes));
        }
        self.draw_edges().ok_or(Failure::Stuck)?;
        self.count_through(&numbered)?;
        self.copy_first_cells();
        self.sort_lists();
        self.mend_contents();
        description
            .check_values(&self.values)
            .map_err(|_| Failure::Stuck)?;
        description.write(&self.values).ok_or(Failure::Stuck)
    }

    /// By how much the size that can grow most does grow in this style.
    pub(in crate::draw) fn longest_size(&self) -> i128 {
        let mut longest = 0;
        for &variable in &self.sizes {
            let cell = Cell {
                variable,
                indices: [0; 2],
            };
            if let Ok(bounds) = self.bounds(Measure::Value, cell) {
                longest = longest.max(bounds.high - bounds.low);
            }
        }
        if longest == 0 {
            self.style.growth
        } else {
            longest.min(self.style.growth)
        }
    }

    fn has_total(&self) -> bool {
        let mut has_total = false;
        for comparison in self.description.rules().filter_map(Rule::as_comparison) {
            comparison
                .for_each_part(&mut |part| has_total |= matches!(part, Expression::Total(..)));
        }
        has_total
    }

    fn draw_first_cells(
        &mut self,
        aim: Aim<'static>,
        numbered: &[VariableId],
    ) -> Result<(), Failure> {
        let is_text = |cell: &&Cell| self.description.variable(cell.variable).kind == Kind::Text;
        let texts = self.cells.iter().filter(is_text).count();
        let longest = (self.room / texts.max(1)) as i128;
        self.style.growth = self.style.growth.min(longest - 1).max(0);

        let mut drawn = vec![0; self.description.variables.len()];
        for cell in self.drawing_order() {
            let drawn = &mut drawn[cell.variable.0];
            if *drawn < DRAWN_CELLS
                && self.values.get(cell).is_none()
                && !numbered.contains(&cell.variable)
            {
                *drawn += 1;
                let is_single = self.description.variable(cell.variable).dimensions == 0;
                self.style.aim = if is_single { aim } else { Aim::Uniform };
                self.draw(cell)?;
            }
        }
        Ok(())
    }

    /// About how long the text will be, so that no time goes into one that is too long.
    fn estimate_bytes(&self, numbered: &[VariableId]) -> usize {
        let mut bytes = 0;
        for part in self.description.format.parts() {
            let variable = part.place.variable;
            let kind = self.description.variable(variable).kind;
            let lengths =
                Vec::from_iter(self.values.of(variable).map(|(_, it)| it.write(kind).len()));
            let cells = self.cells_of(variable).len();
            if numbered.contains(&variable) {
                bytes += cells * cells.to_string().len();
            } else {
                bytes += cells * lengths.iter().sum::<usize>() / lengths.len().max(1);
            }
            if !part.is_packed {
                bytes += cells;
            }
        }
        bytes
    }

    fn copy_first_cells(&mut self) {
        let mut drawn = Vec::new();
        for variable in (0..self.description.variables.len()).map(VariableId) {
            let first = self.values.of(variable).take(DRAWN_CELLS);
            drawn.push(Vec::from_iter(first.map(|(_, value)| value.clone())));
        }

        let salt = self.rng.u64(..);
        for &cell in &self.cells {
            let [row, column] = cell.indices.map(i64::cast_unsigned);
            let mut of_place = Rng::with_seed(salt ^ row ^ (column << 32));
            if self.values.get(cell).is_none()
                && let Some(value) = of_place.choice(&drawn[cell.variable.0])
            {
                self.values.set(cell, value.clone());
            }
        }
    }

    /// The lists whose values are not drawn but numbered: the ends of edges, and the first list of
    /// each tuple that must not repeat if it is long.
    fn numbered_lists(&self) -> Vec<VariableId> {
        let mut lists = Vec::new();
        for rule in self.description.rules() {
            if let Rule::Graph(graph) = rule {
                lists.extend(graph.ends);
            } else if let Rule::Distinct(distinct) = rule {
                let firsts = distinct.tuples.iter().filter_map(|tuple| tuple.first());
                lists.extend(firsts.filter(|&&list| self.cells_of(list).len() > DRAWN_CELLS));
            }
        }
        lists
    }

    /// Gives each of the `lists` that is still empty the lowest numbers that it can have, in any
    /// order.
    fn count_through(&mut self, lists: &[VariableId]) -> Result<(), Failure> {
        for &list in lists {
            let cells = self.cells_of(list);
            let Some(&first) = cells
                .first()
                .filter(|&&first| self.values.get(first).is_none())
            else {
                continue;
            };
            let lowest = self.bounds(Measure::Value, first)?.low;
            let mut numbers = Vec::from_iter((lowest..).take(cells.len()));
            self.rng.shuffle(&mut numbers);
            for (cell, number) in cells.into_iter().zip(numbers) {
                self.values.set(cell, Value::Number(number));
            }
        }
        Ok(())
    }
}
