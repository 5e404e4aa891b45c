//! What is held in memory of a data set: enough to filter and search, and where the rest is.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use bugsmith_records::{ContestRow, Error, Funnel, Manifest, Reason, Verdict, files};
use serde::Deserialize;

use super::lines::{Lines, Span};

/// What one decision covers: every row with the same key.
pub(super) struct Record {
    pub(super) key: Box<str>,
    /// Its place in [`Index::problems`].
    pub(super) problem: usize,
    /// The line of `instances.jsonl` with the first cut.
    pub(super) instance: Option<Span>,
    /// A line for each cut. There are none if the record was dropped.
    pub(super) evidence: Vec<Span>,
    /// Identical pairs have a line each, and may differ in their fate. The one that came furthest is the last.
    pub(super) dropped: Vec<(Reason, Span)>,
    /// A reviewer kept it over a rule.
    pub(super) is_restored: bool,
    pub(super) verdict: Option<Verdict>,
    pub(super) distance: Option<usize>,
    /// A flip's operators, as `from to`, or the family of any other mutant.
    pub(super) change: Option<Box<str>>,
    /// Code and ids in lower case, for searching.
    pub(super) text: String,
    /// The line and column of a mutant's change.
    site: (usize, usize),
}

impl Record {
    pub(super) fn is_kept(&self) -> bool {
        !self.evidence.is_empty()
    }

    /// Why it is not in the data set.
    pub(super) fn reason(&self) -> Option<Reason> {
        self.dropped.last().filter(|_| !self.is_kept()).map(|&(reason, _)| reason)
    }

    /// Whether a build without decisions would keep it.
    pub(super) fn rules_keep(&self) -> bool {
        self.reason().map_or(!self.is_restored, |reason| reason == Reason::Excluded)
    }

    /// Whether `keep` can bring it into the data set, or leave it there.
    pub(super) fn can_be_kept(&self) -> bool {
        self.reason().is_none_or(|reason| reason.is_heuristic() || reason == Reason::Excluded)
    }
}

pub(super) struct Problem {
    pub(super) id: String,
    pub(super) title: Option<String>,
    /// Its line in `problems.jsonl`.
    pub(super) row: Option<Span>,
}

pub(super) struct Index {
    pub(super) manifest: Manifest,
    pub(super) funnel: Funnel,
    pub(super) records: Vec<Record>,
    pub(super) problems: Vec<Problem>,
    /// Places in `records`, in three orders. None depends on a record's fate, so a rebuild moves nothing.
    pub(super) by_problem: Vec<usize>,
    pub(super) by_distance: Vec<usize>,
    pub(super) by_key: Vec<usize>,
    pub(super) instances: Lines,
    pub(super) evidence: Lines,
    pub(super) dropped: Lines,
    pub(super) statements: Option<Lines>,
}

impl Index {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        if !folder.metadata().map_err(|cause| Error::input(folder, cause))?.is_dir() {
            return Err(Error::input(folder, "is a file; name the folder that a build wrote"));
        }
        let manifest = Manifest::read(folder)?;
        let other_kind =
            || Error::input(folder, format!("is no data set, but another kind of output ({})", manifest.kind));
        let funnel = manifest.funnel.clone().ok_or_else(other_kind)?;
        let open = |name| Lines::open(&folder.join(name));
        let (instances, evidence, dropped) = (open(files::INSTANCES)?, open(files::EVIDENCE)?, open(files::DROPPED)?);
        let statements = folder.join(files::PROBLEMS).exists().then(|| open(files::PROBLEMS)).transpose()?;

        let mut groups = Groups::default();
        evidence.scan(Light::parse)?.into_iter().for_each(|row| groups.add(row));
        groups.join_instances(&instances, &evidence)?;
        dropped.scan(Light::parse)?.into_iter().for_each(|row| groups.add(row));
        if let Some(statements) = &statements {
            let parse =
                |line: &[u8], span| serde_json::from_slice(line).map(|row: ContestRow| (row.task_id, row.title, span));
            for (id, title, span) in statements.scan(parse)? {
                if let Some(&place) = groups.problem_places.get(&id) {
                    groups.problems[place] = Problem { id, title, row: Some(span) };
                }
            }
        }

