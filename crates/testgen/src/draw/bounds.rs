//! Works out between which bounds a cell may lie, given the values that are drawn so far.
//!
//! The bounds may be too wide, but never too narrow for a whole number that is allowed.

use crate::description::Description;
use crate::expression::{Bindings, Comparison, Expression, Measure, Quantities, Relation};
use crate::interval::{Interval, Operator};
use crate::rule::Rule;
use crate::values::Values;
use crate::variable::{Cell, VariableId};

/// A bound at or past this one is no bound. It leaves room to add and to multiply by a little.
pub(super) const FAR: i128 = 10_i128.pow(30);
/// In `A < B ≤ C ≤ 9`, the bound of A takes so many steps through cells that have no value yet.
const LOOK_AHEAD: usize = 3;
/// No more cells are looked at for one bound, however the constraints are entangled.
const MAX_VISITS: usize = 200;

/// A draft as far as it has come.
#[derive(Clone, Copy)]
pub(super) struct Partial<'a> {
    pub(super) description: &'a Description,
    pub(super) values: &'a Values,
    /// The cells that the input is known to have, with a value or not.
    pub(super) cells: &'a [Cell],
}

impl Partial<'_> {
    pub(super) fn bounds(self, measure: Measure, cell: Cell) -> Interval {
        self.estimate(&std::cell::Cell::new(0))
            .bounds(measure, cell)
    }

    /// Whether the comparisons about `cell`, which has just got its value, can still hold.
    pub(super) fn comparisons_may_hold(self, cell: Cell) -> bool {
        let visits = std::cell::Cell::new(0);
        let estimate = self.estimate(&visits).further();
        for rule in self.description.rules() {
            let Rule::Compare { any_of, .. } = rule else {
                continue;
            };
            for (_, bindings) in any_of
                .iter()
                .flat_map(|one| mentions(one, cell, self.values))
            {
                if !any_of.iter().any(|one| one.may_hold(&estimate, bindings)) {
                    return false;
                }
            }
        }
        true
    }

    fn estimate<'e>(self, visits: &'e std::cell::Cell<usize>) -> Estimate<'e>
    where
        Self: 'e,
    {
        Estimate {
            partial: self,
            steps_left: LOOK_AHEAD,
            visits,
            supposed: None,
        }
    }
}

/// Gives a cell without a value the bounds that it has for now.
#[derive(Clone, Copy)]
struct Estimate<'a> {
    partial: Partial<'a>,
    steps_left: usize,
    visits: &'a std::cell::Cell<usize>,
    /// The cell whose bounds are being searched for, and the numbers that are tried for it.
    supposed: Option<(Cell, Interval)>,
}

impl Quantities for Estimate<'_> {
    fn of_cell(&self, measure: Measure, cell: Cell) -> Option<Interval> {
        if let Some((supposed, interval)) = self.supposed
            && supposed == cell
        {
            return Some(interval);
        }
        let known = self.partial.values.of_cell(measure, cell);
        Some(known.unwrap_or_else(|| self.bounds(measure, cell)))
    }

    fn total(&self, measure: Measure, variable: VariableId) -> Interval {
        let mut cells = self
            .partial
            .cells
            .iter()
            .filter(|cell| cell.variable == variable)
            .peekable();
        if cells.peek().is_none() {
            return Interval::ALL;
        }
        let mut total = Interval::exactly(0);
        for &cell in cells {
            total = total.apply(
                Operator::Add,
                self.of_cell(measure, cell).unwrap_or(Interval::ALL),
            );
        }
        total
    }
}

