//! What a report says about one data set. A section for which there are no samples is left out.

use std::collections::BTreeMap;

use bugsmith_records::thousands;

use super::document::{Document, Table};
use super::figures::{self, BINS, Bar, Cells};
use super::runs::{Benchmark, Run};
use crate::estimate::{by_problem, interval, mean};
use crate::score::{Bug, Tally};

const THRESHOLDS: [f64; 9] = [0.0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/// Returns the main table as Markdown.
pub(super) fn write(document: &mut Document, benchmark: &Benchmark, seed: u64) -> String {
    document.heading(2, &benchmark.name);
    let headline = overview(document, benchmark, seed);
    by_operator(document, &benchmark.runs);
    by_position(document, &benchmark.runs);
    reactions(document, &benchmark.runs);
    likelihood_gap(document, &benchmark.runs);
    headline
}

/// The macro average and its interval, in percent. `None` if any value is.
fn estimate<'a>(values: impl Iterator<Item = (&'a Tally, Option<f64>)>, seed: u64) -> Bar {
    let values: Option<Vec<_>> = values
        .map(|(tally, value)| Some((&*tally.task_id, 100.0 * value?)))
        .collect();
    let problems = by_problem(values.filter(|values| !values.is_empty())?);
    Some((
        mean(problems.iter().copied()),
        Some(interval(&problems, seed)),
    ))
}

fn shown(bar: Bar) -> String {
    match bar {
        Some((value, Some([low, high]))) => format!("{value:.1} ({low:.1} to {high:.1})"),
        Some((value, None)) => format!("{value:.1}"),
        None => "–".to_owned(),
    }
}

/// The plain mean of pass@1, in percent.
fn plain_mean<'a>(tallies: impl Iterator<Item = &'a Tally>) -> Bar {
    let values: Vec<f64> = tallies.filter_map(|tally| tally.pass_at(1)).collect();
    (!values.is_empty()).then(|| (100.0 * mean(values), None))
}

fn overview(document: &mut Document, benchmark: &Benchmark, seed: u64) -> String {
    document.heading(3, "Models and methods");
    document.paragraph(
        "pass@k in percent, averaged within each problem and then over problems, with a 95% bootstrap interval over \
         problems. The difference is paired: it is over the instances that have both modes.",
    );
    let at = |tallies: &[Tally], k| {
        estimate(tallies.iter().map(|tally| (tally, tally.pass_at(k))), seed)
    };
    let has_modes = benchmark
        .runs
        .iter()
        .any(|run| !run.clean.is_empty() || !run.buggy.is_empty());
    let has_other = benchmark.runs.iter().any(|run| !run.other.is_empty());
    let mut table = Table::new(2, &["Model", "Method", "k", "Instances"]);
    table.header.extend(
        ["Clean", "Buggy", "Buggy − clean"]
            .into_iter()
            .filter(|_| has_modes)
            .map(String::from),
    );
    table
        .header
        .extend(has_other.then(|| if has_modes { "No mode" } else { "pass@k" }.to_owned()));
    for (&k, run) in benchmark
        .ks
        .iter()
        .flat_map(|k| benchmark.runs.iter().map(move |run| (k, run)))
    {
        let differences = run.paired().into_iter().map(|(clean, buggy)| {
            (
                buggy,
                buggy.pass_at(k).zip(clean.pass_at(k)).map(|(b, c)| b - c),
            )
        });
        let modes = [
            at(&run.clean, k),
            at(&run.buggy, k),
            estimate(differences, seed),
        ]
        .into_iter()
        .filter(|_| has_modes);
        let cells: Vec<Bar> = modes.chain(has_other.then(|| at(&run.other, k))).collect();
        let mut counts: Vec<_> = [&run.clean, &run.buggy, &run.other]
            .map(Vec::len)
            .into_iter()
            .filter(|&count| count > 0)
            .map(thousands)
            .collect();
        counts.dedup();
        if cells.iter().any(Option::is_some) {
            table.rows.push(
                [
                    run.model.clone(),
                    run.method.clone(),
                    k.to_string(),
                    counts.join(" / "),
                ]
                .into_iter()
                .chain(cells.into_iter().map(shown))
                .collect(),
            );
        }
    }
    document.table(&table);
    benchmark
        .notes
        .iter()
        .for_each(|note| document.paragraph(&format!("Note: {note}.")));
    if has_modes {
        let rows: Vec<_> = benchmark
            .runs
            .iter()
            .map(|run| (run.label(), [at(&run.clean, 1), at(&run.buggy, 1)]))
            .collect();
        document.figure(
            "methods",
            "pass@1 from clean and from buggy prefixes, with 95% intervals",
            figures::bars(&rows),
        );
    }
    table.to_markdown()
}