        let Groups { records, problems, .. } = groups;
        let mut by_key: Vec<usize> = (0..records.len()).collect();
        by_key.sort_by_cached_key(|&place| &*records[place].key);
        let mut ids: Vec<usize> = (0..problems.len()).collect();
        ids.sort_by_key(|&place| natural(&problems[place].id));
        let mut ranks = vec![0; ids.len()];
        ids.iter().enumerate().for_each(|(rank, &place)| ranks[place] = rank);
        let mut by_problem = by_key.clone();
        by_problem.sort_by_cached_key(|&place| (ranks[records[place].problem], records[place].site));
        let mut by_distance = by_problem.clone();
        by_distance.sort_by_cached_key(|&place| records[place].distance.unwrap_or(usize::MAX));
        Ok(Self {
            manifest,
            funnel,
            records,
            problems,
            by_problem,
            by_distance,
            by_key,
            instances,
            evidence,
            dropped,
            statements,
        })
    }

    /// The place of the record with this key.
    pub(super) fn find(&self, key: &str) -> Option<usize> {
        self.by_key.binary_search_by_key(&key, |&place| &self.records[place].key).ok().map(|at| self.by_key[at])
    }

    /// The distance that pairs must stay under. Mutants have none.
    pub(super) fn limit(&self) -> Option<usize> {
        self.manifest.settings.get("max_distance")?.as_u64().map(|limit| limit.min(1 << 24) as usize)
    }
}

/// Puts `HumanEval/9` before `HumanEval/10`.
fn natural(id: &str) -> (&str, usize, &str) {
    (id.trim_end_matches(|next: char| next.is_ascii_digit()), id.len(), id)
}

/// The fields of a line of evidence or of a dropped candidate that the index wants.
#[derive(Deserialize)]
struct Fields<'a> {
    key: String,
    task_id: String,
    instance_id: Option<String>,
    reason: Option<Reason>,
    overruled: Option<Reason>,
    verdict: Option<Verdict>,
    distance: Option<usize>,
    change: Option<bugsmith_records::Change>,
    position: Option<bugsmith_records::Position>,
    #[serde(default, borrow)]
    rejected_id: Cow<'a, str>,
    #[serde(default, borrow)]
    accepted_id: Cow<'a, str>,
    #[serde(default)]
    clean_prompt: String,
    #[serde(default)]
    buggy_prompt: String,
    #[serde(default)]
    suffix: String,
    #[serde(default)]
    rejected_suffix: String,
}

/// A line as a record of its own, before it joins the others of its key.
struct Light {
    record: Record,
    task_id: String,
    instance_id: Option<String>,
    /// How much of the record's text is ids, which is all that a further row adds.
    id_bytes: usize,
    docstring_lines: usize,
}

impl Light {
    fn parse(line: &[u8], span: Span) -> serde_json::Result<Self> {
        let row: Fields<'_> = serde_json::from_slice(line)?;
        if row.reason.is_none() && row.instance_id.is_none() {
            return Err(serde::de::Error::custom("has neither `instance_id` nor `reason`"));
        }
        let is_pair = !row.rejected_id.is_empty();
        let ids = [row.instance_id.as_deref().unwrap_or(""), &row.rejected_id, &row.accepted_id];
        let rejected_suffix = unshared(&row.rejected_suffix, &row.suffix);
        let buggy = unshared(&row.buggy_prompt, &row.clean_prompt);
        let mut text =
            [ids[0], ids[1], ids[2], &row.key, &row.clean_prompt, &row.suffix, buggy, rejected_suffix].join("\n");
        text.make_ascii_lowercase();
        let record = Record {
            key: row.key.into(),
            problem: 0,
            instance: None,
            evidence: if row.reason.is_none() { vec![span] } else { Vec::new() },
            dropped: row.reason.map(|reason| (reason, span)).into_iter().collect(),
            is_restored: row.overruled.is_some(),
            verdict: row.verdict,
            distance: row.distance,
            change: row.change.filter(|_| !is_pair).map(|change| {
                if change.is_flip() { format!("{} {}", change.from, change.to) } else { change.family }.into()
            }),
            text,
            site: row.position.filter(|_| !is_pair).map_or((0, 0), |at| (at.line, at.column)),
        };
        let id_bytes = ids.iter().map(|id| id.len() + 1).sum();
        let docstring_lines = row.position.filter(|_| is_pair).map_or(0, |at| at.header_line);
        Ok(Self { record, task_id: row.task_id, instance_id: row.instance_id, id_bytes, docstring_lines })
    }
}

