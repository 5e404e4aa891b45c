//! The table of a card that describes the rows, as a paper would.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bugsmith_files::Error;
use bugsmith_messages::{counted, markdown_code, markdown_text, thousands};
use bugsmith_problems::count_tests;
use bugsmith_records::{Liveness, Manifest, PrefixCounts, Row, TestOrigin, Verdict};
use bugsmith_syntax::Syntax;
use strum::VariantArray;

const OF_PREFIXES: &str = "\
    A bug is a mutant or a pair, and has an instance for each of its cuts. Lengths and tests are \
    medians, with their range. A prefix includes the statement.";
const OF_PROGRAMS: &str =
    "Lengths and tests are medians, with their range. A program includes the statement.";
const DEAD_PREFIXES: &str = "\
    A *dead* prefix (`dead_prefix`) fails a test before any appended line could run, where the \
    clean prefix does not. Such rows stay, since the task allows a model to rewrite the prefix.";

/// What one data set, or one part of a split, holds.
#[derive(Default)]
pub struct Statistics {
    tests_by_problem: HashMap<String, usize>,
    keys: HashSet<String>,
    /// These three have an entry for each instance.
    prefix_lines: Vec<usize>,
    prefix_characters: Vec<usize>,
    suffix_lines: Vec<usize>,
    families: BTreeMap<String, usize>,
    /// Whether those are the kinds of bugs that people made.
    has_kinds: bool,
    has_pairs: bool,
    /// For repair, the instances by the number of their bugs.
    by_bugs: BTreeMap<usize, usize>,
    verdicts: BTreeMap<Verdict, usize>,
    prefixes: PrefixCounts,
    /// These four count instances.
    pub(super) only_closing: usize,
    pub(super) with_supplied_tests: usize,
    respelt: usize,
    with_image: usize,
}

impl Statistics {
    pub(crate) fn add(&mut self, row: &Row) {
        let instance = &row.instance;
        if !self.tests_by_problem.contains_key(&instance.task_id) {
            self.tests_by_problem
                .insert(instance.task_id.clone(), count_tests(row));
        }
        self.prefix_lines
            .push(instance.buggy_prompt.lines().count());
        self.prefix_characters
            .push(instance.buggy_prompt.chars().count());
        if let Some(liveness) = row.liveness() {
            self.prefixes.count(liveness);
        }

        if let Some(evidence) = &row.evidence {
            self.keys.insert(evidence.key.clone());
            self.suffix_lines
                .push(evidence.suffix.trim().lines().count());
            *self
                .families
                .entry(evidence.change.group().to_owned())
                .or_default() += 1;
            *self.verdicts.entry(evidence.verdict).or_default() += 1;
            self.only_closing += usize::from(row.problem.language.only_closes(&evidence.suffix));
            self.has_kinds |= evidence.change.kind.is_some();
            if !evidence.bugs.is_empty() {
                *self.by_bugs.entry(evidence.bugs.len()).or_default() += 1;
            }
            if let Some(pair) = &evidence.pair {
                self.has_pairs = true;
                let is_supplied = |name: &String| TestOrigin::of(name) == TestOrigin::Supplied;
                self.with_supplied_tests += usize::from(pair.tests.iter().any(is_supplied));
                self.respelt += usize::from(pair.respelt);
                self.with_image += usize::from(pair.statement_has_image);
            }
        }
    }

    pub fn of(rows: impl Iterator<Item = Result<Row, Error>>) -> Result<Self, Error> {
        let mut statistics = Self::default();
        for row in rows {
            statistics.add(&row?);
        }
        Ok(statistics)
    }

    pub(super) fn problems(&self) -> usize {
        self.tests_by_problem.len()
    }

    pub(super) fn instances(&self) -> usize {
        self.prefix_lines.len()
    }
}

/// A column of the table.
pub(crate) struct Part {
    pub(crate) name: String,
    pub(crate) manifest: Manifest,
    pub(crate) statistics: Statistics,
}

