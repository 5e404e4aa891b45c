//! What a sentence says, while its names are still only names.

use super::condition::Conditional;
use super::contents::Contents;
use super::math::{Chain, Name, Term};
use crate::promise::PromiseKind;
use crate::rule::GraphProperty;
use crate::variable::Kind;

pub(super) struct Sentence<'a> {
    /// As the statement has it.
    pub(super) text: &'a str,
    pub(super) claims: Vec<Claim>,
}

pub(super) enum Claim {
    Chain(Chain),
    Kind(Name, Kind),
    OneOf(Name, Vec<String>),
    Alphabet(Name, Vec<char>),
    Remainder {
        term: Term,
        divisor: i128,
        remainder: i128,
    },
    /// The terms as they are listed, with any dots.
    Distinct(Vec<Term>),
    /// A list holds each number from `first` to `last` once.
    Permutation {
        list: Name,
        first: Term,
        last: Term,
    },
    Graph(GraphProperty),
    Conditional(Conditional),
    Contents(Contents),
    Promise(PromiseKind),
    TotalOverCases {
        summand: Term,
        most: i128,
    },
}
