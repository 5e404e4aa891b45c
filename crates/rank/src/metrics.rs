//! The paper's measures of a run, over all of its bugs.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::rank::Ranking;

/// The values of n in the paper's acc@n and wef@n.
const CUTOFFS: [usize; 3] = [1, 3, 5];

/// How well the bugs of one run were selected, and their tests ranked.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RunSummary {
    /// The run's name.
    pub run: String,
    /// How many bugs the run has.
    pub bugs: usize,
    /// Whether any test was run on a fixed version. If not, none is known to reproduce its bug.
    pub has_fixed_runs: bool,
    /// The measures over the bugs with a test that fails on the buggy version.
    pub all_fib_bugs: Metrics,
    /// The measures over the selected bugs.
    pub selected: Metrics,
    /// Of the selected bugs, the share that is reproduced.
    pub precision: Option<f64>,
    /// Of the reproduced bugs, the share that is selected.
    pub recall: Option<f64>,
}

/// The measures of the rankings of some bugs.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Metrics {
    /// How many bugs were measured.
    pub bugs: usize,
    /// How many of them have a reproducing test.
    pub with_brt: usize,
    /// For each n, how many bugs have a reproducing test among their first n.
    pub acc: BTreeMap<usize, usize>,
    /// For each n, the wasted effort: how many tests are read in vain, at most n for each bug.
    pub wef: BTreeMap<usize, usize>,
}

impl RunSummary {
    /// Measures a run, given the ranking of each of its bugs.
    pub fn new(run: String, rankings: &[Ranking]) -> Self {
        let mut all_fib_bugs = Metrics::zero();
        let mut selected = Metrics::zero();
        for ranking in rankings {
            if ranking.largest_cluster > 0 {
                all_fib_bugs.add(ranking);
            }
            if ranking.selected {
                selected.add(ranking);
            }
        }

        let has_fixed_runs = rankings
            .iter()
            .flat_map(|ranking| &ranking.tests)
            .any(|test| test.reproduces.is_some());
        let mut precision = None;
        let mut recall = None;
        if has_fixed_runs {
            precision = share(selected.with_brt, selected.bugs);
            recall = share(selected.with_brt, all_fib_bugs.with_brt);
        }

        Self {
            run,
            bugs: rankings.len(),
            has_fixed_runs,
            all_fib_bugs,
            selected,
            precision,
            recall,
        }
    }
}

impl Metrics {
    /// The measures of no bugs, with an entry for every cutoff.
    fn zero() -> Self {
        let zeros = BTreeMap::from(CUTOFFS.map(|n| (n, 0)));
        Self {
            bugs: 0,
            with_brt: 0,
            acc: zeros.clone(),
            wef: zeros,
        }
    }

    fn add(&mut self, ranking: &Ranking) {
        let first_brt_rank = ranking.first_brt_rank();
        self.bugs += 1;
        if first_brt_rank.is_some() {
            self.with_brt += 1;
        }

        for n in CUTOFFS {
            let wasted = self.wef.entry(n).or_default();
            if let Some(rank) = first_brt_rank
                && rank <= n
            {
                *self.acc.entry(n).or_default() += 1;
                *wasted += rank - 1;
            } else {
                *wasted += n.min(ranking.tests.len());
            }
        }
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    if whole == 0 {
        return None;
    }
    Some(part as f64 / whole as f64)
}
