//! pass@k, its averages and their intervals.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};

/// How many times the bootstrap draws the problems again.
const RESAMPLES: usize = 2000;
/// How many of those draws lie beyond each end of a 95% interval.
const TAIL: usize = RESAMPLES / 40;
/// A bootstrap of fewer problems is too narrow. With one problem, it has no width at all.
const FEW_PROBLEMS: usize = 30;

/// The unbiased estimator 1 - C(n - c, k) / C(n, k), for n samples of which c passed. It is `None`
/// if there are fewer than `k` samples.
pub(crate) fn pass_at_k(samples: usize, passed: usize, k: usize) -> Option<f64> {
    if samples < k {
        return None;
    }
    let failed = samples.saturating_sub(passed);
    if failed < k {
        return Some(1.0);
    }
    let chance_that_all_fail: f64 = (failed + 1..=samples)
        .map(|count| 1.0 - k as f64 / count as f64)
        .product();
    Some(1.0 - chance_that_all_fail)
}

/// The plain mean, or 0 if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sum = 0.0;
    let mut count = 0;
    for value in values {
        sum += value;
        count += 1;
    }
    sum / f64::from(count.max(1))
}

/// A figure of one instance, such as its pass@k.
pub struct InstanceValue<'a> {
    pub task_id: &'a str,
    pub value: f64,
}

/// A mean that is taken within each problem and then over problems, as in the paper. One problem
/// can have 180 instances and another only one, and both count the same.
pub struct MacroAverage {
    pub mean: f64,
    pub interval: Interval,
}

impl MacroAverage {
    /// The `seed` is for the interval.
    pub fn of(instances: &[InstanceValue<'_>], seed: u64) -> Self {
        let problems = by_problem(instances, Weighing::Problems);
        Self {
            interval: Interval::bootstrap(&problems, seed),
            mean: weighted_mean(problems),
        }
    }

    /// The same with a [cautious](Interval::cautious) interval.
    pub fn cautious(
        instances: &[InstanceValue<'_>],
        range: RangeInclusive<f64>,
        seed: u64,
    ) -> Self {
        Self {
            interval: Interval::cautious(instances, Weighing::Problems, range, seed),
            mean: weighted_mean(by_problem(instances, Weighing::Problems)),
        }
    }
}

/// What counts the same in a mean.
#[derive(Clone, Copy)]
pub enum Weighing {
    Problems,
    Instances,
}

/// The mean of one problem's instances, and how much it counts.
#[derive(Clone, Copy)]
struct Weighted {
    value: f64,
    weight: f64,
}

fn by_problem(instances: &[InstanceValue<'_>], weighing: Weighing) -> Vec<Weighted> {
    let mut values_by_problem: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for &InstanceValue { task_id, value } in instances {
        values_by_problem.entry(task_id).or_default().push(value);
    }

    let mut problems = Vec::new();
    for values in values_by_problem.into_values() {
        let weight = match weighing {
            Weighing::Problems => 1.0,
            Weighing::Instances => values.len() as f64,
        };
        let value = mean(values);
        problems.push(Weighted { value, weight });
    }
    problems
}

fn weighted_mean(problems: impl IntoIterator<Item = Weighted>) -> f64 {
    let mut sum = 0.0;
    let mut weights = 0.0;
    for Weighted { value, weight } in problems {
        sum += weight * value;
        weights += weight;
    }
    sum / f64::max(weights, 1.0)
}

/// A 95% interval. In JSON it is `[low, high]`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// The interval of a mean over `instances` that may be of very few problems. All values must
    /// lie in the `range`.
    ///
    /// Few problems are joined by one at each end of the range, as in Agresti and Coull's interval.
    pub fn cautious(
        instances: &[InstanceValue<'_>],
        weighing: Weighing,
        range: RangeInclusive<f64>,
        seed: u64,
    ) -> Self {
        let mut problems = by_problem(instances, weighing);
        if problems.len() < FEW_PROBLEMS {
            let weight = mean(problems.iter().map(|problem| problem.weight));
            for value in [*range.start(), *range.end()] {
                problems.push(Weighted { value, weight });
            }
        }
        Self::bootstrap(&problems, seed)
    }

    /// The central 95% of the means of `values` when they are drawn again with replacement.
    fn bootstrap(values: &[Weighted], seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = values.len() as u32;
        let mut means = Vec::with_capacity(RESAMPLES);
        for _ in 0..RESAMPLES {
            let drawn = (0..count).map(|_| values[random.u32(..count) as usize]);
            means.push(weighted_mean(drawn));
        }
        means.sort_by(f64::total_cmp);
        Self {
            low: means[TAIL],
            high: means[RESAMPLES - 1 - TAIL],
        }
    }
}

impl Serialize for Interval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.low, self.high].serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every choice of `k` of seven samples. A choice is a set of bits, and the lowest bits
    /// are the samples that passed.
    fn share_of_subsets_with_a_pass(passed: usize, k: usize) -> f64 {
        let passing = (1 << passed) - 1;
        let subsets = (0u32..1 << 7).filter(|subset| subset.count_ones() as usize == k);
        mean(subsets.map(|subset| f64::from(subset & passing != 0)))
    }

    #[test]
    fn the_estimator_is_the_share_of_subsets_with_a_pass() {
        for passed in 0..=7 {
            for k in 1..=7 {
                let share = share_of_subsets_with_a_pass(passed, k);
                assert!((pass_at_k(7, passed, k).unwrap() - share).abs() < 1e-12);
            }
        }
        assert_eq!(pass_at_k(7, 7, 8), None);
    }

    #[test]
    fn the_interval_is_seeded_and_as_wide_as_theory_says() {
        let problems = Vec::from_iter((0..400).map(|index| Weighted {
            value: f64::from(index % 2),
            weight: 1.0,
        }));
        let interval = Interval::bootstrap(&problems, 1);
        assert_eq!(interval, Interval::bootstrap(&problems, 1));
        assert!((interval.low - 0.451).abs() < 0.01, "{interval:?}");
        assert!((interval.high - 0.549).abs() < 0.01, "{interval:?}");
    }

    /// The upper end for so many problems, each with ten instances that all score 0.
    fn highest_after_failing(problems: usize) -> f64 {
        let ids = Vec::from_iter((0..problems).map(|index| index.to_string()));
        let mut instances = Vec::new();
        for task_id in ids.iter().cycle().take(10 * problems) {
            instances.push(InstanceValue {
                task_id,
                value: 0.0,
            });
        }
        Interval::cautious(&instances, Weighing::Instances, 0.0..=1.0, 0).high
    }

    #[test]
    fn few_problems_are_about_as_unsure_as_wilsons_interval_says() {
        for (problems, wilson) in [(1, 0.79), (5, 0.43), (10, 0.28), (25, 0.13)] {
            let high = highest_after_failing(problems);
            assert!((high / wilson - 1.0_f64).abs() < 0.3, "{problems}: {high}");
        }
    }
}
