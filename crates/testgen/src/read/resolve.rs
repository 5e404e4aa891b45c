//! Turns claims into rules about the format's variables.

use super::claim::{Claim, Sentence};
use super::math::{Name, Sign, Term};
use super::scope::{Scope, split_subscript};
use super::subject::without_dots;
use super::{chain, graph};
use crate::Obstacle;
use crate::expression::Expression;
use crate::format::Format;
use crate::rule::{Distinct, GraphProperty, Rule};
use crate::values::Value;

pub(super) struct Resolver<'a> {
    scope: &'a Scope,
    format: &'a Format,
    /// Whether the story speaks of directions, which the rules about graphs know nothing of.
    is_directed: bool,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(scope: &'a Scope, format: &'a Format, is_directed: bool) -> Self {
        Self {
            scope,
            format,
            is_directed,
        }
    }

    /// Each sentence's text with its rules.
    pub(super) fn resolve<'s>(
        &self,
        sentences: &[Sentence<'s>],
    ) -> Result<Vec<(&'s str, Vec<Rule>)>, Obstacle> {
        let mut resolved = Vec::new();
        let mut about_the_graph = Vec::new();
        for Sentence { text, claims } in sentences {
            for claim in claims {
                if let Claim::Graph(property) = claim {
                    about_the_graph.push((*text, *property));
                    continue;
                }
                let rules = self.rules(claim).ok_or_else(|| not_understood(text))?;
                resolved.push((*text, rules));
            }
        }

        // The other rules tell which variables are the graph's.
        for (text, property) in about_the_graph {
            let rules: Vec<&Rule> = resolved.iter().flat_map(|(_, rules)| rules).collect();
            let graph = graph::find(property, self.format, &rules)
                .filter(|_| !(self.is_directed && property == GraphProperty::Connected))
                .ok_or_else(|| not_understood(text))?;
            resolved.push((text, vec![Rule::Graph(graph)]));
        }
        Ok(resolved)
    }

    fn rules(&self, claim: &Claim) -> Option<Vec<Rule>> {
        let scope = self.scope;
        let rule = match claim {
            Claim::Chain(chain) => return chain::rules(chain, scope),
            Claim::Kind(name, kind) => {
                let is_settled = scope.variable(scope.variable_of(name)?).kind == *kind;
                return is_settled.then(Vec::new);
            }
            Claim::OneOf(name, words) => {
                let place = scope.place(name)?;
                let kind = scope.variable(place.variable).kind;
                let choices = words.iter().map(|word| Value::parse(word, kind));
                let choices = choices.collect::<Option<_>>()?;
                Rule::OneOf { place, choices }
            }
            Claim::Alphabet(name, letters) => Rule::Alphabet {
                place: scope.place(name)?,
                letters: letters.clone(),
            },
            Claim::Remainder {
                term,
                divisor,
                remainder,
            } => {
                let Expression::Of(measure, place) = scope.expression(term)? else {
                    return None;
                };
                Rule::Remainder {
                    measure,
                    place,
                    divisor: *divisor,
                    remainder: *remainder,
                }
            }
            Claim::Distinct(listed) => return self.distinct(listed),
            Claim::Permutation { list, first, last } => return self.permutation(list, first, last),
            Claim::Conditional(conditional) => return conditional.rules(scope),
            Claim::Contents(contents) => Rule::Content(contents.resolve(scope)?),
            // Neither is about the values of one case.
            Claim::Promise(_) | Claim::TotalOverCases { .. } => return Some(Vec::new()),
            Claim::Graph(_) => return None,
        };
        Some(vec![rule])
    }

    fn distinct(&self, listed: &[Term]) -> Option<Vec<Rule>> {
        // "a_i and b_i are different" compares the two for each i, and "A_1, A_2 and A_3" are
        // cells.
        let has_subscript =
            |term: &Term| matches!(term, Term::Name(name) if name.subscript.is_some());
        if listed.len() > 1 && listed.iter().all(has_subscript) {
            let mut rules = Vec::new();
            for (index, one) in listed.iter().enumerate() {
                for other in &listed[index + 1..] {
                    rules.extend(chain::link(one, Sign::Unequal, other, self.scope)?);
                }
            }
            return Some(rules);
        }

        let mut tuples = Vec::new();
        for term in without_dots(listed)? {
            let names = chain::names_in(&term)?;
            let variables = names.into_iter().map(|name| self.scope.variable_of(name));
            tuples.push(variables.collect::<Option<Vec<_>>>()?);
        }
        // Of a single string, it would be the characters that differ.
        if let [tuple] = &tuples[..]
            && self.scope.variable(*tuple.first()?).dimensions == 0
        {
            return None;
        }
        Some(vec![Rule::Distinct(Distinct {
            tuples,
            is_by_row: self.is_one_row(listed),
        })])
    }

    /// Whether the terms are like `A_{i,1}, …, A_{i,N}`.
    fn is_one_row(&self, listed: &[Term]) -> bool {
        let mut rows = Vec::new();
        for term in listed {
            if let Term::Name(name) = term
                && let Some(variable) = self.scope.variable_of(name)
                && self.scope.variable(variable).dimensions == 2
                && let Some(indices) = split_subscript(name.subscript.as_deref().unwrap_or(""), 2)
            {
                rows.push((variable, indices[0]));
            }
        }
        rows.len() > 1 && rows.iter().all(|row| *row == rows[0])
    }

    /// Distinct values in that range are a permutation if there are enough of them. So the format's
    /// size must be the range's.
    fn permutation(&self, list: &Name, first: &Term, last: &Term) -> Option<Vec<Rule>> {
        let variable = self.scope.variable_of(list)?;
        let range = [self.scope.expression(first)?, self.scope.expression(last)?];
        if !self.format.has_as_many(variable, &range) {
            return None;
        }

        let each = Term::Name(Name::plain(list.letters.clone()));
        let mut rules = chain::link(first, Sign::AtMost, &each, self.scope)?;
        rules.extend(chain::link(&each, Sign::AtMost, last, self.scope)?);
        rules.push(Rule::Distinct(Distinct {
            tuples: vec![vec![variable]],
            is_by_row: false,
        }));
        Some(rules)
    }
}

fn not_understood(sentence: &str) -> Obstacle {
    Obstacle::Sentence(sentence.to_owned())
}
