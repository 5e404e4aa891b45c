//! What `reproduce run` prints.

use bugsmith_pipeline::{RankedTest, ReproduceOptions, Reproduced};
use bugsmith_rank::{Outcome, Ranked};
use bugsmith_repro::Tried;

/// The counts of the candidates, and then the `top` best tests.
pub(super) fn describe(reproduced: &Reproduced, options: &ReproduceOptions, top: usize) -> String {
    let Reproduced {
        tried,
        ranking,
        tests,
        ..
    } = reproduced;
    let mut lines = vec![counts(tried)];
    if options.fixed.is_some() {
        let reproducing = tried.iter().filter(|one| one.sample.reproduces()).count();
        lines.push(format!(
            "Of those that fail, {reproducing} pass on the fixed version."
        ));
    }

    if count(tried, Outcome::Fail) == 0 {
        lines.push("No candidate fails, so none reproduces the bug.".to_owned());
    } else if tests.is_empty() {
        lines.push(format!(
            "The candidates do not agree enough: at most {} fail alike, and more than {} must.",
            ranking.largest_cluster, options.threshold
        ));
        lines.push("Ask for more with -n, or see them anyway with --threshold 0.".to_owned());
    }

    for (place, test) in (1..).zip(tests).take(top) {
        lines.extend(describe_test(place, test, ranking.report_is_crash));
    }
    if !tests.is_empty() {
        lines.push(format!(
            "\nRanked tests: {}. Add one with `git apply PATCH` in the project's folder.",
            tests.len()
        ));
    }
    lines.join("\n").replace(could_drive_terminal, "\u{fffd}")
}

fn counts(tried: &[Tried]) -> String {
    format!(
        "Candidates: {} (fail {}, pass {}, do not compile {}, do not parse {}, no verdict {})",
        tried.len(),
        count(tried, Outcome::Fail),
        count(tried, Outcome::Pass),
        count(tried, Outcome::CompileError),
        count(tried, Outcome::Unparsed),
        count(tried, Outcome::RunError)
    )
}

fn count(tried: &[Tried], outcome: Outcome) -> usize {
    tried
        .iter()
        .filter(|one| one.sample.buggy == outcome)
        .count()
}

fn describe_test(place: usize, test: &RankedTest, report_is_crash: bool) -> Vec<String> {
    let sample = &test.tried.sample;
    let name = sample.failed_test.as_deref().unwrap_or_default();
    let on_fixed = match test.ranked.reproduces {
        Some(true) => ": reproduces the bug",
        Some(false) => ": fails on the fixed version too",
        None => "",
    };
    let failure = sample.failure_message.as_deref().unwrap_or_default();
    let failure_words: Vec<&str> = failure.split_whitespace().collect();

    let mut lines = vec![
        format!("\n{place}. {name}{on_fixed}"),
        format!("   failure  {}", failure_words.join(" ")),
        format!("   why      {}", reasons(&test.ranked, report_is_crash)),
        format!("   patch    {}\n", test.patch.display()),
    ];
    for line in test.tried.code.lines() {
        lines.push(format!("   {line}").trim_end().to_owned());
    }
    lines
}

/// Why a test has its place, in the order in which the ranking looks.
fn reasons(test: &Ranked, report_is_crash: bool) -> String {
    let mut reasons = Vec::new();
    if test.report_match && report_is_crash {
        reasons.push("the report names this exception".to_owned());
    } else if test.report_match {
        reasons.push("the report has the actual value".to_owned());
    }
    reasons.push(match test.cluster_size {
        1 => "no other candidate fails this way".to_owned(),
        size => format!("{size} candidates fail this way"),
    });
    if test.catch_match {
        reasons.push("it catches the report's exception".to_owned());
    }
    reasons.push(format!("{} tokens", test.length));
    reasons.join("; ")
}

/// A model wrote the tests, and its text must stay text.
fn could_drive_terminal(character: char) -> bool {
    character.is_control() && character != '\n' && character != '\t'
}
