//! Looks outside the constraints for what a statement promises of its input.
//!
//! A story cannot be understood as a whole. So it is searched for the words with which promises are
//! made. Such a sentence must be read as a constraint, or be covered by one.

use super::claim::{Claim, Sentence};
use super::pattern::Pattern;
use super::scope::Scope;
use super::{notation, sentence};
use crate::Obstacle;
use crate::description::Description;
use crate::expression::Relation;
use crate::rule::{GraphProperty, Rule};

static PROMISE: Pattern = Pattern::new(
    r"(?i)\bguarantee[sd]?\b|\byou (can|may) assume\b|\b(ensured|promised|assured) that\b",
);
/// These words mostly tell the story, as in "We assume that both children move optimally".
static ASSUMPTION: Pattern =
    Pattern::new(r"(?i)\b(assumed?( also)?|it is known|it holds|note) that\b|^Here, |\bholds\.");
static ABOUT_INPUTS: Pattern = Pattern::new(r"\b(inputs?|test cases?)\b");
static ASSUMED: Pattern = Pattern::new(r"(?i)\b(assumed?( also)?|it is known) that\b");
static OPENING: Pattern = Pattern::new(r"\bthat,? |^Here, ");
/// What follows from the constraints adds nothing to them.
static CONSEQUENCE: Pattern =
    Pattern::new(r"(?i)\bunder the (\w+ ){0,2}constraints\b|\bfrom the constraints\b");
static LENGTH: Pattern = Pattern::new(r"\bstring,? (\w+),? of length (\w+)\b[ .,]");
static NAME: Pattern = Pattern::new(r"\b(\p{Alphabetic})(?:_|\b)( [a-z]{2})?");
static DIRECTION: Pattern = Pattern::new(r"(?i)\b(directed|one-way|unidirectional)");

/// A sentence that tells what is given, and not what is to be found.
static TELLS_INPUT: Pattern = Pattern::new(
    r"(?x) ^ ((Also|Additionally|Here|Initially),\ )?
      (?i: you\ are\ given | given\ (is|are) | we\ have | there\ (is|are) | no\ two | all\ | these\ 
         | this\ sequence | the\ graph | \w+\ (has|is\ given) )",
);
static STATES_A_TASK: Pattern = Pattern::new(
    r"(?xi) \? | \b( if | whether | when | such\ that | so\ that
      | find | print | count | choose | determine | wants? | will | must )\b",
);
static ALL_DIFFER: Pattern = Pattern::new(
    r"(?i)\b(distinct|a permutation|two permutations|(all|pairwise|mutually) different|no two)\b",
);
static IN_ORDER: Pattern = Pattern::new(
    r"\b(sorted|(strictly |non-)?(in|de)creasing (sequence|integers)|in (a|de)scending order)\b",
);
static CONNECTED: Pattern = Pattern::new(r"\b(a (\w+ )?tree|connected (\w+ )?graph)\b");
static SIMPLE: Pattern = Pattern::new(r"\bsimple (\w+ ){0,2}graph\b|\bself-loops\b");

/// The promises that can be read as constraints. One that cannot is an obstacle.
pub(super) fn promises<'a>(
    story: &[&'a str],
    scope: &Scope,
) -> Result<Vec<Sentence<'a>>, Obstacle> {
    let mut promises = Vec::new();
    for &text in story {
        if let Some(claims) = stated_length(text, scope) {
            promises.push(Sentence { text, claims });
        }
        let is_promise = PROMISE.is_in(text);
        if !(is_promise || ASSUMPTION.is_in(text)) || CONSEQUENCE.is_in(text) {
            continue;
        }

        let promised = OPENING.after(text).unwrap_or(text);
        let promised = promised.trim_end_matches(" holds.");
        let names_input = names_a_variable(promised, scope);
        match sentence::read(promised, scope) {
            Some(claims) if is_promise || (names_input && are_about_input(&claims, scope)) => {
                promises.push(Sentence { text, claims });
            }
            _ if is_promise
                || (ASSUMED.is_in(text) && (names_input || ABOUT_INPUTS.is_in(text))) =>
            {
                return Err(Obstacle::Sentence(text.to_owned()));
            }
            _ => {}
        }
    }
    Ok(promises)
}

/// "We have a string S of length N", which the constraints do not always repeat.
fn stated_length(text: &str, scope: &Scope) -> Option<Vec<Claim>> {
    let text = notation::normalise(text);
    let found = LENGTH.captures(&text)?;
    let (string, length) = (&found[1], &found[2]);
    let is_single = |name| {
        scope
            .find(name)
            .is_some_and(|id| scope.variable(id).dimensions == 0)
    };
    if !is_single(string) || !(is_single(length) || length.parse::<u32>().is_ok()) {
        return None;
    }
    sentence::read(&format!("The length of {string} is {length}"), scope)
}

fn names_a_variable(text: &str, scope: &Scope) -> bool {
    NAME.regex().captures_iter(text).any(|name| {
        let is_article = name[1].eq_ignore_ascii_case("a") && name.get(2).is_some();
        !is_article && scope.find(&name[1]).is_some()
    })
}

/// A remark such as "Here, x < y" may as well be about names of the story's own.
fn are_about_input(claims: &[Claim], scope: &Scope) -> bool {
    claims.iter().all(|claim| match claim {
        Claim::Chain(chain) => super::chain::rules(chain, scope).is_some(),
        Claim::Conditional(conditional) => conditional.rules(scope).is_some(),
        Claim::OneOf(..) => false,
        _ => true,
    })
}

pub(super) fn is_directed(story: &[&str]) -> bool {
    story.iter().any(|text| DIRECTION.is_in(text))
}

/// A story that gives "a tree" or "distinct integers" needs a rule of that kind.
pub(super) fn check_nothing_is_missed(
    story: &[&str],
    description: &Description,
) -> Result<(), Obstacle> {
    for text in story {
        if TELLS_INPUT.is_in(text) && !STATES_A_TASK.is_in(text) && !is_covered(text, description) {
            return Err(Obstacle::Sentence((*text).to_owned()));
        }
    }
    Ok(())
}

fn is_covered(text: &str, description: &Description) -> bool {
    let covers = |words: &Pattern, is_of_kind: fn(&Rule) -> bool| {
        !words.is_in(text) || description.rules().any(is_of_kind)
    };
    covers(&ALL_DIFFER, forbids_repeats)
        && covers(&IN_ORDER, |rule| matches!(rule, Rule::Sorted { .. }))
        && covers(&CONNECTED, |rule| {
            has_property(rule, GraphProperty::Connected)
        })
        && covers(&SIMPLE, forbids_repeated_edges)
}

fn forbids_repeats(rule: &Rule) -> bool {
    match rule.as_comparison() {
        Some(comparison) => matches!(comparison.relation, Relation::Less | Relation::Unequal),
        None => forbids_repeated_edges(rule),
    }
}

fn forbids_repeated_edges(rule: &Rule) -> bool {
    matches!(rule, Rule::Distinct(_))
        || has_property(rule, GraphProperty::NoRepeatedEdges)
        || has_property(rule, GraphProperty::NoCycles)
}

fn has_property(rule: &Rule, property: GraphProperty) -> bool {
    matches!(rule, Rule::Graph(graph) if graph.property == property)
}
