//! Selection by agreement, and ranking.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::duplicates::normal_form;
use crate::failure::Failure;
use crate::lexer::{tokens, trimmed};
use crate::matching::Matcher;
use crate::{BugReport, BugRun, Outcome, Sample};

/// A bug is selected if more tests than this fail alike.
pub const DEFAULT_THRESHOLD: usize = 1;

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Ranking {
    /// Whether the candidates agree enough to be shown.
    pub selected: bool,
    pub largest_cluster: usize,
    /// Whether the report is of an exception, which decides what `report_match` means.
    pub report_is_crash: bool,
    /// The tests that fail on the buggy version, without duplicates, the best first.
    pub tests: Vec<Ranked>,
}

/// A test, and why it ranks where it does.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ranked {
    pub n: u64,
    /// The rank of its cluster, from 1.
    pub cluster: usize,
    /// How many tests fail as it does, duplicates included.
    pub cluster_size: usize,
    /// Whether the report names its cluster's exception, or else its actual value.
    pub report_match: bool,
    /// Whether it catches an exception that the report names.
    pub catch_match: bool,
    /// In tokens.
    pub length: usize,
    /// How many samples are this test but for names.
    pub copies: usize,
    /// Whether it passes on the fixed version, if that was run.
    pub reproduces: Option<bool>,
}

#[derive(Deserialize)]
struct Features {
    length: usize,
    copies: usize,
    catch_match: bool,
}

#[derive(Default)]
struct Cluster {
    size: usize,
    tests: Vec<Ranked>,
}

pub fn rank(run: &BugRun, report: &BugReport, threshold: usize) -> Ranking {
    let matcher = Matcher::new(report);
    // As in the original's evaluation, a test that gave no verdict on the fixed version is left out.
    let has_verdict = |sample: &&Sample| {
        !matches!(
            sample.fixed,
            Some(Outcome::CompileError | Outcome::RunError)
        )
    };
    let failing: Vec<&Sample> = run
        .samples
        .iter()
        .filter(|sample| sample.buggy == Outcome::Fail)
        .filter(has_verdict)
        .collect();

    let (mut clusters, mut places) = (Vec::<Cluster>::new(), HashMap::new());
    for (sample, features) in failing.iter().zip(representatives(&failing, &matcher)) {
        let failure = Failure::of(sample, run.style);
        let place = *places.entry(failure.key.clone()).or_insert(clusters.len());
        clusters.resize_with(places.len(), Cluster::default);
        let cluster = &mut clusters[place];
        cluster.size += 1;
        if let Some(Features {
            length,
            copies,
            catch_match,
        }) = features
        {
            let report_match = cluster.tests.first().map_or_else(
                || matcher.matches_failure(&failure),
                |first| first.report_match,
            );
            let reproduces = sample.fixed.map(|_| sample.reproduces());
            cluster.tests.push(Ranked {
                n: sample.n,
                cluster: 0,
                cluster_size: 0,
                report_match,
                catch_match,
                length,
                copies,
                reproduces,
            });
        }
    }
    let largest_cluster = clusters
        .iter()
        .map(|cluster| cluster.size)
        .max()
        .unwrap_or(0);

    // Duplicates can fail differently, which leaves a cluster without a test of its own.
    clusters.retain(|cluster| !cluster.tests.is_empty());
    // The original divides this sum by the size, which is equal wherever the sum decides.
    let length = |cluster: &Cluster| {
        cluster
            .tests
            .iter()
            .fold(0, |sum, test| test.length.saturating_add(sum))
    };
    clusters.sort_by_key(|cluster| {
        (
            !cluster.tests[0].report_match,
            Reverse(cluster.size),
            length(cluster),
        )
    });
    let mut tests = Vec::new();
    for (
        place,
        Cluster {
            size,
            tests: mut members,
        },
    ) in (1..).zip(clusters)
    {
        members.sort_by_key(|test| (!test.catch_match, test.length));
        tests.extend(members.into_iter().enumerate().map(|(round, test)| {
            (
                round,
                Ranked {
                    cluster: place,
                    cluster_size: size,
                    ..test
                },
            )
        }));
    }
    // Round robin: each cluster's first test, then each one's second.
    tests.sort_by_key(|(round, _)| *round);
    let tests = tests.into_iter().map(|(_, test)| test).collect();
    Ranking {
        selected: largest_cluster > threshold,
        largest_cluster,
        report_is_crash: matcher.is_crash,
        tests,
    }
}

