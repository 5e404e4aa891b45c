//! Draws inputs that a description allows.
//!
//! A `draft` goes through the format and gives each cell a value within the `bounds` that the other
//! values leave. `numbers`, `texts` and `edges` choose among those values. That does not always end
//! in a valid input, so each draft is checked, and thrown away if it fails.

mod bounds;
mod draft;
mod edges;
mod hints;
mod numbers;
mod slide;
mod style;
mod texts;

use std::collections::HashSet;

use fastrand::Rng;

use self::draft::{Draft, Failure};
use self::style::{Aim, Style};
use crate::Obstacle;
use crate::description::Description;
use crate::values::Values;

pub use self::hints::Hints;
pub use self::slide::Slide;

/// After so many drafts in a row that fail or repeat an input, there are taken to be no more.
const MAX_ATTEMPTS: usize = 300;
/// A larger example is not varied.
const MAX_EXAMPLE_VALUES: usize = 200;
/// An input with a given aim is tried for so often.
const AIMED_ATTEMPTS: usize = 12;
/// A large input is made smaller at most so often, and given up after so many that are invalid.
const SHRINKINGS: usize = 40;
const LARGE_ATTEMPTS: usize = 2;
/// An input with several cases has few and small ones.
const GROWTH_OF_CASES: i128 = 6;
const MAX_CASES: usize = 100;
/// Lists of one digit each let the most values fit.
const DIGIT: i128 = 8;

/// How a large input uses its bytes.
#[derive(Debug, Clone, Copy)]
pub enum Size {
    /// The lists have short values, so that they can be as long as possible. All single values are
    /// at their highest.
    LongLists,
    /// All values are drawn from the whole of their range.
    WideValues,
}

/// Yields different inputs that satisfy a description, starting with the lowest and the highest.
/// It ends when it finds no new one. The same arguments give the same inputs.
pub struct Drawer<'a> {
    description: &'a Description,
    hints: &'a Hints,
    examples: Vec<Values>,
    rng: Rng,
    drafts: usize,
    keeps_small: bool,
    seen: HashSet<String>,
}

impl<'a> Drawer<'a> {
    pub fn new(description: &'a Description, hints: &'a Hints, seed: u64) -> Self {
        let mut drawer = Self {
            description,
            hints,
            examples: Vec::new(),
            rng: Rng::with_seed(seed),
            drafts: 0,
            keeps_small: false,
            seen: HashSet::new(),
        };
        for example in &hints.examples {
            drawer.add_example(example);
        }
        drawer
    }

    /// Makes variations of `input` more likely from now on. It is not drawn itself.
    pub fn add_example(&mut self, input: &str) {
        if let Some(values) = self.description.parse(input)
            && values.count() <= MAX_EXAMPLE_VALUES
        {
            self.examples.push(values);
            self.seen.insert(input.to_owned());
        }
    }

    /// Draws only small values from now on, where the bounds allow that. Programs are quick on
    /// them, and they are the most likely to be equal by chance.
    pub fn keep_small(&mut self) {
        self.keeps_small = true;
    }

    /// An input that has this `number`, if one can.
    pub fn with_number(&mut self, number: i128) -> Option<String> {
        let word = number.to_string();
        self.aimed(Aim::Literal(number), |input| {
            input.split_whitespace().any(|own| own == word)
        })
    }

    /// An input of powers, squares and multiples, or their neighbours.
    pub fn with_powers(&mut self) -> Option<String> {
        self.aimed(Aim::Powers, |_| true)
    }

    /// An input that differs from `input` in one or two values.
    pub fn near(&mut self, input: &str) -> Option<String> {
        let values = self.description.parse(input)?;
        self.aimed(Aim::Variation(&values), |_| true)
    }

