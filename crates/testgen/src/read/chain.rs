//! Turns a chain such as `1 ≤ A_i < B_i ≤ N` into rules.

use super::math::{Chain, Name, Sign, Term};
use super::scope::{Scope, letters_of, split_subscript};
use super::subject::without_dots;
use crate::expression::{Comparison, Expression, Measure, Relation};
use crate::interval::Operator;
use crate::rule::{Distinct, Rule};
use crate::variable::Kind;

/// Parts `1 ≤ A ≤ 9, 2 ≤ B ≤ 8`, which parses as one chain that has the list `9, 2`.
pub(super) fn split(chain: Chain) -> Vec<Chain> {
    let mut chains = Vec::new();
    let mut current = Chain {
        lists: Vec::new(),
        signs: Vec::new(),
    };
    for (index, list) in chain.lists.into_iter().enumerate() {
        let sign = chain.signs.get(index).copied();
        match &list[..] {
            [end, start]
                if index > 0 && sign.is_some() && (is_constant(end) || is_constant(start)) =>
            {
                current.lists.push(vec![end.clone()]);
                chains.push(current);
                current = Chain {
                    lists: vec![vec![start.clone()]],
                    signs: Vec::new(),
                };
            }
            _ => current.lists.push(list),
        }
        current.signs.extend(sign);
    }
    chains.push(current);
    chains
}

fn is_constant(term: &Term) -> bool {
    match term {
        Term::Number { .. } => true,
        Term::Binary(left, _, right) => is_constant(left) && is_constant(right),
        _ => false,
    }
}

pub(super) fn rules(chain: &Chain, scope: &Scope) -> Option<Vec<Rule>> {
    let mut rules = Vec::new();
    let mut chain = chain.clone();
    while let Some(dots) = chain.lists.iter().position(|list| *list == [Term::Dots]) {
        rules.extend(take_order(&mut chain, dots, scope)?);
    }
    // `A ≠ B ≠ C` may or may not mean that A differs from C.
    if chain.signs.len() > 1 && chain.signs.contains(&Sign::Unequal) {
        return None;
    }

    for (sides, &sign) in chain.lists.windows(2).zip(&chain.signs) {
        for left in without_dots(&sides[0])? {
            for right in without_dots(&sides[1])? {
                rules.extend(link(&left, sign, &right, scope)?);
            }
        }
    }
    rules.extend(implied_upper_bounds(&chain, scope).unwrap_or_default());
    Some(rules)
}

/// Each link of the `chains` as one comparison.
pub(super) fn comparisons(chains: &[Chain], scope: &Scope) -> Option<Vec<Comparison>> {
    let mut all = Vec::new();
    for chain in chains {
        for (sides, &sign) in chain.lists.windows(2).zip(&chain.signs) {
            // A list after an equals sign is a choice, and holds for one of its members alone.
            if sign == Sign::Equal && sides[1].len() > 1 {
                return None;
            }
            for left in &sides[0] {
                for right in &sides[1] {
                    all.push(comparison(left, sign, right, scope)?);
                }
            }
        }
    }
    Some(all)
}

/// `K ≤ A + B ≤ 100` implies `K ≤ 100`, which would be hard to find from its two links.
fn implied_upper_bounds(chain: &Chain, scope: &Scope) -> Option<Vec<Rule>> {
    let [earlier @ .., _, last] = &chain.lists[..] else {
        return None;
    };
    let rises = chain
        .signs
        .iter()
        .all(|sign| matches!(sign, Sign::Less | Sign::AtMost));
    let bound = last.first().filter(|bound| rises && is_constant(bound))?;

    let mut rules = Vec::new();
    for list in earlier {
        for term in without_dots(list)?.iter().filter(|term| !is_constant(term)) {
            rules.extend(link(term, Sign::AtMost, bound, scope)?);
        }
    }
    Some(rules)
}

