//! Chooses a number within its bounds, with a taste for those at which programs go wrong.

use fastrand::Rng;

use super::style::{Aim, Style, pick};
use crate::interval::Interval;

/// How often a choice is tried that may fall outside the bounds.
const TRIES: usize = 8;
/// A `float` holds every whole number of so many bits.
const FLOAT_BITS: u32 = 53;

/// What a number may be chosen near to.
pub(super) struct Neighbours<'a> {
    /// The input's numbers so far.
    pub(super) earlier: &'a [i128],
    /// The value before it in its own list.
    pub(super) previous: Option<i128>,
    pub(super) literals: &'a [i128],
}

/// How long a list or a string is.
pub(super) fn size(bounds: Interval, style: Style<'_>, rng: &mut Rng) -> i128 {
    let longest = bounds.high.min(bounds.low + style.growth);
    match style.aim {
        Aim::Lowest => bounds.low,
        Aim::Highest | Aim::Uniform => longest,
        _ => rng
            .i128(bounds.low..=longest)
            .max(rng.i128(bounds.low..=longest)),
    }
}

pub(super) fn number(
    bounds: Interval,
    style: Style<'_>,
    neighbours: &Neighbours<'_>,
    rng: &mut Rng,
) -> i128 {
    match style.aim {
        Aim::Lowest => return bounds.low,
        Aim::Highest => return bounds.high,
        Aim::Corners if rng.u8(..5) > 0 => return corner(bounds, rng),
        Aim::Literal(literal)
            if bounds.contains(literal) && !neighbours.earlier.contains(&literal) =>
        {
            return literal;
        }
        Aim::Uniform => {
            let window = window(bounds, style.magnitude);
            return rng.i128(window.low..=window.high);
        }
        Aim::Powers => {
            for _ in 0..TRIES {
                if let Some(power) = power(bounds, neighbours.earlier, rng)
                    && let number = near(power, rng)
                    && bounds.contains(number)
                {
                    return number;
                }
            }
        }
        Aim::Corners | Aim::Anywhere | Aim::Literal(_) | Aim::Variation(_) => {}
    }

    let window = window(bounds, style.magnitude);
    for _ in 0..TRIES {
        if let Some(number) = notable(window, style, neighbours, rng)
            && bounds.contains(number)
        {
            return number;
        }
    }
    rng.i128(window.low..=window.high)
}

/// `number` itself half of the time, and otherwise one more or one less.
pub(super) fn near(number: i128, rng: &mut Rng) -> i128 {
    number.saturating_add(pick(&[-1, 0, 0, 1], rng))
}

fn corner(bounds: Interval, rng: &mut Rng) -> i128 {
    let Interval { low, high } = bounds;
    let corner = pick(&[low, low, low + 1, 0, high - 1, high, high], rng);
    corner.clamp(low, high)
}

/// The part of the bounds that is within `magnitude` of their number nearest to zero.
fn window(bounds: Interval, magnitude: i128) -> Interval {
    let centre = 0.clamp(bounds.low, bounds.high);
    let around = Interval::new(
        centre.saturating_sub(magnitude),
        centre.saturating_add(magnitude),
    );
    bounds.intersection(around)
}

fn notable(
    window: Interval,
    style: Style<'_>,
    neighbours: &Neighbours<'_>,
    rng: &mut Rng,
) -> Option<i128> {
    if let Some(previous) = neighbours.previous
        && rng.f64() < style.repetition
    {
        return Some(near(previous, rng));
    }
    let centre = match rng.u8(..20) {
        0..=7 => return Some(rng.i128(window.low..=window.high)),
        8..=9 => return Some(of_any_length(window, rng)),
        10..=11 => *rng.choice(neighbours.earlier)?,
        12..=15 => derived(neighbours.earlier, rng)?,
        16..=18 => *rng.choice(neighbours.literals)?,
        _ => round(window, rng)?,
    };
    Some(near(centre, rng))
}

/// Each number of digits is as likely as any other.
fn of_any_length(window: Interval, rng: &mut Rng) -> i128 {
    let largest = window.absolute().high.max(1);
    let bits = rng.u32(0..=largest.ilog2());
    let number = rng.i128(1 << bits..2 << bits);
    if window.low < 0 && rng.bool() {
        -number
    } else {
        number
    }
}

/// What a program may compare a value with: a sum, a difference, a product or a quotient of others.
fn derived(earlier: &[i128], rng: &mut Rng) -> Option<i128> {
    let one = *rng.choice(earlier)?;
    let other = match rng.u8(..4) {
        0 => rng.i128(2..=4),
        _ => *rng.choice(earlier)?,
    };
    match rng.u8(..6) {
        0 | 1 => one.checked_add(other),
        2 => one.checked_sub(other)?.checked_abs(),
        3 => one.checked_mul(other),
        4 => one.checked_div(other),
        _ => one.checked_neg(),
    }
}

/// A power, or a multiple of a power of ten.
fn round(window: Interval, rng: &mut Rng) -> Option<i128> {
    let about = of_any_length(window, rng).abs();
    let base = pick(&[2, 3, 10, 10, 26], rng);
    Some(match rng.u8(..4) {
        0 => about.isqrt().pow(2),
        1 => about - about % 10_i128.pow(about.checked_ilog10()?),
        _ => i128::pow(base, about.checked_ilog(base)?),
    })
}

/// A number at which a logarithm, a root or a quotient is whole. If it is large, floating point
/// cannot tell it from its neighbours.
fn power(bounds: Interval, earlier: &[i128], rng: &mut Rng) -> Option<i128> {
    let largest = bounds.absolute().high;
    let about = if rng.bool() {
        rng.i128(largest / 2..=largest)
    } else {
        of_any_length(bounds, rng).abs()
    };
    let other = rng.choice(earlier).map(|other| other.abs());
    let base = match other {
        Some(other) if other > 1 && rng.u8(..3) > 0 => other,
        _ => pick(&[2, 2, 3, 10, 10], rng),
    };
    match rng.u8(..8) {
        0 | 1 => Some(about.isqrt().pow(2)),
        2 => Some(about.isqrt() * (about.isqrt() + 1) / pick(&[1, 2], rng)),
        3 | 4 => Some(about - about % base),
        5 if largest > 1 << FLOAT_BITS => Some((1 << FLOAT_BITS) + 1),
        _ => base.checked_pow(about.checked_ilog(base)?),
    }
}