pub(super) fn section(parts: &[Part]) -> String {
    let mut table = Table::new(parts);
    table.count("Problems", Statistics::problems);
    let is_repair = parts.iter().any(|part| part.manifest.is_for_repair());
    if is_repair {
        table.add_rows_of_programs();
    } else {
        table.add_rows_of_prefixes();
    }
    table.spread("Tests of a problem", |one| {
        one.tests_by_problem.values().copied().collect()
    });

    let mut families = BTreeSet::new();
    let mut verdicts = BTreeSet::new();
    let mut prefixes = PrefixCounts::default();
    for Part { statistics, .. } in parts {
        families.extend(statistics.families.keys());
        verdicts.extend(statistics.verdicts.keys().copied());
        prefixes.include(statistics.prefixes);
    }
    let has_kinds = parts.iter().any(|part| part.statistics.has_kinds);
    for family in families {
        let noun = if has_kinds { "kind" } else { "family" };
        let label = format!("Instances of the {noun} {}", markdown_code(family));
        table.count(&label, |one| one.families.get(family).copied().unwrap_or(0));
    }
    if has_kinds && parts.iter().any(|part| part.statistics.has_pairs) {
        if !is_repair {
            table.count("Instances whose clean program is respelt", |one| {
                one.respelt
            });
        }
        table.count("Instances whose statement has an image", |one| {
            one.with_image
        });
    }
    for verdict in verdicts {
        let label = format!("Instances whose bug ends in `{verdict}`");
        table.count(&label, |one| {
            one.verdicts.get(&verdict).copied().unwrap_or(0)
        });
    }

    let mut notes = if is_repair { OF_PROGRAMS } else { OF_PREFIXES }.to_owned();
    if prefixes != PrefixCounts::default() {
        for &liveness in Liveness::VARIANTS {
            let label = format!("Instances whose buggy prefix is {liveness}");
            table.count(&label, |one| one.prefixes.of(liveness));
        }
        notes = format!("{notes} {DEAD_PREFIXES}");
    }
    format!("## What it holds\n\n{}\n\n{notes}", table.lines.join("\n"))
}

struct Table<'a> {
    parts: &'a [Part],
    lines: Vec<String>,
}

impl<'a> Table<'a> {
    fn new(parts: &'a [Part]) -> Self {
        let mut header = "| |".to_owned();
        for part in parts {
            header += &format!(" {} |", markdown_text(&part.name));
        }
        let rule = format!("| --- |{}", " ---: |".repeat(parts.len()));
        Self {
            parts,
            lines: vec![header, rule],
        }
    }

    fn add_rows_of_prefixes(&mut self) {
        self.count("Bugs", |one| one.keys.len());
        self.count("Instances", Statistics::instances);
        self.spread("Lines of a buggy prefix", |one| one.prefix_lines.clone());
        self.spread("Characters of a buggy prefix", |one| {
            one.prefix_characters.clone()
        });
        self.spread("Lines of a suffix", |one| one.suffix_lines.clone());
    }

    fn add_rows_of_programs(&mut self) {
        self.count("Instances", Statistics::instances);
        let sizes = self
            .parts
            .iter()
            .flat_map(|part| part.statistics.by_bugs.keys());
        for &bugs in BTreeSet::from_iter(sizes) {
            let label = format!("Instances with {}", counted(bugs, "bug", "bugs"));
            self.count(&label, |one| one.by_bugs.get(&bugs).copied().unwrap_or(0));
        }
        self.spread("Lines of a buggy program", |one| one.prefix_lines.clone());
        self.spread("Characters of a buggy program", |one| {
            one.prefix_characters.clone()
        });
    }

    fn count(&mut self, label: &str, count_of: impl Fn(&Statistics) -> usize) {
        self.add_row(label, |one| thousands(count_of(one)));
    }

    fn spread(&mut self, label: &str, values_of: impl Fn(&Statistics) -> Vec<usize>) {
        self.add_row(label, |one| median_and_range(values_of(one)));
    }

    fn add_row(&mut self, label: &str, cell_of: impl Fn(&Statistics) -> String) {
        let mut line = format!("| {label} |");
        for part in self.parts {
            line += &format!(" {} |", cell_of(&part.statistics));
        }
        self.lines.push(line);
    }
}

/// Such as `7.5 (2 to 31)`.
fn median_and_range(mut values: Vec<usize>) -> String {
    values.sort_unstable();
    let (Some(&least), Some(&most)) = (values.first(), values.last()) else {
        return String::new();
    };
    let twice_the_median = values[(values.len() - 1) / 2] + values[values.len() / 2];
    let half = if twice_the_median % 2 == 1 { ".5" } else { "" };
    format!(
        "{}{half} ({} to {})",
        thousands(twice_the_median / 2),
        thousands(least),
        thousands(most)
    )
}