/// `text` without the first lines that it shares with `other`, which need not be searched twice.
fn unshared<'a>(text: &'a str, other: &str) -> &'a str {
    if text == other {
        return "";
    }
    let same = text.bytes().zip(other.bytes()).take_while(|(one, two)| one == two).count();
    &text[memchr::memrchr(b'\n', &text.as_bytes()[..same]).unwrap_or(0)..]
}

/// `text` after its first `count` lines.
pub(super) fn skip_lines(text: &str, count: usize) -> &str {
    let Some(last) = count.checked_sub(1) else { return text };
    memchr::memchr_iter(b'\n', text.as_bytes()).nth(last).map_or("", |end| &text[end + 1..])
}

/// An instance's id, if its line ends as a build writes it. A mutant's later cuts then need no parsing.
fn last_field_id(line: &[u8]) -> Option<&str> {
    let rest = line.trim_ascii_end().strip_suffix(b"\"}")?;
    let (before, id) = rest.split_at(memchr::memrchr(b'"', rest)? + 1);
    str::from_utf8(id).ok().filter(|id| before.ends_with(b", \"instance_id\": \"") && !id.contains('\\'))
}

#[derive(Default)]
struct Groups {
    records: Vec<Record>,
    places: HashMap<Box<str>, usize>,
    problems: Vec<Problem>,
    problem_places: HashMap<String, usize>,
    /// By the id of each kept record's first instance: the record's place, and the lines of its docstring.
    first_cuts: HashMap<String, (usize, usize)>,
}

impl Groups {
    fn add(&mut self, Light { mut record, task_id, instance_id, id_bytes, docstring_lines }: Light) {
        let place = *self.places.entry(record.key.clone()).or_insert(self.records.len());
        if let Some(first) = self.records.get_mut(place) {
            first.text.push('\n');
            first.text.push_str(&record.text[..id_bytes]);
            first.verdict = first.verdict.or(record.verdict);
            first.evidence.append(&mut record.evidence);
            for row in record.dropped {
                first.dropped.insert(first.dropped.partition_point(|&(reason, _)| reason <= row.0), row);
            }
            return;
        }
        record.problem = *self.problem_places.entry(task_id).or_insert_with_key(|id| {
            self.problems.push(Problem { id: id.clone(), title: None, row: None });
            self.problems.len() - 1
        });
        self.first_cuts.extend(instance_id.map(|id| (id, (place, docstring_lines))));
        self.records.push(record);
    }

    /// Finds the first cut of each kept record, and adds its prefixes to the text that is searched.
    fn join_instances(&mut self, instances: &Lines, evidence: &Lines) -> Result<(), Error> {
        #[derive(Deserialize)]
        struct Prefixes {
            instance_id: String,
            clean_prompt: String,
            buggy_prompt: String,
        }
        let found = instances.scan(|line, span| {
            if last_field_id(line).is_some_and(|id| !self.first_cuts.contains_key(id)) {
                return Ok(None);
            }
            let row: Prefixes = serde_json::from_slice(line)?;
            Ok(self.first_cuts.get(&row.instance_id).map(|&(place, docstring)| {
                let (clean, buggy) =
                    (skip_lines(&row.clean_prompt, docstring), skip_lines(&row.buggy_prompt, docstring));
                let mut text = [&self.records[place].text, clean, unshared(buggy, clean)].join("\n");
                text.make_ascii_lowercase();
                (place, span, text)
            }))
        })?;
        for (place, span, text) in found.into_iter().flatten() {
            (self.records[place].instance, self.records[place].text) = (Some(span), text);
        }
        match self.records.iter().filter(|record| record.instance.is_none()).find_map(|record| record.evidence.first())
        {
            Some(&span) => Err(evidence.error(span, "has no line in instances.jsonl; build the data set again")),
            None => Ok(()),
        }
    }
}
