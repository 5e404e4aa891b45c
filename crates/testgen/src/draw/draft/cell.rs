//! Gives one cell of a draft its value.

use super::{Draft, Failure};
use crate::draw::bounds::{FAR, Partial};
use crate::draw::numbers::{self, Neighbours};
use crate::draw::style::Aim;
use crate::draw::texts::{self, Material};
use crate::expression::Measure;
use crate::interval::Interval;
use crate::rule::Rule;
use crate::values::Value;
use crate::variable::{Cell, Kind};

const RANGE_UNDER_PROMISE: i128 = 7;
/// So many strings are tried for a cell.
const TEXT_CHOICES: usize = 40;
/// So many numbers are chosen for a cell, and then so many next to the last are tried in turn.
const CHOICES: usize = 6;
const NEIGHBOURS: i128 = 120;

impl<'a> Draft<'a> {
    fn partial(&self) -> Partial<'_> {
        Partial {
            description: self.description,
            values: &self.values,
            cells: &self.cells,
        }
    }

    pub(super) fn bounds(&self, measure: Measure, cell: Cell) -> Result<Interval, Failure> {
        let mut bounds = self.partial().bounds(measure, cell);
        if bounds.is_empty() {
            return Err(Failure::Stuck);
        }
        // In "the K-th divisor exists", the promise is K's bound, and programs check it.
        if bounds.high == FAR && self.description.promises_an_answer() {
            bounds.high = bounds.low.saturating_add(RANGE_UNDER_PROMISE);
        }
        // A bound that only follows from another missing one is a little short of `FAR`.
        if bounds.absolute().high > FAR / 1000 {
            return Err(Failure::Unbounded(cell.variable));
        }
        Ok(bounds)
    }

    pub(super) fn draw(&mut self, cell: Cell) -> Result<(), Failure> {
        if let Some(value) = self.value_from_example(cell)
            && self.try_value(cell, value)
        {
            return Ok(());
        }

        let choices = self.choices(cell);
        let is_drawn = match self.description.variable(cell.variable).kind {
            _ if !choices.is_empty() => self.draw_choice(cell, choices),
            Kind::Text => self.draw_text(cell)?,
            Kind::Integer | Kind::Decimal { .. } => self.draw_number(cell)?,
        };
        if is_drawn {
            Ok(())
        } else {
            Err(Failure::Stuck)
        }
    }

    /// Gives `cell` the value, unless a rule can already be seen to forbid it.
    fn try_value(&mut self, cell: Cell, value: Value) -> bool {
        let description = self.description;
        if !description
            .rules()
            .all(|rule| rule.allows(cell, &value, &self.values))
        {
            return false;
        }

        self.values.set(cell, value.clone());
        let repeats = description.rules().any(|rule| match rule {
            Rule::Distinct(distinct) => {
                distinct.is_about(cell.variable) && !distinct.holds(&self.values)
            }
            _ => false,
        });
        if repeats || !self.partial().comparisons_may_hold(cell) {
            self.values.remove(cell);
            return false;
        }

        match value {
            Value::Number(number) => self.earlier_numbers.push(number),
            Value::Text(text) => self.earlier_texts.push(text),
        }
        true
    }

    /// In a variation, all but one or two cells keep the example's value.
    fn value_from_example(&mut self, cell: Cell) -> Option<Value> {
        let Aim::Variation(example) = self.style.aim else {
            return None;
        };
        let value = example.get(cell)?;
        if self.rng.usize(..example.count() + 1) > 1 {
            return Some(value.clone());
        }
        match value {
            Value::Number(number) if self.rng.bool() => {
                Some(Value::Number(numbers::near(*number, self.rng)))
            }
            Value::Number(_) => None,
            Value::Text(text) => {
                let alphabet = self.alphabet(cell)?;
                Some(Value::Text(texts::vary(text, alphabet, self.rng)))
            }
        }
    }

    fn choices(&self, cell: Cell) -> &'a [Value] {
        for rule in self.description.rules() {
            if let Rule::OneOf { place, choices } = rule
                && place.bind_to(cell, &self.values).is_some()
            {
                return choices;
            }
        }
        &[]
    }

    pub(super) fn alphabet(&self, cell: Cell) -> Option<&'a [char]> {
        for rule in self.description.rules() {
            if let Rule::Alphabet { place, letters } = rule
                && place.bind_to(cell, &self.values).is_some()
            {
                return Some(letters);
            }
        }
        None
    }

    /// The value that its variable got last.
    fn previous(&self, cell: Cell) -> Option<&Value> {
        let (_, value) = self.values.of(cell.variable).next_back()?;
        Some(value)
    }

    fn draw_choice(&mut self, cell: Cell, choices: &[Value]) -> bool {
        let mut in_turn = choices.to_vec();
        match self.style.aim {
            Aim::Lowest => {}
            Aim::Highest => in_turn.reverse(),
            _ => {
                self.rng.shuffle(&mut in_turn);
                if self.rng.f64() < self.style.repetition
                    && let Some(previous) = self.previous(cell)
                {
                    in_turn.insert(0, previous.clone());
                }
            }
        }
        in_turn.into_iter().any(|value| self.try_value(cell, value))
    }

    fn draw_number(&mut self, cell: Cell) -> Result<bool, Failure> {
        let bounds = self.bounds(Measure::Value, cell)?;
        let mut number = bounds.low;
        for _ in 0..CHOICES {
            number = if self.sizes.contains(&cell.variable) {
                numbers::size(bounds, self.style, self.rng)
            } else {
                let neighbours = Neighbours {
                    earlier: &self.earlier_numbers,
                    previous: self
                        .previous(cell)
                        .and_then(|value| value.measure(Measure::Value)),
                    literals: &self.hints.numbers,
                };
                numbers::number(bounds, self.style, &neighbours, self.rng)
            };
            number = self.with_its_remainder(cell, number, bounds);
            if self.try_value(cell, Value::Number(number)) {
                return Ok(true);
            }
        }

        for distance in 1..=NEIGHBOURS {
            for neighbour in [number - distance, number + distance] {
                if bounds.contains(neighbour) && self.try_value(cell, Value::Number(neighbour)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A number near `number` that has the parity, or is the multiple, that `cell` needs.
    fn with_its_remainder(&self, cell: Cell, number: i128, bounds: Interval) -> i128 {
        for rule in self.description.rules() {
            if let Rule::Remainder {
                place,
                divisor,
                remainder,
                ..
            } = rule
                && place.bind_to(cell, &self.values).is_some()
            {
                let below = number - (number - remainder).rem_euclid(*divisor);
                let above = below.saturating_add(*divisor).min(bounds.high);
                return if bounds.contains(below) { below } else { above };
            }
        }
        number
    }

    fn draw_text(&mut self, cell: Cell) -> Result<bool, Failure> {
        let alphabet = self
            .alphabet(cell)
            .ok_or(Failure::Unbounded(cell.variable))?;
        let bounds = self.bounds(Measure::Length, cell)?;
        for attempt in 0..TEXT_CHOICES {
            // The lowest and the highest string can be had only once.
            let mut style = self.style;
            if attempt > 0 {
                style.aim = Aim::Anywhere;
            }
            let length = numbers::size(bounds, style, self.rng);
            let length = self.with_its_remainder(cell, length, bounds);
            if length > self.room as i128 {
                return Err(Failure::TooLarge);
            }

            let material = Material {
                alphabet,
                earlier: &self.earlier_texts,
                literals: &self.hints.words,
            };
            let text = texts::text(length as usize, style, &material, self.rng);
            if self.try_value(cell, Value::Text(text)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
