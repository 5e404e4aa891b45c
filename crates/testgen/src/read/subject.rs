//! Reads what a sentence is about: "A and B", "the length of S", "each character in S_i".

use super::math::{self, Name, Term};
use super::pattern::Pattern;
use super::scope::{Scope, letters_of};

static TOTAL_LENGTH: Pattern = Pattern::new(r"(?i)^the (total length|sum of (the )?lengths) of ");
static TOTAL: Pattern = Pattern::new(r"(?i)^the (sum|total) of ");
static LENGTH: Pattern = Pattern::new(r"(?i)^(the |each )?lengths? of ");
static CHARACTERS: Pattern =
    Pattern::new(r"(?i)^(each|every|all)( of)?( the)? (character|letter)s? (in|of) ");
/// Words that only say what the names after them are.
static FILLER: Pattern = Pattern::new(
    r"(?x) \b(?i: each | every | both | all | of | the | given | strings? | numbers? | integers?
      | values? | elements? | sequence | (\w\ )?(pairs?|points|coordinates) )\ ",
);
static AND: Pattern = Pattern::new(r",? and ");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aspect {
    Value,
    Length,
    /// Each character of a string.
    Characters,
}

pub(super) struct Subject {
    /// As they are listed, with any dots.
    pub(super) listed: Vec<Term>,
    pub(super) aspect: Aspect,
}

impl Subject {
    pub(super) fn read(text: &str, scope: &Scope) -> Option<Self> {
        if let Some(rest) = TOTAL_LENGTH.after(text) {
            return Self::total(rest, |term| Term::Bars(Box::new(term)));
        }
        if let Some(rest) = TOTAL.after(text) {
            return Self::total(rest, |term| term);
        }

        let (rest, mut aspect) = match (LENGTH.after(text), CHARACTERS.after(text)) {
            (Some(rest), _) => (rest, Aspect::Length),
            (None, Some(rest)) => (rest, Aspect::Characters),
            (None, None) => (text, Aspect::Value),
        };
        let mut listed = read_list(rest)?;
        // A claim about `S_1` is widened to all characters of `S`, which makes it stricter.
        if let [Term::Name(name)] = &mut listed[..]
            && aspect == Aspect::Value
            && scope.is_character(name)
        {
            name.subscript = None;
            aspect = Aspect::Characters;
        }
        Some(Self { listed, aspect })
    }

    fn total(text: &str, summand: fn(Term) -> Term) -> Option<Self> {
        let [term] = <[Term; 1]>::try_from(without_dots(&read_list(text)?)?).ok()?;
        Some(Self {
            listed: vec![Term::Total(Box::new(summand(term)))],
            aspect: Aspect::Value,
        })
    }

    pub(super) fn terms(&self) -> Option<Vec<Term>> {
        without_dots(&self.listed)
    }

    /// It is `None` if a formula is among the terms.
    pub(super) fn names(&self) -> Option<Vec<Name>> {
        let mut names = Vec::new();
        for term in self.terms()? {
            let Term::Name(name) = term else {
                return None;
            };
            names.push(name);
        }
        Some(names)
    }
}

fn read_list(text: &str) -> Option<Vec<Term>> {
    math::parse_list(&AND.replace(&FILLER.replace(text, ""), ","))
}

/// Replaces each run such as `A_1, A_2, …, A_N` by the bare `A`, which stands for all its values.
pub(super) fn without_dots(listed: &[Term]) -> Option<Vec<Term>> {
    if !listed.contains(&Term::Dots) {
        return Some(listed.to_vec());
    }
    let mut terms = Vec::new();
    for term in listed.iter().filter(|term| **term != Term::Dots) {
        let bare = without_subscripts(term)?;
        if !terms.contains(&bare) {
            terms.push(bare);
        }
    }

    // In `A, B, …, Z` the dots stand for names that are not listed.
    for around in listed.windows(3) {
        if around[1] == Term::Dots && letters_of(&around[0]) != letters_of(&around[2]) {
            return None;
        }
    }
    Some(terms)
}

fn without_subscripts(term: &Term) -> Option<Term> {
    match term {
        Term::Name(name) => Some(Term::Name(Name::plain(name.letters.clone()))),
        Term::Bars(inner) => Some(Term::Bars(Box::new(without_subscripts(inner)?))),
        Term::Tuple(members) => {
            let members: Option<Vec<Term>> = members.iter().map(without_subscripts).collect();
            members.map(Term::Tuple)
        }
        _ => None,
    }
}