    /// Up to so many slides of `input`.
    pub fn slides(&mut self, input: &str, most: usize) -> Vec<Slide<'a>> {
        let mut slides = Slide::all_of(self.description, input);
        self.rng.shuffle(&mut slides);
        slides.truncate(most);
        slides
    }

    /// An input of the largest size that the constraints allow in so many `bytes`. It may have been
    /// drawn before.
    pub fn largest(&mut self, size: Size, bytes: usize) -> Option<String> {
        let mut style = Style::aiming(Aim::Highest, &mut self.rng);
        let mut aim = Aim::Uniform;
        if matches!(size, Size::LongLists) {
            style.magnitude = DIGIT;
            aim = Aim::Highest;
        }
        if self.description.cases.is_some() {
            return None;
        }

        style.growth = bytes as i128;
        let mut attempts = 0;
        for _ in 0..SHRINKINGS {
            if style.growth < 1 {
                break;
            }
            let draft = Draft::new(self.description, self.hints, style, &mut self.rng);
            let longest = draft.longest_size();
            let scaled = |length: usize| longest * bytes as i128 / length as i128 * 19 / 20;
            match draft.complete_large(bytes, aim) {
                Ok(input) if input.len() <= bytes => return Some(input),
                Ok(input) => style.growth = scaled(input.len()),
                Err(Failure::TooManyBytes(length)) => style.growth = scaled(length),
                Err(Failure::TooLarge) => style.growth = longest * 2 / 3,
                Err(_) if attempts + 1 < LARGE_ATTEMPTS => attempts += 1,
                Err(_) => return None,
            }
        }
        None
    }

    fn aimed(&mut self, aim: Aim<'_>, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
        for _ in 0..AIMED_ATTEMPTS {
            let style = Style::aiming(aim, &mut self.rng);
            if let Ok(input) = whole_draft(self.description, self.hints, style, &mut self.rng)
                && is_wanted(&input)
                && self.admit(&input)
            {
                return Some(input);
            }
        }
        None
    }

    /// Whether `input` is valid and new. The text is checked and not the values, so that what is
    /// written is known to be right.
    fn admit(&mut self, input: &str) -> bool {
        !self.seen.contains(input)
            && self.description.check(input).is_ok()
            && self.seen.insert(input.to_owned())
    }

    fn draft(&mut self) -> Result<String, Failure> {
        let mut style = Style::choose(
            self.drafts,
            &self.examples,
            &self.hints.numbers,
            &mut self.rng,
        );
        if self.keeps_small {
            style = style.kept_small(&mut self.rng);
        }
        self.drafts += 1;
        whole_draft(self.description, self.hints, style, &mut self.rng)
    }
}

/// A draft with as many cases as its first line says.
fn whole_draft(
    description: &Description,
    hints: &Hints,
    mut style: Style<'_>,
    rng: &mut Rng,
) -> Result<String, Failure> {
    if description.cases.is_none() {
        return Draft::new(description, hints, style, rng).complete();
    }
    style.growth = style.growth.min(GROWTH_OF_CASES);
    let mut input = Draft::new(description, hints, style, rng).complete()?;
    let count = input.lines().next().and_then(|line| line.parse().ok());
    let count = count
        .filter(|&count| count <= MAX_CASES)
        .ok_or(Failure::TooLarge)?;
    // A program that keeps something from one case to the next shows that only if they differ.
    style.aim = Aim::Anywhere;
    for _ in 1..count {
        let other = Draft::new(description, hints, style, rng).complete()?;
        input += other.split_once('\n').unwrap_or_default().1;
    }
    Ok(input)
}

impl Iterator for Drawer<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        for _ in 0..MAX_ATTEMPTS {
            if let Ok(input) = self.draft()
                && self.admit(&input)
            {
                return Some(input);
            }
        }
        None
    }
}

/// Checks that every variable has bounds, and that some small input lies within them.
pub(crate) fn check_drawable(description: &Description) -> Result<(), Obstacle> {
    let hints = Hints::default();
    let mut drawer = Drawer::new(description, &hints, 0);
    // The lowest input may have an empty list, whose bounds are then not asked for.
    for _ in 0..10 {
        if let Err(Failure::Unbounded(variable)) = drawer.draft() {
            let name = &description.variable(variable).name;
            return Err(Obstacle::Unbounded(name.clone()));
        }
    }
    match drawer.next() {
        Some(_) => Ok(()),
        None => Err(Obstacle::NoSmallInput),
    }
}