/// Replaces the `x_1 < x_2 < … < x_N` around `dots` by the bare `x`, and returns its order.
fn take_order(chain: &mut Chain, dots: usize, scope: &Scope) -> Option<Vec<Rule>> {
    let [Term::Name(name)] = &chain.lists.get(dots + 1)?[..] else {
        return None;
    };
    let list = Name::plain(name.letters.clone());
    let is_member = |terms: &&Vec<Term>| match &terms[..] {
        [term] => letters_of(term) == Some(&list.letters),
        _ => false,
    };
    let first = dots
        - chain.lists[..dots]
            .iter()
            .rev()
            .take_while(is_member)
            .count();
    let last = dots + chain.lists[dots + 1..].iter().take_while(is_member).count();

    let signs: Vec<Sign> = chain.signs.drain(first..last).collect();
    if first == dots || signs.iter().any(|sign| *sign != signs[0]) {
        return None;
    }
    let rules = order(&list, signs[0], scope)?;
    chain.lists.splice(first..=last, [vec![Term::Name(list)]]);
    Some(rules)
}

/// The rules by which each value of a list has this `sign` to the next.
fn order(list: &Name, sign: Sign, scope: &Scope) -> Option<Vec<Rule>> {
    let variable = scope.variable_of(list)?;
    let is_descending = match sign {
        Sign::Less | Sign::AtMost => false,
        Sign::Greater | Sign::AtLeast => true,
        Sign::Equal | Sign::Unequal => return None,
    };
    let mut rules = vec![Rule::Sorted {
        variable,
        is_descending,
    }];
    if matches!(sign, Sign::Less | Sign::Greater) {
        rules.push(Rule::Distinct(Distinct {
            tuples: vec![vec![variable]],
            is_by_row: scope.variable(variable).dimensions == 2,
        }));
    }
    Some(rules)
}

/// The rules of one link of a chain.
pub(super) fn link(left: &Term, sign: Sign, right: &Term, scope: &Scope) -> Option<Vec<Rule>> {
    if sign == Sign::Unequal
        && let Some(distinct) = as_distinct(left, right, scope)
    {
        return Some(vec![Rule::Distinct(distinct)]);
    }
    if let (Term::Tuple(left), Sign::Unequal, Term::Tuple(right)) = (left, sign, right) {
        if left.len() != right.len() {
            return None;
        }
        let mut any_of = Vec::new();
        for (left, right) in left.iter().zip(right) {
            any_of.push(comparison(left, sign, right, scope)?);
        }
        return Some(vec![Rule::compare(any_of)?]);
    }
    if let Some(rules) = as_order(left, sign, right, scope) {
        return Some(rules);
    }

    let mut rules = Vec::new();
    for comparison in without_absolute(comparison(left, sign, right, scope)?) {
        rules.push(Rule::compare(vec![comparison])?);
    }
    Some(rules)
}

/// `A_i ≤ A_{i+1}` says that a list is sorted.
fn as_order(left: &Term, sign: Sign, right: &Term, scope: &Scope) -> Option<Vec<Rule>> {
    let (Term::Name(name), Term::Name(next_name)) = (left, right) else {
        return None;
    };
    let place = scope.place(name)?;
    let next = scope.place(next_name)?;
    let ([index], [next_index]) = (&place.subscripts[..], &next.subscripts[..]) else {
        return None;
    };
    let (letter, offset) = index.as_shifted_index()?;
    if place.variable != next.variable || next_index.as_shifted_index()? != (letter, offset + 1) {
        return None;
    }
    order(name, sign, scope)
}

/// `A_i ≠ A_j` and `(x_i, y_i) ≠ (x_j, y_j)` say that nothing repeats, and so does `S ≠ T`.
fn as_distinct(left: &Term, right: &Term, scope: &Scope) -> Option<Distinct> {
    let left = names_in(left)?;
    let right = names_in(right)?;
    if let ([one], [other]) = (&left[..], &right[..])
        && scope
            .place(one)
            .is_some_and(|place| place.subscripts.is_empty())
        && scope
            .place(other)
            .is_some_and(|place| place.subscripts.is_empty())
    {
        return Some(Distinct {
            tuples: vec![
                vec![scope.variable_of(one)?],
                vec![scope.variable_of(other)?],
            ],
            is_by_row: false,
        });
    }

    let mut tuple = Vec::new();
    let mut is_by_row = false;
    for (one, other) in left.iter().zip(&right) {
        let variable = scope.variable_of(one)?;
        let dimensions = scope.variable(variable).dimensions;
        if one.letters != other.letters || dimensions == 0 {
            return None;
        }
        let one = free_indices(one, dimensions, scope)?;
        let other = free_indices(other, dimensions, scope)?;
        if one.last() == other.last() {
            return None;
        }
        is_by_row = dimensions == 2 && one[0] == other[0];
        tuple.push(variable);
    }
    (left.len() == right.len()).then_some(Distinct {
        tuples: vec![tuple],
        is_by_row,
    })
}

