//! Turns one sentence of the constraints into claims.

use super::claim::Claim;
use super::notation::{self, DOTS};
use super::pattern::Pattern;
use super::predicate::{self, read_formulas};
use super::scope::Scope;
use super::subject::Subject;
use super::{answer, condition, contents, graph, math, paraphrase, remarks};

/// Real constraints that can be understood are far shorter.
const MAX_SENTENCE_BYTES: usize = 500;

/// Sentences that allow every input. Variables are integers unless a claim says otherwise.
static SAYS_NOTHING: Pattern = Pattern::new(
    r"(?xi) ^ (
        (the\ )?inputs?\ (is|are|will\ be)\ (given|provided)\ (from|on)\ (the\ )?standard\ inputs?
            (\ in\ the\ following\ (format|form))?:?
      | (all|each|every)\ (of\ )?(the\ )?(given\ |input\ )?(values?|numbers?|inputs?)
            (\ (given\ )?in\ (the\ )?input|\ given)?\ (are|is)\ (an\ )?integers?
      | (the\ )?input\ (values\ )?(are|is|consists\ of)\ (all\ )?integers?
      | (there\ may\ be\ )?multiple\ \w+\ (may|can)\ (connect|join)\ the\ same\ pair\ of\ \w+
      | .*\ (is|are)\ not\ necessarily\ (distinct|different|connected)
    )? $",
);
/// Sentences that only lead from one block of the format to the next.
static ABOUT_THE_FORMAT: Pattern = Pattern::new(
    r"(?xi) ^ (
        (the\ )?input\ is\ given\ from\ standard\ input\ in\ the\ format
      | (the\ )?input\ consists\ of\ multiple\ test\ cases (\ and\ is\ given\ from\ [\w\ ]+)?
      | the\ first\ line\ (of\ the\ input\ )?is(\ as\ follows)?
      | then,\ \w\ (lines\ follow\ describing\ the\ \w\ test\ ?cases | test\ ?cases\ follow)
      | each\ (of\ the\ \w\ lines | (test\ ?)?case | query)
            \ (is\ (given\ )?(in|with)|has)\ (one\ of\ )?the\ (following\ )?(\w+\ )?(format|form)s?
      | (in\ the\ [^,]+\ lines,\ )?(the\ i-th\ query,?\ )?query_\{?i\}?,?\ (in\ the\ [^,]+\ lines\ )?
            is\ (given\ )?(in\ )?one\ of\ the\ following(\ (\w+\ )?(format|form)s)?
      | or
      | which\ means\ \w_i\ ?=\ ?\d(,\ and)?
    ) :? $",
);
static LEAD_IN: Pattern = Pattern::new(r"^(Here|Also|Additionally), |^It is guaranteed that ");
static VERB: Pattern =
    Pattern::new(r"^(.+?)(?: (?:is|are|equals) | ((?:consists?|contains?|has|have) )| ?= ?)(.+)$");
static NO_OTHER_LETTERS: Pattern = Pattern::new(
    r"^No (?:characters|letters) (?:except|other than) (.+) (?:occur|appear) in (\w+)$",
);
static REMAINDER: Pattern =
    Pattern::new(r"^(.+?) ?(?:\\b?mod|mod|%) ?([0-9]{1,9}) ?= ?([0-9]{1,9})$");
/// A list of choices after an equals sign, as in `P = 0 or 1`. The name may be repeated.
static CHOICES: Pattern = Pattern::new(r"^[^=<≤>≥≠]+= ?\w+(, ?\w+|,? or \w+)+$");

/// Returns `None` if any part of the sentence is not understood.
pub(super) fn read(sentence: &str, scope: &Scope) -> Option<Vec<Claim>> {
    if sentence.len() > MAX_SENTENCE_BYTES {
        return None;
    }
    let mut text = notation::normalise(sentence);
    // Two dots at the end are a character of the input and a full stop.
    if sentence.ends_with(" ..") {
        text = format!("{}..", text.trim_end_matches(DOTS));
    }
    if scope.is_plain {
        return read_plain(&without_remarks(&text, scope), scope);
    }

    let mut claims = Vec::new();
    for text in paraphrase::of(&text) {
        let text = without_remarks(&text, scope);
        if ABOUT_THE_FORMAT.is_in(&text) {
            continue;
        }
        let found = answer::read(&text, scope)
            .or_else(|| contents::read(&text, scope))
            .or_else(|| read_plain(&text, scope))
            .or_else(|| condition::read(&text));
        claims.extend(found?);
    }
    Some(claims)
}

fn without_remarks(text: &str, scope: &Scope) -> String {
    let text = remarks::strip(text, scope);
    LEAD_IN.after(&text).unwrap_or(&text).to_owned()
}

/// A sentence that says the same of every input, and nothing of its answer.
fn read_plain(text: &str, scope: &Scope) -> Option<Vec<Claim>> {
    if SAYS_NOTHING.is_in(text) {
        return Some(Vec::new());
    }
    if let Some((name, _)) = text.split_once('=')
        && let choices = text.replace(&format!(" or {name}="), " or ")
        && CHOICES.is_in(&choices)
    {
        return read_prose(&choices, scope);
    }
    graph::read(text)
        .or_else(|| read_remainder(text))
        .or_else(|| read_formulas(text))
        .or_else(|| read_prose(text, scope))
}

/// `N \bmod 2 = 0`.
fn read_remainder(text: &str) -> Option<Vec<Claim>> {
    let found = REMAINDER.captures(text)?;
    Some(vec![Claim::Remainder {
        term: math::parse_term(&found[1])?,
        divisor: found[2].parse().ok().filter(|&divisor| divisor > 0)?,
        remainder: found[3].parse().ok()?,
    }])
}

fn read_prose(text: &str, scope: &Scope) -> Option<Vec<Claim>> {
    let text = NO_OTHER_LETTERS.replace(text, "$2 consists of $1");
    let parts = VERB.captures(&text)?;
    let subject = Subject::read(&parts[1], scope)?;
    let verb = parts.get(2).map_or("", |verb| verb.as_str());
    predicate::read(&format!("{verb}{}", &parts[3]), subject, scope)
}
