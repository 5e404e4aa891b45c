//! One attempt at an input.

mod cell;
mod contents;
mod large;

use fastrand::Rng;

use super::edges;
use super::hints::Hints;
use super::style::{Aim, Style};
use crate::description::Description;
use crate::expression::{Comparison, Expression, Measure, Relation};
use crate::format::Visitor;
use crate::rule::{GraphProperty, Rule, rows_of};
use crate::values::{Value, Values};
use crate::variable::{Cell, VariableId};

/// A generated test is small enough to keep with every problem, and to read.
const MAX_CELLS: usize = 400;
const MAX_VERTICES: i128 = 120;

pub(super) enum Failure {
    /// No draft can succeed, since nothing says what this variable may be.
    Unbounded(VariableId),
    /// The values so far leave no room for the next.
    Stuck,
    TooLarge,
    /// A large input would be about so long.
    TooManyBytes(usize),
}

pub(super) struct Draft<'a> {
    description: &'a Description,
    hints: &'a Hints,
    style: Style<'a>,
    rng: &'a mut Rng,
    /// The variables that must stay small, since the input grows with them.
    sizes: Vec<VariableId>,
    /// The most cells, and the most lines.
    room: usize,
    lines: usize,
    cells: Vec<Cell>,
    values: Values,
    earlier_numbers: Vec<i128>,
    earlier_texts: Vec<String>,
    /// Why the walk through the format was stopped.
    failure: Option<Failure>,
}