/// The members of a tuple of names, or one name.
pub(super) fn names_in(term: &Term) -> Option<Vec<&Name>> {
    let members = match term {
        Term::Tuple(members) => members,
        single => std::slice::from_ref(single),
    };
    let mut names = Vec::new();
    for member in members {
        let Term::Name(name) = member else {
            return None;
        };
        names.push(name);
    }
    Some(names)
}

/// The subscripts of `name`, if each is like `i` or `j_1`.
fn free_indices<'a>(name: &'a Name, dimensions: usize, scope: &Scope) -> Option<Vec<&'a str>> {
    let indices = split_subscript(name.subscript.as_ref()?, dimensions)?;
    for index in &indices {
        let (letter, number) = index.split_once('_').unwrap_or((index, "0"));
        let is_letter = letter
            .parse()
            .is_ok_and(|one: char| one.is_ascii_lowercase());
        if !is_letter || scope.find(letter).is_some() || number.parse::<u8>().is_err() {
            return None;
        }
    }
    Some(indices)
}

fn comparison(left: &Term, sign: Sign, right: &Term, scope: &Scope) -> Option<Comparison> {
    let (left, relation, right) = match sign {
        Sign::Less => (left, Relation::Less, right),
        Sign::AtMost => (left, Relation::AtMost, right),
        Sign::Equal => (left, Relation::Equal, right),
        Sign::Unequal => (left, Relation::Unequal, right),
        Sign::AtLeast => (right, Relation::AtMost, left),
        Sign::Greater => (right, Relation::Less, left),
    };
    let places = decimal_places(left, scope).max(decimal_places(right, scope));
    Some(Comparison {
        left: in_last_places(left, places, scope)?,
        relation,
        right: in_last_places(right, places, scope)?,
    })
}

/// The places of a decimal variable or constant that is a whole side of a comparison.
fn decimal_places(term: &Term, scope: &Scope) -> u32 {
    match term {
        Term::Number { places, .. } => *places,
        Term::Name(name) => match scope.variable_of(name).map(|id| scope.variable(id).kind) {
            Some(Kind::Decimal { places }) => places,
            _ => 0,
        },
        Term::Binary(zero, Operator::Subtract, negated) if **zero == Term::integer(0) => {
            decimal_places(negated, scope)
        }
        _ => 0,
    }
}

/// `term` times ten to the power of `places`, which makes a decimal whole.
fn in_last_places(term: &Term, places: u32, scope: &Scope) -> Option<Expression> {
    let own_places = decimal_places(term, scope);
    let whole = match term {
        _ if own_places == 0 => scope.expression(term)?,
        Term::Number { digits, .. } => Expression::Number(*digits),
        Term::Name(name) => Expression::Of(Measure::Value, scope.place(name)?),
        Term::Binary(_, _, negated) => negative(in_last_places(negated, own_places, scope)?),
        _ => return None,
    };
    if own_places == places {
        return Some(whole);
    }
    let factor = Expression::Number(10_i128.checked_pow(places - own_places)?);
    Some(Expression::binary(whole, Operator::Multiply, factor))
}

/// Turns `|x| ≤ c` into two plain bounds, within which it is quicker to draw.
fn without_absolute(comparison: Comparison) -> Vec<Comparison> {
    let relation = comparison.relation;
    match comparison.left {
        Expression::Absolute(inner) if matches!(relation, Relation::Less | Relation::AtMost) => {
            let lower = Comparison {
                left: negative(comparison.right.clone()),
                relation,
                right: (*inner).clone(),
            };
            let upper = Comparison {
                left: *inner,
                relation,
                right: comparison.right,
            };
            vec![lower, upper]
        }
        _ => vec![comparison],
    }
}

fn negative(expression: Expression) -> Expression {
    Expression::binary(Expression::Number(0), Operator::Subtract, expression)
}
