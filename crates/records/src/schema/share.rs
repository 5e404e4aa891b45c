//! A percentage that is estimated from a sample.

use std::fmt;

use super::Objections;

/// So many standard deviations on each side hold 95% of a normal distribution.
const Z_95: f64 = 1.959_963_984_540_054;

/// The percentage of judged records that reviewers object to, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Share {
    /// These two differ while disputes are open: all of those may go one way, or the other.
    least: f64,
    most: f64,
    low: f64,
    high: f64,
}

impl Share {
    /// It is `None` until a record is judged.
    pub fn of(counts: Objections) -> Option<Self> {
        if counts.judged == 0 {
            return None;
        }
        let judged = counts.judged as f64;
        let least = counts.objected as f64 / judged;
        let most = (counts.objected + counts.disputed) as f64 / judged;
        Some(Self {
            least: 100.0 * least,
            most: 100.0 * most,
            low: 100.0 * wilson_bound(least, judged, -Z_95),
            high: 100.0 * wilson_bound(most, judged, Z_95),
        })
    }

    /// As in `10.0%`, or `10.0% to 30.0%`.
    pub fn percent(self) -> String {
        if self.least < self.most {
            format!("{:.1}% to {:.1}%", self.least, self.most)
        } else {
            format!("{:.1}%", self.least)
        }
    }

    pub fn interval(self) -> String {
        format!("95% interval {:.1}% to {:.1}%", self.low, self.high)
    }
}

/// One end of Wilson's interval, which still holds for a share of 0 or 1. The sign of `z` says
/// which end.
fn wilson_bound(share: f64, size: f64, z: f64) -> f64 {
    let widening = z * z / size;
    let variance = (share * (1.0 - share) + widening / 4.0) / size;
    let bound = (share + widening / 2.0 + z * variance.sqrt()) / (1.0 + widening);
    bound.clamp(0.0, 1.0)
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.percent(), self.interval())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share(objected: usize, disputed: usize, judged: usize) -> String {
        let counts = Objections {
            judged,
            objected,
            disputed,
        };
        Share::of(counts).unwrap().to_string()
    }

    #[test]
    fn the_interval_is_wilsons() {
        assert_eq!(share(81, 0, 263), "30.8% (95% interval 25.5% to 36.6%)");
        assert_eq!(share(0, 0, 20), "0.0% (95% interval 0.0% to 16.1%)");
        assert_eq!(share(20, 0, 20), "100.0% (95% interval 83.9% to 100.0%)");
        assert_eq!(Share::of(Objections::default()), None);
    }

    #[test]
    fn open_disputes_give_a_range_whose_interval_covers_both_ends() {
        let range = "10.0% to 30.0% (95% interval 1.8% to 60.3%)";
        assert_eq!(share(1, 2, 10), range);
    }
}
