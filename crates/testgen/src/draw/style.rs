//! The choices that hold for a whole input, so that its values have something in common.

use fastrand::Rng;

use crate::values::Values;

/// The limits on magnitude, of which each input gets one. Small ones make values collide.
const MAGNITUDES: [i128; 12] = [2, 3, 5, 8, 12, 30, 120, 2_000, 100_000, ANY, ANY, ANY];
const ANY: i128 = i128::MAX;
const SMALL: i128 = 120;
/// By how much a list or a string may be longer than its minimum.
const GROWTHS: [i128; 12] = [1, 2, 2, 3, 3, 4, 5, 6, 8, 10, 14, 40];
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
    /// Most values are those of this example.
    Variation(&'a Values),
}

impl<'a> Style<'a> {
    /// The style of the draft with this `number`.
    pub(super) fn choose(number: usize, examples: &'a [Values], rng: &mut Rng) -> Self {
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

/// One item of a list that is not empty.
pub(super) fn pick<T: Copy>(items: &[T], rng: &mut Rng) -> T {
    items[rng.usize(..items.len())]
}
