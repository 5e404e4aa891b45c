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
mod style;
mod texts;

use std::collections::HashSet;

use fastrand::Rng;

use self::draft::{Draft, Failure};
use self::style::Style;
use crate::Obstacle;
use crate::description::Description;
use crate::values::Values;

pub use self::hints::Hints;

/// After so many drafts in a row that fail or repeat an input, there are taken to be no more.
const MAX_ATTEMPTS: usize = 300;
/// A larger example is not varied.
const MAX_EXAMPLE_VALUES: usize = 200;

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
        Draft::new(self.description, self.hints, style, &mut self.rng).complete()
    }
}

impl Iterator for Drawer<'_> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        for _ in 0..MAX_ATTEMPTS {
            // The text is checked and not the values, so that what is written is known to be right.
            if let Ok(input) = self.draft()
                && !self.seen.contains(&input)
                && self.description.check(&input).is_ok()
            {
                self.seen.insert(input.clone());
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
