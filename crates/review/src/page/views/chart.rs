//! The length of a bar in a chart.

/// A bar for anything but zero is at least this long, so that it can be seen.
const MIN_PERCENT: f64 = 0.6;

/// `part` as a percentage of `whole`, to two decimals and at most 100.
pub(super) fn bar_percent(part: usize, whole: usize) -> f64 {
    if part == 0 {
        return 0.0;
    }
    let hundredths_of_a_percent = 10_000.0 * part as f64 / whole.max(part) as f64;
    let percent = hundredths_of_a_percent.round() / 100.0;
    percent.max(MIN_PERCENT)
}
