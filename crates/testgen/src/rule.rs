//! The kinds of constraint, and whether an input's values satisfy one.

use std::collections::{BTreeMap, HashSet};

use crate::content::Content;
use crate::expression::{Bindings, Comparison, Expression, Measure, Place, Relation};
use crate::values::{Value, Values};
use crate::variable::{Cell, VariableId};

/// A rule with a [`Place`] such as `A_i` is about each cell that the place can stand for.
#[derive(Debug)]
pub(crate) enum Rule {
    /// At least one of the comparisons holds. Nearly always there is just one.
    Compare {
        any_of: Vec<Comparison>,
        /// A place that has all their index letters, if they have any.
        anchor: Option<Place>,
    },
    /// Parity, or being a multiple.
    Remainder {
        measure: Measure,
        place: Place,
        divisor: i128,
        remainder: i128,
    },
    OneOf {
        place: Place,
        choices: Vec<Value>,
    },
    Alphabet {
        place: Place,
        letters: Vec<char>,
    },
    Distinct(Distinct),
    /// A list is in order, or each row of a table is.
    Sorted {
        variable: VariableId,
        is_descending: bool,
    },
    Graph(Graph),
    Content(Content),
}

/// No value or tuple occurs twice.
#[derive(Debug)]
pub(crate) struct Distinct {
    /// `[[A], [B]]` pools the values of two variables, and `[[x, y]]` is about pairs `(x_i, y_i)`.
    pub(crate) tuples: Vec<Vec<VariableId>>,
    /// Whether each row of a table stands by itself.
    pub(crate) is_by_row: bool,
}

/// Two lists are the ends of the edges of an undirected graph, whose vertices count from 1.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Graph {
    pub(crate) ends: [VariableId; 2],
    /// The number of vertices.
    pub(crate) order: VariableId,
    pub(crate) property: GraphProperty,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum GraphProperty {
    NoLoops,
    NoRepeatedEdges,
    Connected,
    NoCycles,
}

impl Rule {
    pub(crate) fn holds(&self, values: &Values) -> bool {
        match self {
            Self::Compare { any_of, anchor } => {
                let all_bindings = match anchor {
                    Some(place) => bindings_of(place, values),
                    None => vec![Bindings::default()],
                };
                all_bindings
                    .into_iter()
                    .all(|bindings| any_of.iter().any(|one| one.must_hold(values, bindings)))
            }
            Self::Remainder { place, .. }
            | Self::OneOf { place, .. }
            | Self::Alphabet { place, .. } => values
                .of(place.variable)
                .all(|(cell, value)| self.allows(cell, value, values)),
            Self::Distinct(distinct) => distinct.holds(values),
            Self::Sorted {
                variable,
                is_descending,
            } => rows_of(*variable, values).values().all(|row| {
                if *is_descending {
                    row.iter().rev().is_sorted()
                } else {
                    row.is_sorted()
                }
            }),
            Self::Graph(graph) => graph.holds(values),
            Self::Content(content) => content.holds(values),
        }
    }

    /// Whether `cell` may have `value`, by a rule that is about single values. Other rules say yes.
    pub(crate) fn allows(&self, cell: Cell, value: &Value, values: &Values) -> bool {
        let is_about_cell = |place: &Place| place.bind_to(cell, values).is_some();
        match self {
            Self::Remainder {
                measure,
                place,
                divisor,
                remainder,
            } if is_about_cell(place) => value
                .measure(*measure)
                .is_some_and(|number| number.rem_euclid(*divisor) == *remainder),
            Self::OneOf { place, choices } if is_about_cell(place) => choices.contains(value),
            Self::Alphabet { place, letters } if is_about_cell(place) => match value {
                Value::Text(text) => text.chars().all(|letter| letters.contains(&letter)),
                Value::Number(_) => false,
            },
            _ => true,
        }
    }

    /// The comparison of a rule that is nothing more.
    pub(crate) fn as_comparison(&self) -> Option<&Comparison> {
        match self {
            Self::Compare { any_of, .. } if any_of.len() == 1 => any_of.first(),
            _ => None,
        }
    }

    /// For a constraint under a condition: the comparisons that let an input off, and the one that
    /// it must otherwise satisfy. Tuples that differ give neither a bound nor an order.
    pub(crate) fn as_conditional(&self) -> Option<(&[Comparison], &Comparison)> {
        let Self::Compare { any_of, .. } = self else {
            return None;
        };
        let (last, escapes) = any_of.split_last()?;
        (!escapes.is_empty() && last.relation != Relation::Unequal).then_some((escapes, last))
    }

