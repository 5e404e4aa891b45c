//! Reads the sentences that are not about one input's values: promises about its answer, and
//! limits on all its cases together.

use super::claim::Claim;
use super::math;
use super::pattern::Pattern;
use super::scope::Scope;
use crate::expression::Bindings;
use crate::promise::PromiseKind;
use crate::values::Values;

static BOUNDED: Pattern = Pattern::new(
    r"(?x) \b(?i:answer|results?|the\ (?:minimum|maximum|\w-th\ (?:smallest|largest)))\b .*?
      \ (?: (?:is|are|will\ be)\ (?: at\ most | not\ greater\ than | (?<strict>less\ than) )
          | (?:does|do|will)\ not\ exceed )
      \ (?<bound>[\d^{}*+\-\ ]+?) (?:\ [a-z]+)? $",
);
static NOT_EMPTY: Pattern = Pattern::new(r"^(?i:the) (correct )?answer is not (an )?empty( \w+)?$");
static EXISTS: Pattern = Pattern::new(
    r"(?x) ^ (?i: an?\ (answer|solution) | the\ (answer|solution|\w-th\ .+) )\ (always\ )?exists $
    | ^ (?i:there)\ (always\ )?exists\ (such\ an? | an?\ (answer|solution|substring|integer\ that|way))\b
    | ^ \w\ has\ at\ least\ \w\ different\ \w+ $",
);
static TOTAL_OVER_CASES: Pattern = Pattern::new(
    r"(?x) ^ The\ sum\ of\ (?:(?:the\ )?values\ of\ )? (?<summand>\S+)
      \ (?:in|over|across)\ (?:all|each|one|an?|a\ single)\ (?:the\ )?
        (?:(?:test\ ?)?cases | (?:input|test)(?:\ file)?)
      \ (?:is\ at\ most|does\ not\ exceed)\ (?<bound>.+) $",
);

pub(super) fn read(text: &str, scope: &Scope) -> Option<Vec<Claim>> {
    let claim = if let Some(found) = TOTAL_OVER_CASES.captures(text) {
        Claim::TotalOverCases {
            summand: math::parse_term(&found["summand"])?,
            most: constant(&found["bound"], scope)?,
        }
    } else if let Some(found) = BOUNDED.captures(text) {
        let gap = i128::from(found.name("strict").is_some());
        Claim::Promise(PromiseKind::AtMost(
            constant(&found["bound"], scope)?.checked_sub(gap)?,
        ))
    } else if NOT_EMPTY.is_in(text) {
        Claim::Promise(PromiseKind::NotEmpty)
    } else if EXISTS.is_in(text) {
        Claim::Promise(PromiseKind::Exists)
    } else {
        return None;
    };
    Some(vec![claim])
}

fn constant(formula: &str, scope: &Scope) -> Option<i128> {
    let expression = scope.expression(&math::parse_term(formula)?)?;
    expression
        .evaluate(&Values::default(), Bindings::default())?
        .only()
}
