//! What `reproduce run` prints.

use std::fmt::Write;
use std::path::Path;

use bugsmith_repro::run::Tried;
use bugsmith_repro::{Outcome, Ranked, Ranking};

pub(super) struct Findings<'a> {
    pub(super) out: &'a Path,
    pub(super) has_fixed: bool,
    pub(super) threshold: usize,
    pub(super) top: usize,
}

impl Findings<'_> {
    pub(super) fn describe(
        &self,
        all: &[Tried],
        ranking: &Ranking,
        shown: &[(&Ranked, &Tried)],
    ) -> anyhow::Result<String> {
        let count = |outcome| {
            all.iter()
                .filter(|tried| tried.sample.buggy == outcome)
                .count()
        };
        let [fail, pass, compile, parse, run] = [
            Outcome::Fail,
            Outcome::Pass,
            Outcome::CompileError,
            Outcome::Unparsed,
            Outcome::RunError,
        ]
        .map(count);
        let mut text = format!(
            "Candidates: {} (fail {fail}, pass {pass}, do not compile {compile}, do not parse {parse}, no verdict {run})\n",
            all.len()
        );
        if self.has_fixed {
            let reproduce = all.iter().filter(|tried| tried.sample.reproduces()).count();
            writeln!(
                text,
                "Of those that fail, {reproduce} pass on the fixed version."
            )?;
        }
        if fail == 0 {
            text.push_str("No candidate fails, so none reproduces the bug.\n");
        } else if shown.is_empty() {
            let (largest, threshold) = (ranking.largest_cluster, self.threshold);
            writeln!(
                text,
                "The candidates do not agree enough: at most {largest} fail alike, and more than {threshold} must."
            )?;
            text.push_str("Ask for more with -n, or see them anyway with --threshold 0.\n");
        }
        for (place, (test, tried)) in (1..).zip(shown).take(self.top) {
            let mark = match test.reproduces {
                Some(true) => ": reproduces the bug",
                Some(false) => ": fails on the fixed version too",
                None => "",
            };
            writeln!(
                text,
                "\n{place}. {}{mark}",
                tried.sample.failed_test.as_deref().unwrap_or_default()
            )?;
            let failure = tried.sample.failure_message.as_deref().unwrap_or_default();
            writeln!(
                text,
                "   failure  {}",
                failure.split_whitespace().collect::<Vec<_>>().join(" ")
            )?;
            writeln!(
                text,
                "   why      {}",
                reasons(test, ranking.report_is_crash)
            )?;
            writeln!(
                text,
                "   patch    {}\n",
                self.out.join(patch_name(place)).display()
            )?;
            tried
                .code
                .lines()
                .try_for_each(|line| writeln!(text, "{}", format!("   {line}").trim_end()))?;
        }
        if !shown.is_empty() {
            writeln!(
                text,
                "\nRanked tests: {}. Add one with `git apply PATCH` in the project's folder.",
                shown.len()
            )?;
        }
        // A model's text must not be able to drive the terminal.
        Ok(text.replace(
            |next: char| next.is_control() && !matches!(next, '\n' | '\t'),
            "\u{fffd}",
        ))
    }
}

pub(super) fn patch_name(place: usize) -> String {
    format!("test-{place}.patch")
}

fn reasons(test: &Ranked, report_is_crash: bool) -> String {
    let matched = if report_is_crash {
        "the report names this exception"
    } else {
        "the report has the actual value"
    };
    let reasons = [
        test.report_match.then(|| matched.to_owned()),
        Some(match test.cluster_size {
            1 => "no other candidate fails this way".to_owned(),
            size => format!("{size} candidates fail this way"),
        }),
        test.catch_match
            .then(|| "it catches the report's exception".to_owned()),
        Some(format!("{} tokens", test.length)),
    ];
    reasons.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
