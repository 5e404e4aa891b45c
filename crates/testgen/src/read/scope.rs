//! The variables that an input format declares, and what a formula's names mean among them.

use super::claim::{Claim, Sentence};
use super::contents::Contents;
use super::math::{self, Name, Term};
use super::notation;
use super::pattern::Pattern;
use crate::content::Content;
use crate::description::Variable;
use crate::expression::{Expression, Measure, Place};
use crate::interval::Operator;
use crate::variable::{Kind, VariableId};

/// The subscripts of a list or a table that is named without any.
const EVERY_INDEX: [char; 2] = ['i', 'j'];

static LENGTH_NAME: [Pattern; 2] = [
    Pattern::new(
        r"^(?<string>\w) is a string of length (?<name>[A-Za-z])(?<less> ?- ?1)?(?: [a-z]|\.?$)",
    ),
    Pattern::new(r"^\|(?<string>\w)\| ?= ?(?<name>[A-Za-z])$"),
];

#[derive(Default)]
pub(super) struct Scope {
    variables: Vec<Variable>,
    /// Every name of the format, in its order.
    shown: Vec<Name>,
    /// A name that the format lacks, for the length of one of its strings.
    length_name: Option<(String, Expression)>,
    /// The list of the numbers with which queries start.
    pub(super) query_tag: Option<VariableId>,
    /// Whether only plain sentences are understood.
    pub(super) is_plain: bool,
}

impl Scope {
    /// A variable is an integer until a claim says otherwise.
    pub(super) fn declare(&mut self, name: String, dimensions: usize) {
        self.variables.push(Variable {
            name,
            dimensions,
            kind: Kind::Integer,
        });
    }

    pub(super) fn note_shown(&mut self, name: &Name) {
        self.shown.push(name.clone());
    }

    /// Lets the constraints speak of the `N` in "S is a string of length N", if the input has none.
    pub(super) fn learn_length_name(&mut self, sentences: &[&str]) {
        for sentence in sentences {
            let text = notation::normalise(sentence);
            if let Some(found) = LENGTH_NAME
                .iter()
                .find_map(|pattern| pattern.captures(&text))
                && self.find(&found["name"]).is_none()
                && let Some(place) = self.place(&Name::plain(found["string"].to_owned()))
                && place.subscripts.is_empty()
            {
                let extra = Expression::Number(found.name("less").is_some().into());
                let mut length = Expression::Of(Measure::Length, place);
                if extra != Expression::Number(0) {
                    length = Expression::binary(length, Operator::Add, extra);
                }
                self.length_name = Some((found["name"].to_owned(), length));
            }
        }
    }

    pub(super) fn into_variables(self) -> Vec<Variable> {
        self.variables
    }

