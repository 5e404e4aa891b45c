//! Parses mathematics such as `1 ≤ A_i, B_i ≤ 2 * 10^5`, without knowing what its names mean.

use winnow::ascii::{digit1, space0};
use winnow::combinator::{alt, delimited, not, opt, preceded, repeat, separated};
use winnow::token::{none_of, one_of, take_while};
use winnow::{Parser, Result};

use super::notation::DOTS;
use crate::interval::Operator;

/// The parser recurses at each bracket, and formulas are walked by recursion too.
const MAX_FORMULA_BYTES: usize = 250;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Term {
    /// `1.25` has the digits 125 and two places.
    Number {
        digits: i128,
        places: u32,
    },
    Name(Name),
    Dots,
    /// Bars mean a length or an absolute value.
    Bars(Box<Term>),
    /// The sum of a term such as `A_i` over all indices.
    Total(Box<Term>),
    Tuple(Vec<Term>),
    Binary(Box<Term>, Operator, Box<Term>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Name {
    pub(super) letters: String,
    /// It is kept as text, since `A_{11}` may have one index or two.
    pub(super) subscript: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

/// Lists of terms with a sign between each two, as in `1 ≤ A, B < C`.
#[derive(Debug, Clone)]
pub(super) struct Chain {
    pub(super) lists: Vec<Vec<Term>>,
    pub(super) signs: Vec<Sign>,
}

impl Term {
    pub(super) fn integer(digits: i128) -> Self {
        Self::Number { digits, places: 0 }
    }

    fn binary(left: Self, operator: Operator, right: Self) -> Self {
        Self::Binary(Box::new(left), operator, Box::new(right))
    }
}

impl Chain {
    pub(super) fn of(left: Term, sign: Sign, right: Term) -> Self {
        Self {
            lists: vec![vec![left], vec![right]],
            signs: vec![sign],
        }
    }
}

pub(super) fn parse_chain(text: &str) -> Option<Chain> {
    parse_all(text, chain).filter(|chain| !chain.signs.is_empty())
}

pub(super) fn parse_list(text: &str) -> Option<Vec<Term>> {
    parse_all(text, list)
}

pub(super) fn parse_term(text: &str) -> Option<Term> {
    parse_all(text, sum)
}

fn parse_all<T>(text: &str, mut parser: fn(&mut &str) -> Result<T>) -> Option<T> {
    if text.len() > MAX_FORMULA_BYTES {
        return None;
    }
    parser.parse(text.trim()).ok()
}

fn chain(input: &mut &str) -> Result<Chain> {
    let mut chain = Chain {
        lists: vec![list(input)?],
        signs: Vec::new(),
    };
    while let Some(sign) = opt(preceded(space0, sign)).parse_next(input)? {
        chain.signs.push(sign);
        chain.lists.push(list(input)?);
    }
    Ok(chain)
}

fn sign(input: &mut &str) -> Result<Sign> {
    alt((
        '<'.value(Sign::Less),
        '≤'.value(Sign::AtMost),
        '='.value(Sign::Equal),
        '≠'.value(Sign::Unequal),
        '≥'.value(Sign::AtLeast),
        '>'.value(Sign::Greater),
    ))
    .parse_next(input)
}

fn list(input: &mut &str) -> Result<Vec<Term>> {
    separated(1.., sum, (space0, ',')).parse_next(input)
}

fn sum(input: &mut &str) -> Result<Term> {
    let mut term = match opt((space0, '-')).parse_next(input)? {
        Some(_) => Term::binary(Term::integer(0), Operator::Subtract, product(input)?),
        None => product(input)?,
    };
    let plus_or_minus = alt(('+'.value(Operator::Add), '-'.value(Operator::Subtract)));
    let mut next_operator = opt(preceded(space0, plus_or_minus));
    while let Some(operator) = next_operator.parse_next(input)? {
        term = Term::binary(term, operator, product(input)?);
    }
    Ok(term)
}

fn product(input: &mut &str) -> Result<Term> {
    let mut term = power(input)?;
    while let Some(operator) = opt(product_operator).parse_next(input)? {
        term = Term::binary(term, operator, power(input)?);
    }
    Ok(term)
}

/// Two factors may also stand side by side, as in `2N` and `N(N-1)`, if no space parts them.
fn product_operator(input: &mut &str) -> Result<Operator> {
    let starts_factor = |next: char| next.is_alphabetic() || next == '(';
    alt((
        (space0, '*').value(Operator::Multiply),
        (space0, '/').value(Operator::Divide),
        not(not(one_of(starts_factor))).value(Operator::Multiply),
    ))
    .parse_next(input)
}

fn power(input: &mut &str) -> Result<Term> {
    let base = preceded(space0, atom).parse_next(input)?;
    Ok(match opt(preceded('^', atom)).parse_next(input)? {
        Some(exponent) => Term::binary(base, Operator::Power, exponent),
        None => base,
    })
}

fn atom(input: &mut &str) -> Result<Term> {
    // These are not tried again as names, which would parse nested brackets many times.
    if let Some(operator) = opt(extremum).parse_next(input)? {
        let [left, right] = delimited('(', list, (space0, ')'))
            .verify_map(|terms| <[Term; 2]>::try_from(terms).ok())
            .parse_next(input)?;
        return Ok(Term::binary(left, operator, right));
    }
    alt((
        number,
        DOTS.value(Term::Dots),
        name.map(Term::Name),
        delimited('(', list, (space0, ')')).map(tuple_or_term),
        braces,
        delimited('|', sum, (space0, '|')).map(|term| Term::Bars(Box::new(term))),
        preceded("\\frac", (braces, braces))
            .map(|(above, below)| Term::binary(above, Operator::Divide, below)),
    ))
    .parse_next(input)
}

fn extremum(input: &mut &str) -> Result<Operator> {
    let operator = alt(("min".value(Operator::Min), "max".value(Operator::Max)));
    (operator, space0)
        .map(|(operator, _)| operator)
        .parse_next(input)
}

fn braces(input: &mut &str) -> Result<Term> {
    delimited('{', sum, (space0, '}')).parse_next(input)
}

fn tuple_or_term(mut terms: Vec<Term>) -> Term {
    if terms.len() == 1 {
        terms.remove(0)
    } else {
        Term::Tuple(terms)
    }
}

fn number(input: &mut &str) -> Result<Term> {
    (digit1, opt(preceded('.', digit1)))
        .verify_map(|(whole, fraction): (&str, Option<&str>)| {
            let fraction = fraction.unwrap_or_default();
            Some(Term::Number {
                digits: format!("{whole}{fraction}").parse().ok()?,
                places: fraction.len() as u32,
            })
        })
        .parse_next(input)
}

pub(super) fn name(input: &mut &str) -> Result<Name> {
    let letters = take_while(1.., char::is_alphabetic).parse_next(input)?;
    let subscript = alt((
        delimited('{', within_braces, '}'),
        digit1,
        one_of(char::is_alphabetic).take(),
    ));
    let subscript = opt(preceded('_', subscript)).parse_next(input)?;
    Ok(Name {
        letters: letters.to_owned(),
        subscript: subscript.map(|text| text.replace(' ', "")),
    })
}

/// Any text, in which braces may nest once more, as they do in `A_{1,d_{1}}`.
fn within_braces<'a>(input: &mut &'a str) -> Result<&'a str> {
    let inner = ('{', take_while(0.., |next| next != '}'), '}');
    let piece = alt((none_of(['{', '}']).void(), inner.void()));
    repeat::<_, _, (), _, _>(1.., piece)
        .take()
        .parse_next(input)
}
