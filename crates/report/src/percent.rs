//! The percentages that tables and figures show.

use std::ops::RangeInclusive;

use bugsmith_records::ByMode;
use bugsmith_tally::{InstanceValue, Interval, MacroAverage, Tally, Weighing, mean};

const SCORES: RangeInclusive<f64> = 0.0..=100.0;
const DIFFERENCES: RangeInclusive<f64> = -100.0..=100.0;

/// A percentage, and its interval if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Percent {
    pub(crate) value: f64,
    pub(crate) interval: Option<Interval>,
}

impl Percent {
    pub(crate) fn without_interval(value: f64) -> Self {
        Self {
            value,
            interval: None,
        }
    }

    /// The macro average of values that are percentages already. It is `None` if there are none.
    pub(crate) fn macro_average(instances: &[InstanceValue<'_>], seed: u64) -> Option<Self> {
        if instances.is_empty() {
            return None;
        }
        let average = MacroAverage::of(instances, seed);
        Some(Self {
            value: average.mean,
            interval: Some(average.interval),
        })
    }

    /// The macro average of pass@k. It is `None` if any instance has fewer than `k` samples.
    pub(crate) fn pass_at<'a>(
        k: usize,
        tallies: impl IntoIterator<Item = &'a Tally>,
        seed: u64,
    ) -> Option<Self> {
        let instances = Tally::values_at(k, tallies, |tally| Some(100.0 * tally.pass_at(k)?))?;
        Self::macro_average(&instances, seed)
    }

    /// The same for buggy minus clean.
    pub(crate) fn difference_at(k: usize, paired: &[ByMode<&Tally>], seed: u64) -> Option<Self> {
        let pairs = paired.iter().map(|pair| (pair.buggy, pair.clean));
        Self::macro_average(&differences_at(k, pairs)?, seed)
    }

    /// The same for one model minus another. Each pair has their tallies of one instance.
    pub(crate) fn lead_at(k: usize, pairs: &[(&Tally, &Tally)], seed: u64) -> Option<Self> {
        let instances = differences_at(k, pairs.iter().copied())?;
        let average = MacroAverage::cautious(&instances, DIFFERENCES, seed);
        Some(Self::without_interval(average.mean).within(average.interval))
    }

    /// [`Self::mean_pass_at_1`] with its interval.
    pub(crate) fn of_group(tallies: &[&Tally], seed: u64) -> Option<Self> {
        Self::of_group_at(1, tallies, seed)
    }

    /// The plain mean of pass@k over instances, with its interval.
    pub(crate) fn of_group_at(k: usize, tallies: &[&Tally], seed: u64) -> Option<Self> {
        let value_of = |tally: &Tally| Some(100.0 * tally.pass_at(k)?);
        let instances = Tally::values_at(k, tallies.iter().copied(), value_of)?;
        Some(Self::plain_mean(&instances, seed))
    }

    /// The plain mean of a share that each sample has, given its sum over a tally's samples.
    pub(crate) fn over_samples(
        tallies: &[&Tally],
        sum_of: impl Fn(&Tally) -> f64,
        seed: u64,
    ) -> Self {
        let mut samples = Vec::new();
        for tally in tallies {
            // The bootstrap draws whole problems, so it does not matter how their samples differ.
            let value = 100.0 * sum_of(tally) / tally.samples() as f64;
            let task_id = &tally.task_id;
            samples.extend((0..tally.samples()).map(|_| InstanceValue { task_id, value }));
        }
        Self::plain_mean(&samples, seed)
    }

    fn plain_mean(scores: &[InstanceValue<'_>], seed: u64) -> Self {
        let interval = Interval::cautious(scores, Weighing::Instances, SCORES, seed);
        Self::without_interval(mean(scores.iter().map(|it| it.value))).within(interval)
    }

    /// [`Self::mean_difference_at_1`] with its interval.
    pub(crate) fn difference_of_group(paired: &[ByMode<&Tally>], seed: u64) -> Option<Self> {
        let difference = Self::mean_difference_at_1(paired)?;
        let instances = differences_at(1, paired.iter().map(|pair| (pair.buggy, pair.clean)))?;
        let interval = Interval::cautious(&instances, Weighing::Instances, DIFFERENCES, seed);
        Some(difference.within(interval))
    }

    fn within(self, interval: Interval) -> Self {
        Self {
            value: self.value,
            interval: Some(interval),
        }
    }

    /// The plain mean of pass@1 over instances. It is `None` if there are none.
    pub(crate) fn mean_pass_at_1(tallies: &[&Tally]) -> Option<Self> {
        let values: Vec<f64> = tallies
            .iter()
            .filter_map(|tally| tally.pass_at(1))
            .collect();
        if values.is_empty() {
            return None;
        }
        Some(Self::without_interval(100.0 * mean(values)))
    }

    /// The plain mean of buggy minus clean pass@1. It is `None` if there are no instances.
    pub(crate) fn mean_difference_at_1(paired: &[ByMode<&Tally>]) -> Option<Self> {
        let clean: Vec<&Tally> = paired.iter().map(|pair| pair.clean).collect();
        let buggy: Vec<&Tally> = paired.iter().map(|pair| pair.buggy).collect();
        let difference = Self::mean_pass_at_1(&buggy)?.value - Self::mean_pass_at_1(&clean)?.value;
        Some(Self::without_interval(difference))
    }

    /// The lower end of its interval, or else its value.
    pub(crate) fn lowest(self) -> f64 {
        match self.interval {
            Some(interval) => interval.low,
            None => self.value,
        }
    }

    /// The upper end of its interval, or else its value.
    pub(crate) fn highest(self) -> f64 {
        match self.interval {
            Some(interval) => interval.high,
            None => self.value,
        }
    }
}

/// pass@k of each pair's first tally minus that of its second, in points. It is `None` if any has
/// fewer than `k` samples, or if no pair is left.
fn differences_at<'a>(
    k: usize,
    pairs: impl Iterator<Item = (&'a Tally, &'a Tally)>,
) -> Option<Vec<InstanceValue<'a>>> {
    let mut instances = Vec::new();
    for (first, second) in pairs {
        if first.lacks_answers_for(k) || second.lacks_answers_for(k) {
            continue;
        }
        instances.push(InstanceValue {
            task_id: &first.task_id,
            value: 100.0 * (first.pass_at(k)? - second.pass_at(k)?),
        });
    }
    (!instances.is_empty()).then_some(instances)
}

/// A percentage as a table shows it, or a dash if there is none.
pub(crate) fn cell_text(percent: Option<Percent>) -> String {
    let Some(Percent { value, interval }) = percent else {
        return "–".to_owned();
    };
    match interval {
        Some(Interval { low, high }) => format!("{value:.1} ({low:.1} to {high:.1})"),
        None => format!("{value:.1}"),
    }
}
