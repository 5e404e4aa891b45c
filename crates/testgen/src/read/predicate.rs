//! Reads what a sentence says of its subject, one phrase after another:
//! "a string | of length | between 1 and 10 | consisting of lowercase English letters".

use super::chain;
use super::claim::Claim;
use super::math::{self, Chain, Sign, Term};
use super::pattern::Pattern;
use super::scope::{Scope, is_integer};
use super::subject::{Aspect, Subject};
use super::words::{self, small_number};
use crate::variable::Kind;

#[derive(Clone, Copy)]
enum Phrase {
    Filler,
    Integer,
    Text,
    /// The phrases after it are about the length.
    LengthFollows,
    CharacterCount,
    NotEmpty,
    EqualLengths,
    Positive,
    NotNegative,
    Between,
    Bound(Sign),
    Formula,
    Even,
    Odd,
    Multiple,
    Decimal,
    Distinct,
    Permutation,
    Alphabet,
    OneLetter,
}

/// Where a formula within a sentence ends. The words after it are left for the next phrase.
static FORMULA_END: Pattern = Pattern::new(r",? [a-z]{2,}\b( |$)|$");
static RANGE_WORD: Pattern = Pattern::new(r"^(and|to|through) ");
static PERMUTED: Pattern = Pattern::new(
    r"(?x) ^ (?: (?:size|length)\ (?<size>.+)
      | (?:the\ )?(?:integers|numbers)\ (?:from|between)\ (?<low>.+)
          \ (?:to|through|and)\ (?<high>.+)
      | [({]?\ ?(?<first>[01]),\ ?(?:\d,\ ?)*…,?\ ?(?<last>[^)}]+)[)}]? ) $",
);

/// The first phrase that the rest of a predicate starts with is taken.
static PHRASES: [(Pattern, Phrase); 24] = [
    (
        Pattern::new(r"^(?:an? )?permutations? of "),
        Phrase::Permutation,
    ),
    (
        Pattern::new(r"^(?:pairwise |mutually )?(?:distinct|different)\b(?: from each other)?"),
        Phrase::Distinct,
    ),
    (
        Pattern::new(r"^(?:of |have )?(?:equal lengths?|the same length)$"),
        Phrase::EqualLengths,
    ),
    (
        Pattern::new(
            r"^(?:consist(?:s|ing)?|composed|made)(?: only)? of |^contain(?:s|ing)? only ",
        ),
        Phrase::Alphabet,
    ),
    (
        Pattern::new(
            r"(?x) ^ (?:real\ |decimal\ )? (?:number|decimal)s?\ (?:given\ )?with
              \ (?:exactly\ |at\ most\ )? (\w+)
              \ (?:decimal\ (?:digits?|places?) | digits?\ after\ the\ decimal\ point)",
        ),
        Phrase::Decimal,
    ),
    (Pattern::new(r"^(?:integer|number)s?\b"), Phrase::Integer),
    (Pattern::new(r"^(?:strings?|words?)\b"), Phrase::Text),
    (
        Pattern::new(r"^(?:(?:of|with|has|have) )?(?:an? )?lengths?(?: of)?\b"),
        Phrase::LengthFollows,
    ),
    (
        Pattern::new(r"^(\w+)(?:-character|-letter| characters long)\b"),
        Phrase::CharacterCount,
    ),
    (Pattern::new(r"^non-?empty\b"), Phrase::NotEmpty),
    (Pattern::new(r"^positive\b"), Phrase::Positive),
    (Pattern::new(r"^non-?negative\b"), Phrase::NotNegative),
    (Pattern::new(r"^(?:between|from) "), Phrase::Between),
    (
        Pattern::new(
            r"^(?:at most|not exceeding|not? (?:greater|more) than|less than or equal to) ",
        ),
        Phrase::Bound(Sign::AtMost),
    ),
    (
        Pattern::new(r"^(?:at least|not? less than|greater than or equal to) "),
        Phrase::Bound(Sign::AtLeast),
    ),
    (Pattern::new(r"^less than "), Phrase::Bound(Sign::Less)),
    (
        Pattern::new(r"^greater than "),
        Phrase::Bound(Sign::Greater),
    ),
    (
        Pattern::new(r"^(?:equal to|exactly) "),
        Phrase::Bound(Sign::Equal),
    ),
    (Pattern::new(r"^(?:satisfying|such that) "), Phrase::Formula),
    (Pattern::new(r"^even\b"), Phrase::Even),
    (Pattern::new(r"^odd\b"), Phrase::Odd),
    (
        Pattern::new(r"^(?:multiples? of|divisible by) "),
        Phrase::Multiple,
    ),
    (
        Pattern::new(r"^(?:(?:upper|lower)-? ?case|English|digits?)\b"),
        Phrase::OneLetter,
    ),
    (
        Pattern::new(r"^(?:an?|all|both|each|and|is|are)(?: |$)|^, "),
        Phrase::Filler,
    ),
];

