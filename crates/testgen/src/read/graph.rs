//! Reads what a sentence says of the graph in an input, and finds that graph's variables.

use super::claim::Claim;
use super::pattern::Pattern;
use crate::expression::{Comparison, Expression, Measure, Relation};
use crate::format::Format;
use crate::rule::GraphProperty::{self, Connected, NoCycles, NoLoops, NoRepeatedEdges};
use crate::rule::{Graph, Rule};
use crate::variable::VariableId;

static THE_GRAPH: Pattern = Pattern::new(r"^(The (given |input )?graph|There) ");
static FILLER: Pattern = Pattern::new(r"^((is|are|an?|and|undirected|graph)\b|,)");
static DENIAL: Pattern = Pattern::new(
    r"^((does not|doesnt) (contain|have)( any)?|(contains|has) (no|neither)|no|without)\b",
);
static FURTHER_DENIAL: Pattern = Pattern::new(r"^(or|nor)\b");

static QUALITIES: [(Pattern, &[GraphProperty]); 4] = [
    (Pattern::new(r"^tree\b"), &[Connected, NoCycles]),
    (Pattern::new(r"^forest\b"), &[NoCycles]),
    (Pattern::new(r"^connected\b"), &[Connected]),
    (Pattern::new(r"^simple\b"), &[NoLoops, NoRepeatedEdges]),
];
/// What a graph can be said not to have.
static FLAWS: [(Pattern, &[GraphProperty]); 2] = [
    (Pattern::new(r"^self-? ?loops?\b"), &[NoLoops]),
    (
        Pattern::new(r"^(double|multiple|multi|parallel|duplicate)[- ]edges?\b"),
        &[NoRepeatedEdges],
    ),
];
/// The same properties in other words.
static WHOLE_SENTENCES: [(Pattern, GraphProperty); 4] = [
    (
        Pattern::new(r"^\{\w_i, ?\w_i\} ?≠ ?\{\w_j, ?\w_j\}$"),
        NoRepeatedEdges,
    ),
    (
        Pattern::new(r"^No two \w+ (connect|join) the same pair of \w+$"),
        NoRepeatedEdges,
    ),
    (
        Pattern::new(
            r"(?x) ^ (Any|Every)\ \w+\ (can\ be\ reached|is\ reachable)\ from\ (any|every)\ other
              (\ \w+)? (\ (using|by|via|through)\ (\w+ing\ )?(the\ |some\ )?\w+)? $",
        ),
        Connected,
    ),
    (
        Pattern::new(
            r"(?x) ^ (One\ can|It\ is\ possible\ to)\ travel\ between\ any\ (two|pair\ of)\ \w+
              (\ (using|by|via|through)\ (\w+ing\ )?(the\ |some\ )?\w+)? $",
        ),
        Connected,
    ),
];

pub(super) fn read(sentence: &str) -> Option<Vec<Claim>> {
    for (pattern, property) in &WHOLE_SENTENCES {
        if pattern.is_in(sentence) {
            return Some(vec![Claim::Graph(*property)]);
        }
    }

    let mut claims = Vec::new();
    let mut is_denying = false;
    let mut rest = THE_GRAPH.after(sentence)?;
    while !rest.is_empty() {
        if let Some(after) = DENIAL.after(rest) {
            is_denying = true;
            rest = after;
        } else if let Some(after) = FURTHER_DENIAL.after(rest).filter(|_| is_denying) {
            rest = after;
        } else if let Some(after) = FILLER.after(rest) {
            rest = after;
        } else {
            let known: &[_] = if is_denying { &FLAWS } else { &QUALITIES };
            let (after, properties) = known
                .iter()
                .find_map(|(pattern, properties)| Some((pattern.after(rest)?, properties)))?;
            claims.extend(properties.iter().copied().map(Claim::Graph));
            rest = after;
        }
    }
    (!claims.is_empty()).then_some(claims)
}

/// The edges are the first two columns of a repeated line, if both are bounded by the same
/// variable. It is `None` unless exactly one line of the format is like that.
pub(super) fn find(property: GraphProperty, format: &Format, rules: &[&Rule]) -> Option<Graph> {
    let comparisons: Vec<&Comparison> = rules
        .iter()
        .filter_map(|rule| rule.as_comparison())
        .collect();

    let mut graphs = Vec::new();
    for block in format.blocks.iter().filter(|block| block.rows.is_some()) {
        let [line] = &block.lines[..] else {
            continue;
        };
        let [one, other, ..] = &line[..] else {
            continue;
        };
        let ends = [one.place.variable, other.place.variable];
        if let Some(order) = single_bound(ends[1], &comparisons)
            && upper_bounds(ends[0], &comparisons).any(|bound| bound == order || bound == ends[1])
            && ends[0] != ends[1]
        {
            graphs.push(Graph {
                ends,
                order,
                property,
            });
        }
    }

    match graphs[..] {
        [graph] => Some(graph),
        _ => None,
    }
}

/// The `N` of `b_i ≤ N`.
fn single_bound(variable: VariableId, comparisons: &[&Comparison]) -> Option<VariableId> {
    for comparison in comparisons {
        if let (Expression::Of(_, below), Expression::Of(Measure::Value, above)) =
            (&comparison.left, &comparison.right)
            && below.variable == variable
            && comparison.relation == Relation::AtMost
            && above.subscripts.is_empty()
        {
            return Some(above.variable);
        }
    }
    None
}

/// The variables that `variable` does not exceed.
fn upper_bounds<'a>(
    variable: VariableId,
    comparisons: &'a [&Comparison],
) -> impl Iterator<Item = VariableId> + 'a {
    comparisons.iter().filter_map(move |comparison| {
        let (Expression::Of(_, below), Expression::Of(_, above)) =
            (&comparison.left, &comparison.right)
        else {
            return None;
        };
        let is_bound = matches!(comparison.relation, Relation::Less | Relation::AtMost);
        (is_bound && below.variable == variable).then_some(above.variable)
    })
}