/// The features of each test that is the first of its duplicates.
fn representatives(samples: &[&Sample], matcher: &Matcher) -> Vec<Option<Features>> {
    let forms: Vec<Option<String>> = samples
        .iter()
        .map(|sample| sample.test.as_deref().map(normal_form))
        .collect();
    let mut copies: HashMap<&str, usize> = HashMap::new();
    forms
        .iter()
        .flatten()
        .for_each(|form| *copies.entry(form).or_default() += 1);
    let features = samples.iter().zip(&forms).map(|(sample, form)| {
        match sample.test.as_ref().zip(form.as_deref()) {
            Some((test, form)) => Some(Features {
                copies: copies.remove(form)?,
                length: tokens(trimmed(test)).count(),
                catch_match: matcher.matches_catch(test),
            }),
            // Only where there is no text do recorded features stand in.
            None => Features::deserialize(sample.other.get("features")?).ok(),
        }
    });
    features.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Style;

    fn run(style: Style, failures: &[(&str, &str)]) -> BugRun {
        let samples = (0..).zip(failures).map(|(n, (body, output))| {
            let mut sample = Sample::new(
                n,
                format!("public void test{n}() {{ {body} }}"),
                Outcome::Fail,
            );
            sample.set_failure("T::test".into(), (*output).to_owned());
            sample
        });
        BugRun {
            run: "run".into(),
            style,
            bug_id: "bug".into(),
            samples: samples.collect(),
        }
    }

    fn order(report: &str, failures: &[(&str, &str)]) -> (bool, Vec<u64>) {
        let ranking = rank(
            &run(Style::Ghrb, failures),
            &BugReport::from_markdown("bug", report),
            DEFAULT_THRESHOLD,
        );
        (
            ranking.selected,
            ranking.tests.iter().map(|test| test.n).collect(),
        )
    }

    #[test]
    fn a_report_match_outranks_size_and_clusters_take_turns() {
        let (common, value) = (
            "AssertionError: no",
            "AssertionError: expected:<1> but was:<42>",
        );
        let failures = [
            ("a(1, 2);", common),
            ("a();", common),
            ("a();", common),
            ("b();", "x.IOException"),
            ("c(1);", value),
        ];
        assert_eq!(order("# It is wrong", &failures), (true, vec![1, 3, 4, 0]));
        assert_eq!(
            order("# It gives 42 now", &failures),
            (true, vec![4, 1, 3, 0])
        );
        assert_eq!(order("# It gives 421", &failures), (true, vec![1, 3, 4, 0]));
        assert_eq!(
            order("# It fails\nWith an IOException.", &failures),
            (true, vec![3, 1, 4, 0])
        );
        assert_eq!(
            order("# It fails\n```\nIOException\n```", &failures),
            (true, vec![1, 3, 4, 0])
        );
        assert_eq!(
            order("# It is wrong", &failures[2..]),
            (false, vec![0, 1, 2])
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_ranked(texts in prop::array::uniform3(r#"(\PC|["'\\\n<>(){};:.]|/\*|//|"""|é|expected:|but was:|catch|Exception|throws|```|0x|# ){0,30}"#)) {
            for style in [Style::Ghrb, Style::D4j] {
                let ranking = rank(&run(style, &[(&*texts[0], &*texts[1])]), &BugReport::from_markdown("bug", &texts[2]), 0);
                prop_assert!(ranking.selected && ranking.tests.len() == 1);
            }
        }
    }
}
