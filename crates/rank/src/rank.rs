//! Selects a bug if its failing tests agree, and ranks those tests.
//!
//! Tests that fail in the same way form a *cluster*. Of tests that are duplicates of each other
//! only the first, their *representative*, is ranked. All sorts are stable, so the order of the
//! samples breaks ties.

use std::cmp::Reverse;
use std::collections::HashMap;

use bugsmith_syntax::java::{tokens, trimmed};
use serde::{Deserialize, Serialize};

use crate::duplicates::normal_form;
use crate::failure::Failure;
use crate::matching::ReportMatcher;
use crate::report::BugReport;
use crate::runs::{BugRun, Outcome, Sample};

/// A bug is selected if more tests than this fail alike.
pub const DEFAULT_THRESHOLD: usize = 1;

/// The ranked tests of one bug.
#[derive(Debug, Clone, PartialEq)]
pub struct Ranking {
    /// Whether the candidates agree enough to be shown.
    pub selected: bool,
    /// The greatest number of tests that fail alike, duplicates included.
    pub largest_cluster: usize,
    /// Whether the report is of an exception, which decides what `report_match` means.
    pub report_is_crash: bool,
    /// The tests that fail on the buggy version, without duplicates, the best first.
    pub tests: Vec<Ranked>,
}

impl Ranking {
    /// The rank, from 1, of the first test that reproduces the bug.
    pub fn first_brt_rank(&self) -> Option<usize> {
        let index = self
            .tests
            .iter()
            .position(|test| test.reproduces == Some(true))?;
        Some(index + 1)
    }
}

/// A test, and why it ranks where it does.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ranked {
    /// The number of its sample.
    pub n: u64,
    /// The rank of its cluster, from 1.
    pub cluster: usize,
    /// How many tests fail as it does, duplicates included.
    pub cluster_size: usize,
    /// Whether the report names its cluster's exception, or else its actual value.
    pub report_match: bool,
    /// Whether it catches an exception that the report names.
    pub catch_match: bool,
    /// Its length in tokens.
    pub length: usize,
    /// How many samples are this test but for names.
    pub copies: usize,
    /// Whether it passes on the fixed version, if that was run.
    pub reproduces: Option<bool>,
}

/// Ranks the tests of `run` that fail on the buggy version. The bug is selected if more than
/// `threshold` of them fail alike.
pub fn rank(run: &BugRun, report: &BugReport, threshold: usize) -> Ranking {
    let matcher = ReportMatcher::new(report);
    let mut clusters = form_clusters(run, &matcher);
    let sizes = clusters.iter().map(|cluster| cluster.size);
    let largest_cluster = sizes.max().unwrap_or(0);

    // Duplicates can fail differently, which leaves a cluster without a representative.
    clusters.retain(|cluster| !cluster.representatives.is_empty());
    sort_best_first(&mut clusters);

    Ranking {
        selected: largest_cluster > threshold,
        largest_cluster,
        report_is_crash: matcher.is_crash,
        tests: take_turns(&clusters),
    }
}

/// The tests that fail in one way.
#[derive(Default)]
struct Cluster<'a> {
    /// How many they are, duplicates included.
    size: usize,
    /// Whether the failure of the earliest representative matches the report.
    report_match: bool,
    representatives: Vec<Representative<'a>>,
}

struct Representative<'a> {
    sample: &'a Sample,
    features: Features,
}

/// What the ranking takes from a test's text. [`Ranked`] explains the fields.
#[derive(Deserialize)]
struct Features {
    length: usize,
    copies: usize,
    catch_match: bool,
}

/// Groups the failing tests. The clusters come in the order of their first tests.
fn form_clusters<'a>(run: &'a BugRun, matcher: &ReportMatcher) -> Vec<Cluster<'a>> {
    // As in the original's evaluation, a test without a verdict on the fixed version is left out.
    let samples: Vec<&Sample> = run
        .failing()
        .filter(|sample| !lacks_fixed_verdict(sample))
        .collect();
    let all_features = features_of_representatives(&samples, matcher);

    let mut clusters: Vec<Cluster<'a>> = Vec::new();
    let mut index_by_key = HashMap::new();
    for (sample, features) in samples.into_iter().zip(all_features) {
        let failure = Failure::of(sample, run.style);
        let index = *index_by_key
            .entry(failure.key.clone())
            .or_insert(clusters.len());
        if index == clusters.len() {
            clusters.push(Cluster::default());
        }

        let cluster = &mut clusters[index];
        cluster.size += 1;
        if let Some(features) = features {
            if cluster.representatives.is_empty() {
                cluster.report_match = matcher.matches_failure(&failure);
            }
            let representative = Representative { sample, features };
            cluster.representatives.push(representative);
        }
    }
    clusters
}

fn lacks_fixed_verdict(sample: &Sample) -> bool {
    matches!(
        sample.fixed,
        Some(Outcome::CompileError | Outcome::RunError)
    )
}