/// `text` is what follows "is" or "are", or else starts with its own verb.
pub(super) fn read(text: &str, subject: Subject, scope: &Scope) -> Option<Vec<Claim>> {
    let mut reader = PredicateReader {
        aspect: subject.aspect,
        subject,
        claims: Vec::new(),
    };
    if reader.aspect == Aspect::Length {
        reader.claim_kind(Kind::Text)?;
    }
    if let Some(choices) = words::choices(text)
        && reader.aspect != Aspect::Length
    {
        reader.claim_choices(choices, scope)?;
        return Some(reader.claims);
    }

    let mut rest = text;
    while !rest.is_empty() {
        rest = reader.read_phrase(rest)?.trim_start();
    }
    Some(reader.claims)
}

struct PredicateReader {
    subject: Subject,
    /// What the next phrase is about.
    aspect: Aspect,
    claims: Vec<Claim>,
}

impl PredicateReader {
    /// Reads the phrase at the start of `text`, and returns what is left.
    fn read_phrase<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let known = PHRASES
            .iter()
            .find_map(|(pattern, phrase)| Some((pattern.captures(text)?, *phrase)));
        let Some((found, phrase)) = known else {
            // A bare formula, as in "the length of S is N".
            return self.read_bound(Sign::Equal, text);
        };
        let rest = &text[found[0].len()..];

