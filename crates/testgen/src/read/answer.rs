//! Reads the sentences that are not about one input's values: promises about its answer, and
//! limits on all its cases together.

use super::claim::Claim;
use super::math;
use super::pattern::Pattern;
use super::scope::Scope;
use crate::expression::Bindings;
use crate::interval::Interval;
use crate::promise::PromiseKind;
use crate::values::Values;

/// A bound on anything but the answer itself is nothing that the answer could show.
static OF_THE_ANSWER: Pattern = Pattern::new(r"^(?i:the) (?:correct )?answer (.+)$");
static UPPER_BOUND: Pattern = Pattern::new(
    r"(?x) ^ (?: (?:is|will\ be)\ (?: at\ most | not\ greater\ than | (?<strict>less\ than) )
               | (?:does|will)\ not\ exceed )
      \ (?<bound>[\d^{}*+\-\ ]+?) (?:\ [a-z]+)? $",
);
static BOTH_BOUNDS: Pattern = Pattern::new(r"^is between (\S+) and (\S+)$");
static FITS_IN_BITS: Pattern = Pattern::new(
    r"^(?:fits|will fit) in(?:to)? an? (?:signed )?(32|64)-bit (?:signed )?integer(?: type)?$",
);
static NOT_EMPTY: Pattern = Pattern::new(r"^is not (an )?empty( \w+)?$");
static EXISTS: Pattern = Pattern::new(
    r"(?x) ^ (?i: an?\ (answer|solution) | the\ (answer|solution|\w-th\ .+) )\ (always\ )?exists $
    | ^ (?i:there)\ (always\ )?exists\ (such\ an?\ \w+ | an?\ (answer|solution)) $
    | ^ \w\ has\ at\ least\ \w\ different\ \w+ $",
);
static TOTAL_OVER_CASES: Pattern = Pattern::new(
    r"(?x) ^ (?:(?:For|In)\ each\ input(?:\ file)?,\ )?
      (?i:the)\ sum\ of\ (?:(?:the\ )?values\ of\ )? (?<summand>[^\s_]+)
      (?: \ (?:in|over|across)\ (?:all\ (?:the\ )?|the\ )(?:test\ ?)?cases )?
      (?: \ in\ (?:each|one|an?|a\ single)\ (?:input|test)(?:\ file)? )?
      \ (?:is\ at\ most|does\ not\ exceed)\ (?<bound>.+) $",
);
static OF_ALL_CASES: Pattern = Pattern::new(r"\b(cases|testcases|input|test)\b");

pub(super) fn read(text: &str, scope: &Scope) -> Option<Vec<Claim>> {
    let claim = if let Some(found) = TOTAL_OVER_CASES.captures(text)
        && OF_ALL_CASES.is_in(text)
    {
        Claim::TotalOverCases {
            summand: math::parse_term(&found["summand"])?,
            most: constant(&found["bound"], scope)?,
        }
    } else if EXISTS.is_in(text) {
        Claim::Promise(PromiseKind::Exists)
    } else {
        Claim::Promise(promise(&OF_THE_ANSWER.captures(text)?[1], scope)?)
    };
    Some(vec![claim])
}

/// `predicate` is what a sentence says of the answer.
fn promise(predicate: &str, scope: &Scope) -> Option<PromiseKind> {
    let within = if let Some(found) = UPPER_BOUND.captures(predicate) {
        let gap = i128::from(found.name("strict").is_some());
        Interval::new(
            i128::MIN,
            constant(&found["bound"], scope)?.checked_sub(gap)?,
        )
    } else if let Some(found) = BOTH_BOUNDS.captures(predicate) {
        Interval::new(constant(&found[1], scope)?, constant(&found[2], scope)?)
    } else if let Some(found) = FITS_IN_BITS.captures(predicate) {
        let half = 1 << (found[1].parse::<u32>().ok()? - 1);
        Interval::new(-half, half - 1)
    } else {
        return NOT_EMPTY.is_in(predicate).then_some(PromiseKind::NotEmpty);
    };
    Some(PromiseKind::Within(within))
}

fn constant(formula: &str, scope: &Scope) -> Option<i128> {
    let expression = scope.expression(&math::parse_term(formula)?)?;
    expression
        .evaluate(&Values::default(), Bindings::default())?
        .only()
}
