//! pass@k, its averages and their intervals.

use std::collections::BTreeMap;

const RESAMPLES: usize = 2000;

/// The unbiased estimator 1 - C(n - c, k) / C(n, k). `None` if there are fewer than `k` samples.
pub(crate) fn pass_at_k(samples: usize, passed: usize, k: usize) -> Option<f64> {
    let failed = samples.saturating_sub(passed);
    let all_fail = || {
        (failed + 1..=samples)
            .map(|count| 1.0 - k as f64 / count as f64)
            .product::<f64>()
    };
    (samples >= k).then(|| if failed < k { 1.0 } else { 1.0 - all_fail() })
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

/// The mean within each problem, in the order of their ids. One problem can have 180 instances and another one.
pub(crate) fn by_problem<'a>(values: impl IntoIterator<Item = (&'a str, f64)>) -> Vec<f64> {
    let mut problems: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    values
        .into_iter()
        .for_each(|(task_id, value)| problems.entry(task_id).or_default().push(value));
    problems.into_values().map(mean).collect()
}

/// The central 95% of the means of `problems` drawn again with replacement.
pub(crate) fn interval(problems: &[f64], seed: u64) -> [f64; 2] {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut draw = || {
        mean(
            problems
                .iter()
                .map(|_| problems[random.u32(..problems.len() as u32) as usize]),
        )
    };
    let mut means: Vec<f64> = (0..RESAMPLES).map(|_| draw()).collect();
    means.sort_by(f64::total_cmp);
    [means[RESAMPLES / 40], means[RESAMPLES - 1 - RESAMPLES / 40]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimator_is_the_share_of_subsets_with_a_pass() {
        for (passed, k) in (0..=7u32).flat_map(|passed| (1..=7).map(move |k| (passed, k))) {
            let subsets = (0u32..128).filter(|subset| subset.count_ones() == k);
            let share = mean(subsets.map(|subset| f64::from(subset & ((1 << passed) - 1) != 0)));
            assert!((pass_at_k(7, passed as usize, k as usize).unwrap() - share).abs() < 1e-12);
        }
        assert_eq!(pass_at_k(7, 7, 8), None);
    }

    #[test]
    fn the_interval_is_seeded_and_as_wide_as_theory_says() {
        let problems: Vec<f64> = (0..400).map(|index| f64::from(index % 2)).collect();
        let [low, high] = interval(&problems, 1);
        assert_eq!([low, high], interval(&problems, 1));
        assert!(
            (low - 0.451).abs() < 0.01 && (high - 0.549).abs() < 0.01,
            "{low} {high}"
        );
    }
}