    /// The rule that one of the comparisons holds. It is `None` if checking it would take a loop
    /// within a loop: if no one place has all their index letters, or each value is set against a
    /// sum.
    pub(crate) fn compare(any_of: Vec<Comparison>) -> Option<Self> {
        let mut letters = Vec::new();
        let mut places = Vec::new();
        let mut has_total = false;
        for comparison in &any_of {
            comparison.for_each_part(&mut |part| match part {
                Expression::Index(letter) => letters.push(*letter),
                Expression::Of(_, place) => places.push(place),
                Expression::Total(..) => has_total = true,
                _ => {}
            });
        }

        let mut anchor = None;
        if !letters.is_empty() {
            let place = places.into_iter().find(|place| has_all(place, &letters))?;
            anchor = Some(place.clone());
        }
        if has_total && anchor.is_some() {
            return None;
        }
        Some(Self::Compare { any_of, anchor })
    }
}

fn has_all(place: &Place, letters: &[char]) -> bool {
    let subscripts = &place.subscripts;
    letters
        .iter()
        .all(|&letter| subscripts.contains(&Expression::Index(letter)))
}

fn bindings_of(place: &Place, values: &Values) -> Vec<Bindings> {
    values
        .of(place.variable)
        .filter_map(|(cell, _)| place.bind_to(cell, values))
        .collect()
}

/// The rows of a table. A list is one row.
pub(crate) fn rows_of(variable: VariableId, values: &Values) -> BTreeMap<i64, Vec<&Value>> {
    let is_table = values.of(variable).any(|(cell, _)| cell.indices[1] != 0);
    let mut rows = BTreeMap::<i64, Vec<&Value>>::new();
    for (cell, value) in values.of(variable) {
        let row = if is_table { cell.indices[0] } else { 0 };
        rows.entry(row).or_default().push(value);
    }
    rows
}

impl Distinct {
    pub(crate) fn is_about(&self, variable: VariableId) -> bool {
        self.tuples.iter().any(|tuple| tuple.contains(&variable))
    }

    /// A tuple that is not complete yet is passed over.
    pub(crate) fn holds(&self, values: &Values) -> bool {
        let mut seen = HashSet::new();
        for tuple in &self.tuples {
            for (cell, _) in tuple.iter().take(1).flat_map(|&first| values.of(first)) {
                let members: Option<Vec<&Value>> = tuple
                    .iter()
                    .map(|&variable| values.get(Cell { variable, ..cell }))
                    .collect();
                let row = self.is_by_row.then_some(cell.indices[0]);
                if members.is_some() && !seen.insert((row, members)) {
                    return false;
                }
            }
        }
        true
    }
}

impl Graph {
    pub(crate) fn vertex_count(&self, values: &Values) -> Option<i128> {
        let (_, order) = values.of(self.order).next()?;
        order.measure(Measure::Value)
    }

    fn holds(&self, values: &Values) -> bool {
        let [from, to] = self.ends;
        let mut edges = Vec::new();
        for ((_, one), (_, other)) in values.of(from).zip(values.of(to)) {
            edges.push([one.min(other), one.max(other)]);
        }

        match self.property {
            GraphProperty::NoLoops => edges.iter().all(|[one, other]| one != other),
            GraphProperty::NoRepeatedEdges => HashSet::<_>::from_iter(&edges).len() == edges.len(),
            GraphProperty::Connected => {
                self.vertex_count(values) == Some(spanning_edges(&edges) as i128 + 1)
            }
            GraphProperty::NoCycles => spanning_edges(&edges) == edges.len(),
        }
    }
}

/// How many of the edges join two parts that the earlier ones left apart.
fn spanning_edges(edges: &[[&Value; 2]]) -> usize {
    let mut parents = BTreeMap::new();
    for &[one, other] in edges {
        let one = root_of(one, &mut parents);
        let other = root_of(other, &mut parents);
        if one != other {
            parents.insert(one, other);
        }
    }
    parents.len()
}

/// Follows the parents from `vertex`, and halves that path for the next time.
fn root_of<'a>(mut vertex: &'a Value, parents: &mut BTreeMap<&'a Value, &'a Value>) -> &'a Value {
    while let Some(&parent) = parents.get(vertex) {
        let Some(&grandparent) = parents.get(parent) else {
            return parent;
        };
        parents.insert(vertex, grandparent);
        vertex = grandparent;
    }
    vertex
}
