//! The paper's measures of a run, over its bugs.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Ranking;

const RANKS: [usize; 3] = [1, 3, 5];

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RunSummary {
    pub run: String,
    pub bugs: usize,
    /// Whether any test was run on a fixed version. Without that, none is known to reproduce its bug.
    pub has_fixed_runs: bool,
    /// Over the bugs with a test that fails on the buggy version.
    pub all_fib_bugs: Metrics,
    pub selected: Metrics,
    /// Of the selected bugs, the share that is reproduced.
    pub precision: Option<f64>,
    /// Of the reproduced bugs, the share that is selected.
    pub recall: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    pub bugs: usize,
    pub with_brt: usize,
    /// By n: the bugs with a reproducing test among the first n.
    pub acc: BTreeMap<usize, usize>,
    /// By n: the sum of the tests read in vain, at most n a bug.
    pub wef: BTreeMap<usize, usize>,
}

impl Ranking {
    /// The rank, from 1, of the first test that reproduces the bug.
    pub fn first_brt_rank(&self) -> Option<usize> {
        self.tests
            .iter()
            .position(|test| test.reproduces == Some(true))
            .map(|place| place + 1)
    }
}

impl RunSummary {
    pub fn new(run: String, rankings: &[Ranking]) -> Self {
        let all_fib_bugs = Metrics::new(
            rankings
                .iter()
                .filter(|ranking| ranking.largest_cluster > 0),
        );
        let selected = Metrics::new(rankings.iter().filter(|ranking| ranking.selected));
        let has_fixed_runs = rankings
            .iter()
            .flat_map(|ranking| &ranking.tests)
            .any(|test| test.reproduces.is_some());
        let share = |whole: usize| {
            (has_fixed_runs && whole > 0).then(|| selected.with_brt as f64 / whole as f64)
        };
        Self {
            run,
            bugs: rankings.len(),
            has_fixed_runs,
            precision: share(selected.bugs),
            recall: share(all_fib_bugs.with_brt),
            all_fib_bugs,
            selected,
        }
    }
}

impl Metrics {
    fn new<'a>(rankings: impl Iterator<Item = &'a Ranking>) -> Self {
        let zeros = BTreeMap::from(RANKS.map(|n| (n, 0)));
        let mut metrics = Self {
            acc: zeros.clone(),
            wef: zeros,
            ..Self::default()
        };
        for ranking in rankings {
            let first = ranking.first_brt_rank();
            metrics.bugs += 1;
            metrics.with_brt += usize::from(first.is_some());
            for n in RANKS {
                let found = first.filter(|&rank| rank <= n);
                *metrics.acc.entry(n).or_default() += usize::from(found.is_some());
                *metrics.wef.entry(n).or_default() +=
                    found.map_or(n.min(ranking.tests.len()), |rank| rank - 1);
            }
        }
        metrics
    }
}