fn by_operator(document: &mut Document, runs: &[Run]) {
    fn kind(tally: &Tally) -> Option<&str> {
        Some(&tally.bug.as_ref()?.kind)
    }
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    runs.iter()
        .flat_map(|run| &run.buggy)
        .filter_map(kind)
        .for_each(|kind| *counts.entry(kind).or_default() += 1);
    if counts.len() < 2 {
        return;
    }
    let mut kinds: Vec<&str> = counts.keys().copied().collect();
    kinds.sort_by_key(|kind| std::cmp::Reverse(counts[kind]));
    document.heading(3, "By operator");
    document.paragraph("pass@1 in percent from buggy prefixes: the plain mean over the instances of each change, whose number is in brackets.");
    let runs: Vec<&Run> = runs.iter().filter(|run| !run.buggy.is_empty()).collect();
    let of = |tallies: &[Tally], wanted: &str| {
        plain_mean(tallies.iter().filter(|tally| kind(tally) == Some(wanted)))
    };
    let mut table = Table::new(1, &["Change"]);
    table.header.extend(runs.iter().map(|run| run.label()));
    for &wanted in &kinds {
        let cell = |run: &&Run| {
            format!(
                "{} ({})",
                shown(of(&run.buggy, wanted)),
                run.buggy
                    .iter()
                    .filter(|tally| kind(tally) == Some(wanted))
                    .count()
            )
        };
        table.rows.push(
            [wanted.to_owned()]
                .into_iter()
                .chain(runs.iter().map(cell))
                .collect(),
        );
    }
    document.table(&table);
    for run in first_method_of_each_model(&runs) {
        let rows: Vec<_> = kinds
            .iter()
            .map(|&kind| {
                (
                    kind.to_owned(),
                    [of(&run.clean, kind), of(&run.buggy, kind)],
                )
            })
            .collect();
        document.figure("operators", &run.label(), figures::bars(&rows));
    }
}

