//! Formulas over an input's values, such as `A_i + 1 ≤ |S|`.

use crate::interval::{Interval, Operator};
use crate::variable::{Cell, VariableId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Expression {
    Number(i128),
    /// A letter such as `i`, which stands for every index.
    Index(char),
    Of(Measure, Place),
    /// The sum over all values of a variable.
    Total(Measure, VariableId),
    Absolute(Box<Expression>),
    Binary(Box<Expression>, Operator, Box<Expression>),
}

/// The number that a formula takes from a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Value,
    Length,
}

/// A variable with its subscripts, such as `A_{i+1}`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) variable: VariableId,
    pub(crate) subscripts: Vec<Expression>,
}

/// What is known of an input's numbers.
pub(crate) trait Quantities {
    /// It is `None` if the input has no such cell.
    fn of_cell(&self, measure: Measure, cell: Cell) -> Option<Interval>;

    fn total(&self, measure: Measure, variable: VariableId) -> Interval;
}

/// The numbers for which index letters stand. A place has at most two.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Bindings([Option<(char, i64)>; 2]);

impl Bindings {
    pub(crate) fn of(letter: char, index: i64) -> Self {
        Self([Some((letter, index)), None])
    }

    fn get(self, wanted: char) -> Option<i64> {
        let (_, index) = self
            .0
            .into_iter()
            .flatten()
            .find(|&(letter, _)| letter == wanted)?;
        Some(index)
    }
}

impl Expression {
    pub(crate) fn binary(left: Self, operator: Operator, right: Self) -> Self {
        Self::Binary(Box::new(left), operator, Box::new(right))
    }

    /// It is `None` if it names a cell that the input lacks, as `A_{i+1}` does at the end.
    pub(crate) fn evaluate(&self, known: &dyn Quantities, bindings: Bindings) -> Option<Interval> {
        match self {
            Self::Number(number) => Some(Interval::exactly(*number)),
            Self::Index(letter) => Some(Interval::exactly(bindings.get(*letter)?.into())),
            Self::Of(measure, place) => known.of_cell(*measure, place.cell(known, bindings)?),
            Self::Total(measure, variable) => Some(known.total(*measure, *variable)),
            Self::Absolute(inner) => Some(inner.evaluate(known, bindings)?.absolute()),
            Self::Binary(left, operator, right) => {
                let left = left.evaluate(known, bindings)?;
                Some(left.apply(*operator, right.evaluate(known, bindings)?))
            }
        }
    }

    /// Its value as an index, if that is certain.
    pub(crate) fn index(&self, known: &dyn Quantities, bindings: Bindings) -> Option<i64> {
        self.evaluate(known, bindings)?.only()?.try_into().ok()
    }

    /// Calls `visit` on itself and on all that it is made of, subscripts included.
    pub(crate) fn for_each_part<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Number(_) | Self::Index(_) | Self::Total(..) => {}
            Self::Of(_, place) => {
                for subscript in &place.subscripts {
                    subscript.for_each_part(visit);
                }
            }
            Self::Absolute(inner) => inner.for_each_part(visit),
            Self::Binary(left, _, right) => {
                left.for_each_part(visit);
                right.for_each_part(visit);
            }
        }
    }

    /// The letter and the offset of a subscript such as `i` or `i+1`.
    pub(crate) fn as_shifted_index(&self) -> Option<(char, i64)> {
        match self {
            Self::Index(letter) => Some((*letter, 0)),
            Self::Binary(left, operator, right) => {
                let (Self::Index(letter), Self::Number(offset)) = (&**left, &**right) else {
                    return None;
                };
                let offset = i64::from(i32::try_from(*offset).ok()?);
                match operator {
                    Operator::Add => Some((*letter, offset)),
                    Operator::Subtract => Some((*letter, -offset)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

impl Place {
    pub(crate) fn cell(&self, known: &dyn Quantities, bindings: Bindings) -> Option<Cell> {
        let mut indices = [0; 2];
        for (index, subscript) in indices.iter_mut().zip(&self.subscripts) {
            *index = subscript.index(known, bindings)?;
        }
        Some(Cell {
            variable: self.variable,
            indices,
        })
    }

    /// The bindings under which this place is `cell`, if there are any.
    pub(crate) fn bind_to(&self, cell: Cell, known: &dyn Quantities) -> Option<Bindings> {
        if self.variable != cell.variable {
            return None;
        }
        let mut bindings = Bindings::default();
        for (position, subscript) in self.subscripts.iter().enumerate() {
            if let Some((letter, offset)) = subscript.as_shifted_index() {
                bindings.0[position] = Some((letter, cell.indices[position].checked_sub(offset)?));
            }
        }
        (self.cell(known, bindings)? == cell).then_some(bindings)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
}

/// Two sides and their relation. A statement's `>` and `≥` are turned round.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Comparison {
    pub(crate) left: Expression,
    pub(crate) relation: Relation,
    pub(crate) right: Expression,
}

impl Comparison {
    /// The comparison that holds where this one does not.
    pub(crate) fn negated(self) -> Self {
        let (left, relation, right) = match self.relation {
            Relation::Less => (self.right, Relation::AtMost, self.left),
            Relation::AtMost => (self.right, Relation::Less, self.left),
            Relation::Equal => (self.left, Relation::Unequal, self.right),
            Relation::Unequal => (self.left, Relation::Equal, self.right),
        };
        Self {
            left,
            relation,
            right,
        }
    }

    /// Whether it holds for all numbers that are possible. It does if it names a missing cell.
    pub(crate) fn must_hold(&self, known: &dyn Quantities, bindings: Bindings) -> bool {
        let Some((left, right)) = self.sides(known, bindings) else {
            return true;
        };
        match self.relation {
            Relation::Less => left.high < right.low,
            Relation::AtMost => left.high <= right.low,
            Relation::Equal => left == right && left.only().is_some(),
            Relation::Unequal => left.intersection(right).is_empty(),
        }
    }

    /// Whether it holds for some numbers that are possible.
    pub(crate) fn may_hold(&self, known: &dyn Quantities, bindings: Bindings) -> bool {
        let Some((left, right)) = self.sides(known, bindings) else {
            return true;
        };
        match self.relation {
            Relation::Less => left.low < right.high,
            Relation::AtMost => left.low <= right.high,
            Relation::Equal => !left.intersection(right).is_empty(),
            Relation::Unequal => left != right || left.only().is_none(),
        }
    }

    pub(crate) fn for_each_part<'a>(&'a self, visit: &mut impl FnMut(&'a Expression)) {
        self.left.for_each_part(visit);
        self.right.for_each_part(visit);
    }

    pub(crate) fn variables(&self) -> Vec<VariableId> {
        let mut variables = Vec::new();
        self.for_each_part(&mut |part| {
            if let Expression::Of(_, place) = part {
                variables.push(place.variable);
            }
        });
        variables
    }

    fn sides(&self, known: &dyn Quantities, bindings: Bindings) -> Option<(Interval, Interval)> {
        let left = self.left.evaluate(known, bindings)?;
        Some((left, self.right.evaluate(known, bindings)?))
    }
}