        match phrase {
            Phrase::Filler | Phrase::Integer => {}
            Phrase::Text => self.claim_kind(Kind::Text)?,
            Phrase::LengthFollows => self.turn_to_length()?,
            Phrase::CharacterCount => {
                self.turn_to_length()?;
                let count = small_number(&found[1]).map(Term::integer);
                self.claim_bound(Sign::Equal, count.or(math::parse_term(&found[1]))?)?;
            }
            // No drawn string is empty.
            Phrase::NotEmpty => {}
            Phrase::EqualLengths => self.claim_equal_lengths()?,
            Phrase::Positive => self.claim_bound(Sign::Greater, Term::integer(0))?,
            Phrase::NotNegative => self.claim_bound(Sign::AtLeast, Term::integer(0))?,
            Phrase::Between => {
                let rest = self.read_bound(Sign::AtLeast, rest)?;
                return self.read_bound(Sign::AtMost, RANGE_WORD.after(rest.trim_start())?);
            }
            Phrase::Bound(sign) => return self.read_bound(sign, rest),
            Phrase::Formula => {
                self.claims.extend(read_formulas(rest)?);
                return Some("");
            }
            // "An even string" is a term that its statement defines.
            Phrase::Even | Phrase::Odd if rest.starts_with(" string") => return None,
            Phrase::Even => self.claim_remainder(2, 0)?,
            Phrase::Odd => self.claim_remainder(2, 1)?,
            Phrase::Multiple => {
                let (divisor, rest) = split_formula(rest);
                self.claim_remainder(divisor.parse().ok().filter(|&number| number > 0)?, 0)?;
                return Some(rest);
            }
            Phrase::Decimal => {
                let places = small_number(&found[1]).filter(|places| (1..=12).contains(places))?;
                let places = places.try_into().ok()?;
                self.claim_kind(Kind::Decimal { places })?;
            }
            // "A diverse word" or "different from B" is no phrase, and so stops the next round.
            Phrase::Distinct if self.aspect == Aspect::Value => {
                self.claims
                    .push(Claim::Distinct(self.subject.listed.clone()));
            }
            Phrase::Distinct => return None,
            Phrase::Permutation => {
                self.claim_permutation(rest)?;
                return Some("");
            }
            Phrase::Alphabet => return self.read_alphabet(rest),
            Phrase::OneLetter => return self.read_one_letter(text),
        }
        Some(rest)
    }

    fn read_bound<'a>(&mut self, sign: Sign, text: &'a str) -> Option<&'a str> {
        if self.aspect == Aspect::Length
            && let Some(other) = text
                .strip_prefix("that of ")
                .or(text.strip_prefix("the length of "))
        {
            self.claim_bound(sign, Term::Bars(Box::new(math::parse_term(other)?)))?;
            return Some("");
        }
        let (formula, rest) = split_formula(text);
        self.claim_bound(sign, math::parse_term(formula)?)?;
        Some(rest)
    }

    fn read_alphabet<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (letters, rest) = words::alphabet(text)?;
        for name in self.subject.names()? {
            self.claims.push(Claim::Alphabet(name, letters.clone()));
        }
        Some(rest)
    }

    /// "A lowercase English letter", or "a digit sequence".
    fn read_one_letter<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let rest = self.read_alphabet(text)?;
        for noun in [" sequence", " string"] {
            if let Some(rest) = rest.strip_prefix(noun) {
                return Some(rest);
            }
        }
        if self.aspect == Aspect::Value {
            self.turn_to_length()?;
            self.claim_bound(Sign::Equal, Term::integer(1))?;
        }
        Some(rest)
    }

    fn turn_to_length(&mut self) -> Option<()> {
        self.aspect = Aspect::Length;
        self.claim_kind(Kind::Text)
    }

    /// The numbers that the next phrase is about.
    fn measured_terms(&self) -> Option<Vec<Term>> {
        let terms = self.subject.terms()?;
        match self.aspect {
            Aspect::Value => Some(terms),
            Aspect::Length => Some(
                terms
                    .into_iter()
                    .map(|term| Term::Bars(term.into()))
                    .collect(),
            ),
            Aspect::Characters => None,
        }
    }

    fn claim_kind(&mut self, kind: Kind) -> Option<()> {
        for name in self.subject.names()? {
            self.claims.push(Claim::Kind(name, kind));
        }
        Some(())
    }

    fn claim_bound(&mut self, sign: Sign, bound: Term) -> Option<()> {
        for term in self.measured_terms()? {
            self.claims
                .push(Claim::Chain(Chain::of(term, sign, bound.clone())));
        }
        Some(())
    }

    fn claim_equal_lengths(&mut self) -> Option<()> {
        self.turn_to_length()?;
        let [first, _, ..] = &self.measured_terms()?[..] else {
            return None;
        };
        self.claim_bound(Sign::Equal, first.clone())
    }

    fn claim_remainder(&mut self, divisor: i128, remainder: i128) -> Option<()> {
        for term in self.measured_terms()? {
            self.claims.push(Claim::Remainder {
                term,
                divisor,
                remainder,
            });
        }
        Some(())
    }

    fn claim_permutation(&mut self, text: &str) -> Option<()> {
        let found = PERMUTED.captures(text)?;
        let first = found.name("low").or(found.name("first"));
        let last = found
            .name("size")
            .or(found.name("high"))
            .or(found.name("last"))?;
        for list in self.subject.names()? {
            self.claims.push(Claim::Permutation {
                list,
                first: math::parse_term(first.map_or("1", |first| first.as_str()))?,
                last: math::parse_term(last.as_str())?,
            });
        }
        Some(())
    }

    fn claim_choices(&mut self, choices: Vec<String>, scope: &Scope) -> Option<()> {
        if self.aspect == Aspect::Characters {
            let letters = words::as_letters(&choices)?;
            for name in self.subject.names()? {
                self.claims.push(Claim::Alphabet(name, letters.clone()));
            }
            return Some(());
        }

        let Some(names) = self.subject.names() else {
            return self.claim_range_of(&choices);
        };
        // In "X is A or B", these may be variables and not words.
        if choices.iter().all(|choice| scope.find(choice).is_some()) {
            return None;
        }
        for name in names {
            self.claims.push(Claim::OneOf(name, choices.clone()));
        }
        Some(())
    }

    /// "|S| - |T| is 0 or 1".
    fn claim_range_of(&mut self, choices: &[String]) -> Option<()> {
        if !choices.iter().all(|choice| is_integer(choice)) {
            return None;
        }
        let numbers: Vec<i128> = choices
            .iter()
            .filter_map(|text| text.parse().ok())
            .collect();
        if !numbers
            .windows(2)
            .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
        {
            return None;
        }
        self.claim_bound(Sign::AtLeast, Term::integer(*numbers.first()?))?;
        self.claim_bound(Sign::AtMost, Term::integer(*numbers.last()?))
    }
}

fn split_formula(text: &str) -> (&str, &str) {
    let end = FORMULA_END
        .regex()
        .find(text)
        .map_or(text.len(), |end| end.start());
    text.split_at(end)
}

/// One chain of comparisons, or several with "and" or a comma between them.
pub(super) fn read_formulas(text: &str) -> Option<Vec<Claim>> {
    let mut claims = Vec::new();
    for formula in text.replace(", and ", " and ").split(" and ") {
        let chains = chain::split(math::parse_chain(formula)?);
        claims.extend(chains.into_iter().map(Claim::Chain));
    }
    Some(claims)
}
