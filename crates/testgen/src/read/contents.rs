//! Reads what a sentence says that a string or a list holds.

use super::claim::Claim;
use super::math::{self, Term};
use super::pattern::Pattern;
use super::scope::Scope;
use super::words::{self, small_number};
use crate::content::Content;
use crate::values::Value;
use crate::variable::{Kind, VariableId};

static COUNTS: [Pattern; 2] = [
    Pattern::new(
        r"(?x) ^ (?<name>\w+)\ contains\ (?<how>at\ least|at\ most|exactly)\ (?<count>\w+)
          \ (?:occurrences?\ of\ )? (?<item>\S) $",
    ),
    Pattern::new(
        r"(?x) ^ (?<item>\S)\ (?:occurs|appears)\ (?<how>at\ least|at\ most|exactly)\ (?<count>once)
          \ in\ (?:one\ of\ the\ strings\ )? (?<name>\w+) $",
    ),
];
static FORM_OCCURS: Pattern =
    Pattern::new(r"^There is at least one query of type (\d+)(?: in each test ?case)?$");
static EXISTS: Pattern = Pattern::new(
    r"^There (?:always )?exists? (?:an? )?(?:integers? )?[ijk](?:,? (?:and )?[ijk])* such that (.+)$",
);
static SEPARATOR: Pattern = Pattern::new(r",? and |, ?");
static EQUALS: Pattern = Pattern::new(r"^(\w+) ?= ?(\w+)$");
static EITHER_EQUALS: Pattern = Pattern::new(r"^(\w) ?= ?(\w) or (\w) ?= ?(\w)$");
static NOT_THE_SET: Pattern = Pattern::new(r"^\{(\w)_1,[^≠]*…[^≠]*\} ?≠ ?\{([\d, ]+)\}$");
static END: Pattern =
    Pattern::new(r"^The (first|last) (?:character|letter) (?:of|in) (\w+) is (.+)$");

/// A constraint on contents, before it is known which variables are text.
pub(super) enum Contents {
    Count {
        variable: VariableId,
        item: String,
        least: usize,
        most: usize,
    },
    Settled(Content),
}

impl Contents {
    pub(super) fn resolve(&self, scope: &Scope) -> Option<Content> {
        match self {
            Self::Count {
                variable,
                item,
                least,
                most,
            } => Some(Content::Count {
                variable: *variable,
                item: Value::parse(item, scope.variable(*variable).kind)?,
                least: *least,
                most: *most,
            }),
            Self::Settled(Content::End { variable, .. })
                if scope.variable(*variable).kind != Kind::Text =>
            {
                None
            }
            Self::Settled(content) => Some(content.clone()),
        }
    }
}

pub(super) fn read(text: &str, scope: &Scope) -> Option<Vec<Claim>> {
    if let Some(found) = EXISTS.captures(text) {
        let equations = SEPARATOR.regex().split(&found[1]);
        return equations
            .map(|one| read_member(one, scope).map(Claim::Contents))
            .collect();
    }
    let contents = read_count(text, scope)
        .or_else(|| read_either(text, scope))
        .or_else(|| read_not_the_set(text, scope))
        .or_else(|| read_end(text, scope))?;
    Some(vec![Claim::Contents(contents)])
}

fn variable(name: &str, scope: &Scope) -> Option<VariableId> {
    match math::parse_term(name)? {
        Term::Name(name) => scope.variable_of(&name),
        _ => None,
    }
}

fn at_least_once(variable: VariableId, item: &str) -> Contents {
    Contents::Count {
        variable,
        item: item.to_owned(),
        least: 1,
        most: usize::MAX,
    }
}

fn read_count(text: &str, scope: &Scope) -> Option<Contents> {
    if let Some(found) = FORM_OCCURS.captures(text) {
        return Some(at_least_once(scope.query_tag?, &found[1]));
    }
    let found = COUNTS.iter().find_map(|pattern| pattern.captures(text))?;
    let count = small_number(&found["count"].replace("once", "one"))?;
    let count = usize::try_from(count).ok()?;
    // An item that is a variable stands for that variable's value.
    if scope.find(&found["item"]).is_some() {
        return None;
    }
    Some(Contents::Count {
        variable: variable(&found["name"], scope)?,
        item: found["item"].to_owned(),
        least: if &found["how"] == "at most" { 0 } else { count },
        most: if &found["how"] == "at least" {
            usize::MAX
        } else {
            count
        },
    })
}

/// The `s_i = X` or the `S_j = W` that holds for some index.
fn read_member(equation: &str, scope: &Scope) -> Option<Contents> {
    let sides = EQUALS.captures(equation)?;
    let list = variable(&sides[1], scope).filter(|&list| scope.variable(list).dimensions == 1)?;
    match variable(&sides[2], scope) {
        Some(single) => among(single, vec![list], scope),
        None => Some(at_least_once(list, &sides[2])),
    }
}

/// `S = U or T = U`.
fn read_either(text: &str, scope: &Scope) -> Option<Contents> {
    let found = EITHER_EQUALS
        .captures(text)
        .filter(|found| found[2] == found[4])?;
    let others = vec![scope.find(&found[1])?, scope.find(&found[3])?];
    among(scope.find(&found[2])?, others, scope)
}

fn among(single: VariableId, others: Vec<VariableId>, scope: &Scope) -> Option<Contents> {
    let is_single = scope.variable(single).dimensions == 0;
    is_single.then_some(Contents::Settled(Content::Among { single, others }))
}

fn read_not_the_set(text: &str, scope: &Scope) -> Option<Contents> {
    let found = NOT_THE_SET.captures(text)?;
    let members = found[2]
        .split(',')
        .map(|word| Value::parse(word.trim(), Kind::Integer));
    Some(Contents::Settled(Content::NotJust {
        list: scope.find(&found[1])?,
        set: members.collect::<Option<_>>()?,
    }))
}

fn read_end(text: &str, scope: &Scope) -> Option<Contents> {
    let found = END.captures(text)?;
    let (letters, "") = words::alphabet(&found[3])? else {
        return None;
    };
    Some(Contents::Settled(Content::End {
        variable: variable(&found[2], scope)?,
        is_last: &found[1] == "last",
        letters,
    }))
}