fn first_method_of_each_model<'a>(runs: &'a [&'a Run]) -> impl Iterator<Item = &'a Run> {
    runs.chunk_by(|a, b| a.model == b.model).map(|runs| runs[0])
}

/// Lines count from the function's header, as in the paper.
fn bins(bug: &Bug) -> (usize, usize) {
    let lines = bug.lines.saturating_sub(bug.header_line) + 1;
    let bin = |line: usize| {
        (((line.saturating_sub(bug.header_line) + 1) * BINS - 1) / lines).min(BINS - 1)
    };
    (bin(bug.line), bin(bug.cut_line))
}

fn by_position(document: &mut Document, runs: &[Run]) {
    let sides = runs.iter().flat_map(|run| {
        [("clean", &run.clean), ("buggy", &run.buggy)]
            .map(|(mode, tallies)| (format!("{}, {mode}", run.label()), tallies))
    });
    let maps = sides
        .filter(|(_, tallies)| tallies.iter().any(|tally| tally.bug.is_some()))
        .map(|(label, tallies)| {
            let cell = |place| {
                let inside = || {
                    tallies
                        .iter()
                        .filter(move |tally| tally.bug.as_ref().map(bins) == Some(place))
                };
                (
                    plain_mean(inside()).map_or(0.0, |(value, _)| value),
                    inside().count(),
                )
            };
            (
                label,
                std::array::from_fn(|bug| std::array::from_fn(|cut| cell((bug, cut)))),
            )
        });
    let maps: Vec<(String, Cells)> = maps.collect();
    if maps.is_empty() {
        return;
    }
    document.heading(3, "By position of the bug and of the cut");
    document.paragraph("Mean pass@1 in percent, with the number of instances. Lines count from the function's header, docstring included. All maps share one scale.");
    let top = maps
        .iter()
        .flat_map(|(_, cells)| cells.as_flattened())
        .fold(1.0, |top, &(value, _)| value.max(top));
    maps.iter().for_each(|(label, cells)| {
        document.figure("positions", label, figures::heat_map(cells, top))
    });
}

fn reactions(document: &mut Document, runs: &[Run]) {
    let mut table = Table::new(
        1,
        &[
            "Model and method",
            "Buggy samples",
            "Ignored the bug",
            "Reacted and failed",
            "Passed",
        ],
    );
    // The other methods change the prefix or the program, so an equal completion says nothing.
    for run in runs
        .iter()
        .filter(|run| matches!(&*run.method, "naive" | ""))
    {
        let mut counts = [0; 3];
        for (clean, buggy) in run.paired() {
            for (completion, &[samples, passed]) in &buggy.completions {
                counts[usize::from(!clean.completions.contains_key(completion))] +=
                    samples.saturating_sub(passed);
                counts[2] += passed;
            }
        }
        let total: usize = counts.iter().sum();
        if total > 0 {
            let shares = counts.map(|count| format!("{:.1}", 100.0 * count as f64 / total as f64));
            table.rows.push(
                [run.label(), thousands(total)]
                    .into_iter()
                    .chain(shares)
                    .collect(),
            );
        }
    }
    if !table.rows.is_empty() {
        document.heading(3, "How often the model ignored the bug");
        document.paragraph(
            "Percent of buggy samples. A failing one ignored the bug if the model wrote the same completion for the clean \
             prefix. With few samples at a high temperature, equal completions are rare, and this is a lower bound.",
        );
        document.table(&table);
    }
}

fn likelihood_gap(document: &mut Document, runs: &[Run]) {
    const NAMES: [&str; 3] = [
        "buggy: right line",
        "buggy: wrong line",
        "clean: false alarm",
    ];
    let runs: Vec<&Run> = runs
        .iter()
        .filter(|run| {
            run.buggy
                .iter()
                .chain(&run.clean)
                .any(|tally| tally.gap.is_some())
        })
        .collect();
    if !runs.is_empty() {
        document.heading(3, "How often the likelihood gap found the right line");
        document.paragraph("Percent of prefixes whose highest-scoring line is over the threshold.");
    }
    for run in runs {
        let share = |tallies: &[Tally], threshold: f64, right: Option<bool>| {
            let flagged = tallies.iter().map(|tally| {
                let is_right = |line| tally.bug.as_ref().is_some_and(|bug| bug.line == line);
                tally.gap.is_some_and(|gap| {
                    gap.score > threshold && right.is_none_or(|right| right == is_right(gap.line))
                })
            });
            (!tallies.is_empty()).then(|| 100.0 * mean(flagged.map(f64::from)))
        };
        let points = THRESHOLDS.map(|at| {
            (
                at,
                [
                    share(&run.buggy, at, Some(true)),
                    share(&run.buggy, at, Some(false)),
                    share(&run.clean, at, None),
                ],
            )
        });
        let mut table = Table::new(0, &["Threshold", NAMES[0], NAMES[1], NAMES[2]]);
        for (threshold, shares) in points {
            table.rows.push(
                [format!("{threshold:.2}")]
                    .into_iter()
                    .chain(shares.map(|share| shown(share.map(|share| (share, None)))))
                    .collect(),
            );
        }
        document.figure(
            "likelihood-gap",
            &run.label(),
            figures::lines(&NAMES, &points),
        );
        document.table(&table);
    }
}