    pub(super) fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }

    pub(super) fn find(&self, name: &str) -> Option<VariableId> {
        let index = self.variables.iter().position(|known| known.name == name);
        index.map(VariableId)
    }

    /// The variable that is meant. A subscript may be part of its name, as in `S_A`.
    pub(super) fn variable_of(&self, name: &Name) -> Option<VariableId> {
        self.find(&name.spelling()).or(self.find(&name.letters))
    }

    /// Whether `name` is like `S_i`, where `S` is a single string.
    pub(super) fn is_character(&self, name: &Name) -> bool {
        let is_single = |id| self.variable(id).dimensions == 0;
        self.find(&name.spelling()).is_none() && self.find(&name.letters).is_some_and(is_single)
    }

    pub(super) fn learn_kinds(&mut self, sentences: &[Sentence<'_>]) {
        for claim in sentences.iter().flat_map(|sentence| &sentence.claims) {
            let (name, kind) = match claim {
                Claim::Kind(name, kind) => (name, *kind),
                Claim::Alphabet(name, _) => (name, Kind::Text),
                Claim::OneOf(name, words) if !words.iter().all(|word| is_integer(word)) => {
                    (name, Kind::Text)
                }
                _ => continue,
            };
            if let Some(id) = self.variable_of(name) {
                self.variables[id.0].kind = kind;
            }
        }
        for claim in sentences.iter().flat_map(|sentence| &sentence.claims) {
            if let Claim::Contents(Contents::Settled(Content::Among { single, others })) = claim
                && let Some(&other) = others.first()
            {
                self.variables[single.0].kind = self.variable(other).kind;
            }
        }
    }

    pub(super) fn place(&self, name: &Name) -> Option<Place> {
        let variable = self.variable_of(name)?;
        let dimensions = self.variable(variable).dimensions;
        let subscripts = match &name.subscript {
            Some(_) if self.is_character(name) => return None,
            Some(text) if dimensions > 0 => self.subscripts(text, dimensions)?,
            _ => EVERY_INDEX.map(Expression::Index)[..dimensions].to_vec(),
        };
        Some(Place {
            variable,
            subscripts,
        })
    }

    fn subscripts(&self, text: &str, dimensions: usize) -> Option<Vec<Expression>> {
        let mut subscripts = Vec::new();
        for part in split_subscript(text, dimensions)? {
            subscripts.push(self.expression(&math::parse_term(part)?)?);
        }
        Some(subscripts)
    }

    /// A formula of whole numbers.
    pub(super) fn expression(&self, term: &Term) -> Option<Expression> {
        match term {
            Term::Number { digits, places: 0 } => Some(Expression::Number(*digits)),
            Term::Number { .. } | Term::Dots | Term::Tuple(_) => None,
            Term::Name(name) => self.named(name),
            Term::Bars(inner) => match self.place_of_kind(inner, Kind::Text) {
                Some(place) => Some(Expression::Of(Measure::Length, place)),
                None => Some(Expression::Absolute(Box::new(self.expression(inner)?))),
            },
            Term::Total(inner) => self.total(inner),
            Term::Binary(left, operator, right) => {
                if let Some([first, last]) = ends_of_long_sum(term) {
                    return self.total(last).filter(|_| self.spans_a_list(first, last));
                }
                let left = self.expression(left)?;
                Some(Expression::binary(left, *operator, self.expression(right)?))
            }
        }
    }

    pub(super) fn place_of_kind(&self, term: &Term, kind: Kind) -> Option<Place> {
        let Term::Name(name) = term else {
            return None;
        };
        self.place(name)
            .filter(|place| self.variable(place.variable).kind == kind)
    }

    /// Whether the two terms are the first and the last of their list in the format.
    fn spans_a_list(&self, first: &Term, last: &Term) -> bool {
        let mut list = self
            .shown
            .iter()
            .filter(|name| Some(&*name.letters) == letters_of(first));
        list.next() == name_in(first) && list.next_back() == name_in(last)
    }

    fn total(&self, term: &Term) -> Option<Expression> {
        match self.expression(term)? {
            Expression::Of(measure, place) => Some(Expression::Total(measure, place.variable)),
            _ => None,
        }
    }

    /// A variable, an index letter, or a product such as `NM`.
    fn named(&self, name: &Name) -> Option<Expression> {
        if let Some(variable) = self.variable_of(name) {
            let is_integer = self.variable(variable).kind == Kind::Integer;
            return is_integer.then_some(Expression::Of(Measure::Value, self.place(name)?));
        }
        if name.subscript.is_some() {
            return None;
        }
        if let Some((length_name, length)) = &self.length_name
            && *length_name == name.letters
        {
            return Some(length.clone());
        }

        let letters: Vec<char> = name.letters.chars().collect();
        match letters[..] {
            [letter] if letter.is_ascii_lowercase() => Some(Expression::Index(letter)),
            [one, other] => {
                let one = self.single_integer(one)?;
                let other = self.single_integer(other)?;
                Some(Expression::binary(one, Operator::Multiply, other))
            }
            _ => None,
        }
    }

    fn single_integer(&self, letter: char) -> Option<Expression> {
        let name = Name::plain(letter.to_string());
        let place = self.place_of_kind(&Term::Name(name), Kind::Integer)?;
        let is_single = place.subscripts.is_empty();
        is_single.then_some(Expression::Of(Measure::Value, place))
    }
}

impl Name {
    pub(super) fn plain(letters: String) -> Self {
        Self {
            letters,
            subscript: None,
        }
    }

    pub(super) fn spelling(&self) -> String {
        match &self.subscript {
            Some(subscript) => format!("{}_{subscript}", self.letters),
            None => self.letters.clone(),
        }
    }
}

/// A table's two indices are parted by a comma, or else the first is one character, as in `A_{ij}`.
pub(super) fn split_subscript(text: &str, dimensions: usize) -> Option<Vec<&str>> {
    if dimensions == 1 {
        return Some(vec![text]);
    }
    let (row, column) = match text.split_once(',') {
        Some(parts) => parts,
        None => text.split_at_checked(1)?,
    };
    Some(vec![row, column])
}

pub(super) fn is_integer(word: &str) -> bool {
    word.parse::<i128>()
        .is_ok_and(|number| number.to_string() == word)
}

/// The `A_1` and the `A_N` of `A_1 + A_2 + … + A_N`.
fn ends_of_long_sum(term: &Term) -> Option<[&Term; 2]> {
    let mut summands = Vec::new();
    let mut rest = term;
    while let Term::Binary(left, Operator::Add, right) = rest {
        summands.push(&**right);
        rest = left;
    }
    summands.push(rest);
    if !summands.contains(&&Term::Dots) {
        return None;
    }

    let last = summands[0];
    let letters = letters_of(last)?;
    let is_alike = |term: &&Term| **term == Term::Dots || letters_of(term) == Some(letters);
    summands.iter().all(is_alike).then_some([rest, last])
}

/// The `A` of `A_1` or of `|A_1|`.
pub(super) fn letters_of(term: &Term) -> Option<&str> {
    Some(&name_in(term)?.letters)
}

fn name_in(term: &Term) -> Option<&Name> {
    match term {
        Term::Name(name) => Some(name),
        Term::Bars(inner) => name_in(inner),
        _ => None,
    }
}