impl Estimate<'_> {
    fn further(self) -> Self {
        Self {
            steps_left: self.steps_left.saturating_sub(1),
            ..self
        }
    }

    fn bounds(self, measure: Measure, cell: Cell) -> Interval {
        let mut bounds = match measure {
            Measure::Value => Interval::new(-FAR, FAR),
            Measure::Length => Interval::new(1, FAR),
        };
        self.visits.set(self.visits.get() + 1);
        if self.steps_left == 0 || self.visits.get() > MAX_VISITS {
            return bounds;
        }

        let mut entangled = Vec::new();
        for comparison in self
            .partial
            .description
            .rules()
            .filter_map(Rule::as_comparison)
        {
            for (mention, bindings) in mentions(comparison, cell, self.partial.values) {
                match self.further().plain_bounds(comparison, mention, bindings) {
                    Some(plain) => bounds = bounds.intersection(plain),
                    None => entangled.push((comparison, bindings)),
                }
            }
        }

        // A constraint under a condition is a bound once nothing lets the input off.
        let rules = self.partial.description.rules();
        for (escapes, comparison) in rules.filter_map(Rule::as_conditional) {
            for (mention, bindings) in mentions(comparison, cell, self.partial.values) {
                if !escapes
                    .iter()
                    .any(|one| one.may_hold(&self.further(), bindings))
                    && let Some(plain) = self.further().plain_bounds(comparison, mention, bindings)
                {
                    bounds = bounds.intersection(plain);
                }
            }
        }

        // A search is costly, so only the cell that is being drawn gets one.
        if self.steps_left == LOOK_AHEAD {
            for (comparison, bindings) in entangled {
                bounds = self.further().search(comparison, bindings, cell, bounds);
            }
        }
        bounds
    }

    /// The bounds that a comparison sets for a `mention` that is one of its two sides.
    fn plain_bounds(
        self,
        comparison: &Comparison,
        mention: &Expression,
        bindings: Bindings,
    ) -> Option<Interval> {
        let is_left = std::ptr::eq(mention, &comparison.left);
        let is_right = std::ptr::eq(mention, &comparison.right);
        if matches!(mention, Expression::Total(..)) || !(is_left || is_right) {
            return None;
        }

        let other_side = if is_left {
            &comparison.right
        } else {
            &comparison.left
        };
        let other = other_side
            .evaluate(&self, bindings)
            .unwrap_or(Interval::ALL);
        let gap = i128::from(comparison.relation == Relation::Less);
        Some(match comparison.relation {
            Relation::Equal => other,
            Relation::Unequal => Interval::ALL,
            _ if is_left => Interval::new(i128::MIN, other.high.saturating_sub(gap)),
            _ => Interval::new(other.low.saturating_add(gap), i128::MAX),
        })
    }

    /// Narrows `bounds` from both ends by halving, for a comparison such as `A + B ≤ N`.
    fn search(
        self,
        comparison: &Comparison,
        bindings: Bindings,
        cell: Cell,
        bounds: Interval,
    ) -> Interval {
        let may_hold = |tried: Interval| {
            self.visits.set(0);
            let supposed = Some((cell, tried));
            comparison.may_hold(&Self { supposed, ..self }, bindings)
        };
        if bounds.is_empty() {
            return bounds;
        }
        let low = first_where(bounds, |end| may_hold(Interval::new(bounds.low, end)));
        let past_high = first_where(bounds, |start| !may_hold(Interval::new(start, bounds.high)));
        Interval::new(low, past_high - 1)
    }
}

/// The first number from which on `is_reached` holds. It is one past the end if there is none.
fn first_where(range: Interval, is_reached: impl Fn(i128) -> bool) -> i128 {
    if is_reached(range.low) {
        return range.low;
    }
    if !is_reached(range.high) {
        return range.high + 1;
    }
    let mut before = range.low;
    let mut reached = range.high;
    while reached - before > 1 {
        let middle = before.midpoint(reached);
        if is_reached(middle) {
            reached = middle;
        } else {
            before = middle;
        }
    }
    reached
}

/// The parts of a comparison that take in `cell`, each with the bindings under which it does.
fn mentions<'a>(
    comparison: &'a Comparison,
    cell: Cell,
    values: &Values,
) -> Vec<(&'a Expression, Bindings)> {
    let mut mentions = Vec::new();
    comparison.for_each_part(&mut |part| match part {
        Expression::Of(_, place) => {
            if let Some(bindings) = place.bind_to(cell, values) {
                mentions.push((part, bindings));
            }
        }
        Expression::Total(_, variable) if *variable == cell.variable => {
            mentions.push((part, Bindings::default()));
        }
        _ => {}
    });
    mentions
}