/// The walk lays out the cells, and draws only the sizes, on which the layout depends.
impl Visitor for Draft<'_> {
    fn values(&self) -> &Values {
        &self.values
    }

    fn visit(&mut self, cell: Cell, _is_packed: bool) -> Option<()> {
        self.cells.push(cell);
        if self.sizes.contains(&cell.variable) {
            self.failure = self.draw(cell).err();
        }
        (self.failure.is_none() && self.cells.len() <= self.room).then_some(())
    }

    fn end_line(&mut self) -> Option<()> {
        self.lines += 1;
        (self.lines < self.room).then_some(())
    }
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        description: &'a Description,
        hints: &'a Hints,
        style: Style<'a>,
        rng: &'a mut Rng,
    ) -> Self {
        Self {
            description,
            hints,
            style,
            rng,
            sizes: sizes(description),
            room: MAX_CELLS,
            lines: 0,
            cells: Vec::new(),
            values: Values::default(),
            earlier_numbers: Vec::new(),
            earlier_texts: Vec::new(),
            failure: None,
        }
    }

    /// The input's text, which may still break a constraint.
    pub(super) fn complete(mut self) -> Result<String, Failure> {
        let description = self.description;
        if description.format.walk(&mut self).is_none() {
            return Err(self.failure.unwrap_or(Failure::TooLarge));
        }

        self.draw_edges().ok_or(Failure::Stuck)?;
        for cell in self.drawing_order() {
            if self.values.get(cell).is_none() {
                self.draw(cell)?;
            }
        }
        self.sort_lists();
        self.mend_contents();
        description.write(&self.values).ok_or(Failure::Stuck)
    }

    /// Single values come first, since they mostly bound the lists. Each has its turn at being the
    /// first, and so the freest. Now and then they come last, to be derived from the lists.
    fn drawing_order(&mut self) -> Vec<Cell> {
        let is_single = |cell: &Cell| self.description.variable(cell.variable).dimensions == 0;
        let (mut singles, lists): (Vec<Cell>, Vec<Cell>) =
            self.cells.iter().copied().partition(is_single);
        self.rng.shuffle(&mut singles);
        let has_lists_first = matches!(self.style.aim, Aim::Anywhere)
            && self.rng.u8(..4) == 0
            && self.is_free(&lists);
        let mut order = if has_lists_first {
            [lists, singles].concat()
        } else {
            [singles, lists].concat()
        };
        // A value that must be one of some others needs no bounds. It is copied in the end.
        order.retain(|cell| !self.is_among_others(cell.variable));
        // A bound under a condition is known only after the values that the condition is about.
        let mut in_conditions = Vec::new();
        let mut under_conditions = Vec::new();
        for (escapes, comparison) in self.description.rules().filter_map(Rule::as_conditional) {
            in_conditions.extend(escapes.iter().flat_map(Comparison::variables));
            under_conditions.extend(comparison.variables());
        }
        order.sort_by_key(|Cell { variable, .. }| {
            (
                !in_conditions.contains(variable),
                under_conditions.contains(variable),
            )
        });
        order
    }

    fn cells_of(&self, variable: VariableId) -> Vec<Cell> {
        let cells = self.cells.iter().copied();
        cells.filter(|cell| cell.variable == variable).collect()
    }

    /// Whether the first of the `cells` has bounds even now.
    fn is_free(&self, cells: &[Cell]) -> bool {
        let is_bounded = |&cell: &Cell| self.bounds(Measure::Value, cell).is_ok();
        cells.first().is_some_and(is_bounded)
    }

    fn draw_edges(&mut self) -> Option<()> {
        let mut graphs = Vec::new();
        for rule in self.description.rules() {
            if let Rule::Graph(graph) = rule {
                graphs.push(graph);
            }
        }
        let Some(graph) = graphs.first() else {
            return Some(());
        };

        let vertices = graph
            .vertex_count(&self.values)
            .filter(|&count| count <= MAX_VERTICES || self.room > MAX_CELLS)?;
        let is_connected = graphs
            .iter()
            .any(|graph| graph.property == GraphProperty::Connected);
        let rows = self.cells_of(graph.ends[0]);

        let vertices = vertices.try_into().ok()?;
        let edges = if self.room > MAX_CELLS {
            edges::many_edges(vertices, rows.len(), self.rng)?
        } else {
            edges::edges(vertices, rows.len(), is_connected, self.rng)
        };
        for (row, edge) in rows.into_iter().zip(edges) {
            for (variable, vertex) in graph.ends.into_iter().zip(edge) {
                self.values
                    .set(Cell { variable, ..row }, Value::Number(vertex as i128));
            }
        }
        Some(())
    }

    /// Sorts the lists that must be in order. Drawing them in order would crowd them at one end.
    fn sort_lists(&mut self) {
        for rule in self.description.rules() {
            let Rule::Sorted {
                variable,
                is_descending,
            } = *rule
            else {
                continue;
            };
            let mut sorted = Vec::new();
            for mut row in rows_of(variable, &self.values).into_values() {
                row.sort_unstable();
                if is_descending {
                    row.reverse();
                }
                sorted.extend(row.into_iter().cloned());
            }
            let cells: Vec<Cell> = self.values.of(variable).map(|(cell, _)| cell).collect();
            for (cell, value) in cells.into_iter().zip(sorted) {
                self.values.set(cell, value);
            }
        }
    }
}

/// The format's sizes, the number of cases or of a graph's vertices, and what a string's length is
/// equal to.
pub(super) fn sizes(description: &Description) -> Vec<VariableId> {
    let mut sizes = description.format.sizes();
    sizes.extend(description.cases.as_ref().map(|cases| cases.count));
    for rule in description.rules() {
        if let Rule::Graph(graph) = rule {
            sizes.push(graph.order);
        }
        let Some(comparison) = rule.as_comparison() else {
            continue;
        };
        let mut has_length = false;
        let mut numbers = Vec::new();
        comparison.for_each_part(&mut |part| match part {
            Expression::Of(Measure::Length, _) => has_length = true,
            Expression::Of(Measure::Value, place) => numbers.push(place.variable),
            _ => {}
        });
        if has_length && comparison.relation == Relation::Equal {
            sizes.extend(numbers);
        }
    }
    sizes
}
