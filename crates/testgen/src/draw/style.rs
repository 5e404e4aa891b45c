//! The choices that hold for a whole input, so that its values have something in common.

use fastrand::Rng;

use crate::values::Values;

/// The limits on magnitude, of which each input gets one. Small ones make values collide.
const MAGNITUDES: [i128; 12] = [2, 3, 5, 8, 12, 30, 120, 2_000, 100_000, ANY, ANY, ANY];
const ANY: i128 = i128::MAX;
const SMALL: i128 = 120;
/// By how much a list or a string may be longer than its minimum.
const GROWTHS: [i128; 12] = [1, 2, 2, 3, 3, 4, 5, 6, 8, 10, 14, 40];
/// So many of the programs' numbers are sure to be tried early, each with its two neighbours.
const SURE_LITERALS: usize = 8;
/// The lists of the highest input stay small enough to keep and to read.
const HIGHEST_GROWTH: i128 = 100;

#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub(super) aim: Aim<'a>,
    /// Most values stay this close to zero, or else to their nearer bound.
    pub(super) magnitude: i128,
    pub(super) growth: i128,
    /// The chance that a value of a list is near an earlier one of that list.
    pub(super) repetition: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Aim<'a> {
    Lowest,
    Highest,
    /// Each value is at or next to one of its bounds.
    Corners,
    Anywhere,
    /// The first value that can be this number is.
    Literal(i128),
    /// Most values are those of this example.
    Variation(&'a Values),
    /// Each value is at or next to a power, a square or a large multiple of another.
    Powers,
    /// Each value within the magnitude is as likely as any other, and a string is as long as it
    /// may be.
    Uniform,
}

impl<'a> Style<'a> {
    /// The style of the draft with this `number`.
    pub(super) fn choose(
        number: usize,
        examples: &'a [Values],
        literals: &[i128],
        rng: &mut Rng,
    ) -> Self {
        let mut style = Self {
            aim: Aim::Anywhere,
            magnitude: pick(&MAGNITUDES, rng),
            growth: pick(&GROWTHS, rng),
            repetition: pick(&[0.0, 0.0, 0.3, 0.6, 0.9], rng),
        };
        match (number, rng.u8(..10)) {
            (0, _) => style.aim = Aim::Lowest,
            (1, _) => {
                style.aim = Aim::Highest;
                style.growth = HIGHEST_GROWTH;
            }
            _ if let Some(literal) = sure_literal(number, literals) => {
                style.aim = Aim::Literal(literal)
            }
            (_, 0..=1) => style.aim = Aim::Corners,
            (_, 2..=3) => {
                if let Some(example) = rng.choice(examples) {
                    style.aim = Aim::Variation(example);
                }
            }
            _ => {}
        }
        style
    }

    /// A style for this `aim`, with values of any size.
    pub(super) fn aiming(aim: Aim<'a>, rng: &mut Rng) -> Self {
        Self {
            aim,
            magnitude: ANY,
            growth: pick(&GROWTHS, rng),
            repetition: 0.0,
        }
    }

    pub(super) fn kept_small(mut self, rng: &mut Rng) -> Self {
        if self.magnitude > SMALL {
            self.magnitude = pick(&[5, 12, 30, SMALL], rng);
        }
        if matches!(self.aim, Aim::Corners) {
            self.aim = Aim::Anywhere;
        }
        self
    }
}

/// Every other early draft is for a literal. Those below 3 come up often enough by chance.
fn sure_literal(draft: usize, literals: &[i128]) -> Option<i128> {
    if !draft.is_multiple_of(2) {
        return None;
    }
    let turn = (draft / 2).checked_sub(1)?;
    let mut notable = literals
        .iter()
        .filter(|&&literal| literal >= 3)
        .take(SURE_LITERALS);
    notable.nth(turn / 3)?.checked_add([0, -1, 1][turn % 3])
}

/// One item of a list that is not empty.
pub(super) fn pick<T: Copy>(items: &[T], rng: &mut Rng) -> T {
    items[rng.usize(..items.len())]
}
