//! Arithmetic on numbers that are known only to lie between two ends.

/// The whole numbers from `low` to `high`. Results that would overflow stop at the ends of `i128`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

impl Interval {
    pub(crate) const ALL: Self = Self::new(i128::MIN, i128::MAX);

    pub(crate) const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub(crate) const fn exactly(number: i128) -> Self {
        Self::new(number, number)
    }

    /// Its number, if it has just one.
    pub(crate) fn only(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(crate) fn contains(self, number: i128) -> bool {
        self.low <= number && number <= self.high
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub(crate) fn absolute(self) -> Self {
        let low = self.low.saturating_abs();
        let high = self.high.saturating_abs();
        let least = if self.contains(0) { 0 } else { low.min(high) };
        Self::new(least, low.max(high))
    }

    pub(crate) fn apply(self, operator: Operator, other: Self) -> Self {
        let Self { low, high } = self;
        match operator {
            Operator::Add => Self::new(
                low.saturating_add(other.low),
                high.saturating_add(other.high),
            ),
            Operator::Subtract => Self::new(
                low.saturating_sub(other.high),
                high.saturating_sub(other.low),
            ),
            Operator::Multiply => self.at_corners(other, i128::saturating_mul),
            // A quotient that is not whole lies between its two neighbours.
            Operator::Divide if other.low > 0 => Self::new(
                self.at_corners(other, i128::div_euclid).low,
                self.at_corners(other, divide_up).high,
            ),
            Operator::Power if other.low >= 0 && (low >= 0 || self.only().is_some()) => {
                self.at_corners(other, power)
            }
            Operator::Divide | Operator::Power => Self::ALL,
            Operator::Min => Self::new(low.min(other.low), high.min(other.high)),
            Operator::Max => Self::new(low.max(other.low), high.max(other.high)),
        }
    }

    /// For a function that takes its extremes where both arguments are at an end.
    fn at_corners(self, other: Self, function: fn(i128, i128) -> i128) -> Self {
        let mut result = Self::new(i128::MAX, i128::MIN);
        for left in [self.low, self.high] {
            for right in [other.low, other.high] {
                let value = function(left, right);
                result = Self::new(result.low.min(value), result.high.max(value));
            }
        }
        result
    }
}

fn divide_up(dividend: i128, divisor: i128) -> i128 {
    dividend.div_euclid(divisor) + i128::from(dividend.rem_euclid(divisor) != 0)
}

fn power(base: i128, exponent: i128) -> i128 {
    base.saturating_pow(u32::try_from(exponent).unwrap_or(u32::MAX))
}