/// Gives for each sample its features if it is a representative, and otherwise `None`.
fn features_of_representatives(
    samples: &[&Sample],
    matcher: &ReportMatcher,
) -> Vec<Option<Features>> {
    let mut all_features: Vec<Option<Features>> = Vec::new();
    let mut first_index_by_form: HashMap<String, usize> = HashMap::new();
    for (index, sample) in samples.iter().enumerate() {
        let Some(test) = &sample.test else {
            all_features.push(recorded_features(sample));
            continue;
        };

        let first_index = *first_index_by_form
            .entry(normal_form(test))
            .or_insert(index);
        if first_index == index {
            all_features.push(Some(Features {
                length: tokens(trimmed(test)).count(),
                copies: 1,
                catch_match: matcher.matches_catch(test),
            }));
        } else {
            all_features.push(None);
            if let Some(features) = &mut all_features[first_index] {
                features.copies += 1;
            }
        }
    }
    all_features
}

/// The features that stand in for a missing text. Only representatives have them.
fn recorded_features(sample: &Sample) -> Option<Features> {
    Features::deserialize(sample.other.get("features")?).ok()
}

/// Sorts the clusters, and the tests within each.
fn sort_best_first(clusters: &mut [Cluster<'_>]) {
    // The original compares the total length divided by the size. The order is the same, since
    // length decides only between clusters of equal size.
    clusters.sort_by_key(|cluster| {
        (
            Reverse(cluster.report_match),
            Reverse(cluster.size),
            total_length(cluster),
        )
    });
    for cluster in clusters {
        cluster
            .representatives
            .sort_by_key(|test| (Reverse(test.features.catch_match), test.features.length));
    }
}

fn total_length(cluster: &Cluster<'_>) -> usize {
    let mut total: usize = 0;
    for test in &cluster.representatives {
        // A recorded length may be any number.
        total = total.saturating_add(test.features.length);
    }
    total
}

/// Lists the first test of each cluster, then the second of each that has one, and so on.
fn take_turns(clusters: &[Cluster<'_>]) -> Vec<Ranked> {
    let mut rounds: Vec<Vec<Ranked>> = Vec::new();
    for (cluster_index, cluster) in clusters.iter().enumerate() {
        for (round, test) in cluster.representatives.iter().enumerate() {
            if round == rounds.len() {
                rounds.push(Vec::new());
            }
            rounds[round].push(Ranked {
                n: test.sample.n,
                cluster: cluster_index + 1,
                cluster_size: cluster.size,
                report_match: cluster.report_match,
                catch_match: test.features.catch_match,
                length: test.features.length,
                copies: test.features.copies,
                reproduces: test.sample.fixed.map(|_| test.sample.reproduces()),
            });
        }
    }
    rounds.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::runs::Style;

    /// Matches texts that are full of what the lexer and the matcher look for.
    const AWKWARD_TEXT: &str = concat!(
        r#"(\PC|["'\\\n<>(){};:.]|/\*|//|"""|é|"#,
        "expected:|but was:|catch|Exception|throws|```|0x|# ){0,30}",
    );

    /// A run of failing tests, each given as its body and its output.
    fn failing_run(style: Style, failures: &[(&str, &str)]) -> BugRun {
        let mut samples = Vec::new();
        for (n, (body, output)) in (0..).zip(failures) {
            let test = format!("public void test{n}() {{ {body} }}");
            let mut sample = Sample::new(n, test, Outcome::Fail);
            sample.set_failure("T::test".into(), (*output).to_owned());
            samples.push(sample);
        }
        BugRun {
            run: "run".into(),
            style,
            bug_id: "bug".into(),
            samples,
        }
    }

    /// Whether the bug is selected, and the numbers of its tests by rank.
    fn order(report: &str, failures: &[(&str, &str)]) -> (bool, Vec<u64>) {
        let run = failing_run(Style::Ghrb, failures);
        let report = BugReport::from_markdown("bug", report);
        let ranking = rank(&run, &report, DEFAULT_THRESHOLD);
        let numbers = ranking.tests.iter().map(|test| test.n).collect();
        (ranking.selected, numbers)
    }

    #[test]
    fn a_report_match_outranks_size_and_clusters_take_turns() {
        let common = "AssertionError: no";
        let failures = [
            ("a(1, 2);", common),
            ("a();", common),
            ("a();", common),
            ("b();", "x.IOException"),
            ("c(1);", "AssertionError: expected:<1> but was:<42>"),
        ];
        for (report, expected) in [
            ("# It is wrong", vec![1, 3, 4, 0]),
            ("# It gives 42 now", vec![4, 1, 3, 0]),
            ("# It gives 421", vec![1, 3, 4, 0]),
            ("# It fails\nWith an IOException.", vec![3, 1, 4, 0]),
            ("# It fails\n```\nIOException\n```", vec![1, 3, 4, 0]),
        ] {
            assert_eq!(order(report, &failures), (true, expected), "{report}");
        }
        assert_eq!(
            order("# It is wrong", &failures[2..]),
            (false, vec![0, 1, 2])
        );
    }

    proptest! {
        #[test]
        fn any_text_is_ranked(body in AWKWARD_TEXT, output in AWKWARD_TEXT, text in AWKWARD_TEXT) {
            let report = BugReport::from_markdown("bug", &text);
            for style in [Style::Ghrb, Style::D4j] {
                let ranking = rank(&failing_run(style, &[(&body, &output)]), &report, 0);
                prop_assert!(ranking.selected && ranking.tests.len() == 1);
            }
        }
    }
}
