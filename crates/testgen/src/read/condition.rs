//! Reads the constraints that have a condition or an alternative, such as "If T = 1, X ≤ 9".

use super::chain;
use super::claim::Claim;
use super::math::Chain;
use super::pattern::Pattern;
use super::predicate::read_formulas;
use super::scope::Scope;
use crate::rule::Rule;

/// Alternatives multiply, and no real sentence has so many.
const MAX_RULES: usize = 32;

static CONDITION_FIRST: Pattern = Pattern::new(r"^(?:If|When) (?<if>[^,]+), (?<then>.+)$");
static CONDITION_LAST: Pattern = Pattern::new(r"^(?<then>.+?),? \(?(?:if|when) (?<if>[^()]+)\)?$");

/// Formulas that hold together.
type Formulas = Vec<Chain>;

/// Wherever the `condition` holds, one of the `alternatives` does.
pub(super) struct Conditional {
    condition: Formulas,
    alternatives: Vec<Formulas>,
}

pub(super) fn read(text: &str) -> Option<Vec<Claim>> {
    let found = CONDITION_FIRST
        .captures(text)
        .or(CONDITION_LAST.captures(text));
    let (conditions, then) = match &found {
        Some(found) => (either(&found["if"])?, &found["then"]),
        None => (vec![Formulas::new()], text),
    };
    let mut claims = Vec::new();
    for condition in conditions {
        let alternatives = either(then)?;
        claims.push(Claim::Conditional(Conditional {
            condition,
            alternatives,
        }));
    }
    Some(claims)
}

/// The formulas on each side of an "or".
fn either(text: &str) -> Option<Vec<Formulas>> {
    text.split(" or ").map(formulas).collect()
}

fn formulas(text: &str) -> Option<Formulas> {
    let mut chains = Vec::new();
    for claim in read_formulas(text)? {
        if let Claim::Chain(chain) = claim {
            chains.push(chain);
        }
    }
    Some(chains)
}

impl Conditional {
    /// Each rule says that a part of the condition fails, or that a part of some alternative holds.
    pub(super) fn rules(&self, scope: &Scope) -> Option<Vec<Rule>> {
        let condition = chain::comparisons(&self.condition, scope)?;
        let mut clauses = vec![Vec::from_iter(
            condition.into_iter().map(|one| one.negated()),
        )];
        for alternative in &self.alternatives {
            let mut longer = Vec::new();
            for comparison in chain::comparisons(alternative, scope)? {
                for clause in &clauses {
                    longer.push([&clause[..], std::slice::from_ref(&comparison)].concat());
                }
            }
            if longer.len() > MAX_RULES {
                return None;
            }
            clauses = longer;
        }
        clauses.into_iter().map(Rule::compare).collect()
    }
}
