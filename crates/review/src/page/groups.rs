//! Gathers the lines of a data set's files into records.

use std::borrow::Cow;
use std::collections::HashMap;

use bugsmith_records::{ContestRow, Error, Reason, Verdict};
use memchr::memmem::Finder;
use serde::Deserialize;

use super::lines::{Lines, Span};
use super::record::{Problem, Record};

/// The records, and their problems.
pub(super) fn gather(
    instances: &Lines,
    evidence: &Lines,
    dropped: &Lines,
    statements: Option<&Lines>,
) -> Result<(Vec<Record>, Vec<Problem>), Error> {
    let mut groups = Groups::default();
    groups.add_all(evidence.scan(Light::read)?);
    groups.join_instances(instances, evidence)?;
    groups.add_all(dropped.scan(Light::read)?);
    let parse = |rows: &mut Vec<_>, line: &[u8], span| {
        serde_json::from_slice(line)
            .map(|row: ContestRow| rows.push((row.task_id, row.title, span)))
    };
    for (id, title, span) in statements
        .map(|lines| lines.scan(parse))
        .transpose()?
        .unwrap_or_default()
    {
        if let Some(&place) = groups.problem_places.get(&id) {
            groups.problems[place] = Problem {
                id,
                title,
                row: Some(span),
            };
        }
    }
    Ok((groups.records, groups.problems))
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

/// A line, or the lines of one mutant that follow each other, as a record of its own before it joins the others of its key.
struct Light {
    record: Record,
    task_id: String,
    instance_id: Option<String>,
    /// All that it adds to the text of an earlier record of its key.
    ids: String,
    docstring_lines: usize,
}

impl Light {
    fn read(rows: &mut Vec<Self>, line: &[u8], span: Span) -> serde_json::Result<()> {
        match (rows.last_mut(), leading_id_and_key(line)) {
            // A further cut adds only its id, so it is not parsed until a page shows it.
            (Some(last), Some((id, key))) if last.record.is_kept() && *last.record.key == *key => {
                last.record.evidence.push(span);
                last.ids.push('\n');
                last.ids.push_str(id);
            }
            _ => rows.push(Self::parse(line, span)?),
        }
        Ok(())
    }

    fn parse(line: &[u8], span: Span) -> serde_json::Result<Self> {
        let row: Fields<'_> = serde_json::from_slice(line)?;
        if row.reason.is_none() && row.instance_id.is_none() {
            return Err(serde::de::Error::custom(
                "has neither `instance_id` nor `reason`",
            ));
        }
        let is_pair = !row.rejected_id.is_empty();
        let ids = [
            "",
            row.instance_id.as_deref().unwrap_or(""),
            &row.rejected_id,
            &row.accepted_id,
        ]
        .join("\n");
        let rejected_suffix = unshared(&row.rejected_suffix, &row.suffix);
        let buggy = unshared(&row.buggy_prompt, &row.clean_prompt);
        let mut text = [
            &*row.key,
            &row.clean_prompt,
            &row.suffix,
            buggy,
            rejected_suffix,
        ]
        .join("\n");
        text.make_ascii_lowercase();
        let record = Record {
            key: row.key.into(),
            problem: 0,
            instance: None,
            evidence: if row.reason.is_none() {
                vec![span]
            } else {
                Vec::new()
            },
            dropped: row
                .reason
                .map(|reason| (reason, span))
                .into_iter()
                .collect(),
            is_restored: row.overruled.is_some(),
            verdict: row.verdict,
            distance: row.distance,
            change: row.change.filter(|_| !is_pair).map(|change| {
                if bugsmith_syntax::Family::from_name(&change.family)
                    == Some(bugsmith_syntax::Family::Flip)
                {
                    format!("{} {}", change.from, change.to)
                } else {
                    change.family
                }
                .into()
            }),
            text,
            site: row
                .position
                .filter(|_| !is_pair)
                .map_or((0, 0), |at| (at.line, at.column)),
        };
        let docstring_lines = row
            .position
            .filter(|_| is_pair)
            .map_or(0, |at| at.header_line);
        Ok(Self {
            record,
            task_id: row.task_id,
            instance_id: row.instance_id,
            ids,
            docstring_lines,
        })
    }
}

/// `text` without the first lines that it shares with `other`, which need not be searched twice.
fn unshared<'a>(text: &'a str, other: &str) -> &'a str {
    if text == other {
        return "";
    }
    let same = text
        .bytes()
        .zip(other.bytes())
        .take_while(|(one, two)| one == two)
        .count();
    &text[memchr::memrchr(b'\n', &text.as_bytes()[..same]).unwrap_or(0)..]
}

/// `text` after its first `count` lines.
pub(super) fn skip_lines(text: &str, count: usize) -> &str {
    let Some(last) = count.checked_sub(1) else {
        return text;
    };
    memchr::memchr_iter(b'\n', text.as_bytes())
        .nth(last)
        .map_or("", |end| &text[end + 1..])
}

/// The first two fields of a line of evidence, if it starts as a build writes it.
fn leading_id_and_key(line: &[u8]) -> Option<(&str, &str)> {
    fn plain_string(text: &[u8]) -> Option<(&str, &[u8])> {
        let (string, rest) = text.split_at(memchr::memchr2(b'"', b'\\', text)?);
        Some((str::from_utf8(string).ok()?, rest.strip_prefix(b"\", ")?))
    }
    let (id, rest) = plain_string(line.strip_prefix(b"{\"instance_id\": \"")?)?;
    Some((id, plain_string(rest.strip_prefix(b"\"key\": \"")?)?.0))
}

/// An instance's id, if its line ends as a build writes it. A mutant's later cuts then need no parsing.
fn last_field_id(line: &[u8]) -> Option<&str> {
    let rest = line.trim_ascii_end().strip_suffix(b"\"}")?;
    let (before, id) = rest.split_at(memchr::memrchr(b'"', rest)? + 1);
    str::from_utf8(id)
        .ok()
        .filter(|id| before.ends_with(b", \"instance_id\": \"") && !id.contains('\\'))
}

#[derive(Deserialize)]
struct Prefixes {
    instance_id: String,
    clean_prompt: String,
    buggy_prompt: String,
}

impl Prefixes {
    /// It cannot be part of a string, where its quotes would be escaped.
    const START: &str = ", \"clean_prompt\": ";

    /// A build writes these fields last, after the tests that are most of the line.
    fn parse_tail(line: &[u8], start: &Finder<'_>) -> Option<Self> {
        serde_json::from_slice(&[b"{", &line[start.find(line)? + 1..]].concat()).ok()
    }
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
    fn add_all(&mut self, rows: Vec<Light>) {
        self.records.reserve(rows.len());
        self.places.reserve(rows.len());
        rows.into_iter().for_each(|row| self.add(row));
    }

    fn add(
        &mut self,
        Light {
            mut record,
            task_id,
            instance_id,
            mut ids,
            docstring_lines,
        }: Light,
    ) {
        ids.make_ascii_lowercase();
        let place = *self
            .places
            .entry(record.key.clone())
            .or_insert(self.records.len());
        if let Some(first) = self.records.get_mut(place) {
            first.text.push_str(&ids);
            first.verdict = first.verdict.or(record.verdict);
            first.evidence.append(&mut record.evidence);
            for row in record.dropped {
                first.dropped.insert(
                    first
                        .dropped
                        .partition_point(|&(reason, _)| reason <= row.0),
                    row,
                );
            }
            return;
        }
        record.text.push_str(&ids);
        record.problem = *self.problem_places.entry(task_id).or_insert_with_key(|id| {
            self.problems.push(Problem {
                id: id.clone(),
                title: None,
                row: None,
            });
            self.problems.len() - 1
        });
        self.first_cuts
            .extend(instance_id.map(|id| (id, (place, docstring_lines))));
        self.records.push(record);
    }

    /// Finds the first cut of each kept record, and adds its prefixes to the text that is searched.
    fn join_instances(&mut self, instances: &Lines, evidence: &Lines) -> Result<(), Error> {
        let start = Finder::new(Prefixes::START);
        let found = instances.scan(|found: &mut Vec<_>, line: &[u8], span| {
            let row = match last_field_id(line) {
                Some(id) if !self.first_cuts.contains_key(id) => return Ok(()),
                Some(_) => Prefixes::parse_tail(line, &start)
                    .map_or_else(|| serde_json::from_slice(line), Ok)?,
                None => serde_json::from_slice(line)?,
            };
            found.extend(
                self.first_cuts
                    .get(&row.instance_id)
                    .map(|&(place, docstring)| {
                        let (clean, buggy) = (
                            skip_lines(&row.clean_prompt, docstring),
                            skip_lines(&row.buggy_prompt, docstring),
                        );
                        let mut text =
                            [&self.records[place].text, clean, unshared(buggy, clean)].join("\n");
                        text.make_ascii_lowercase();
                        (place, span, text)
                    }),
            );
            Ok(())
        })?;
        for (place, span, text) in found {
            (self.records[place].instance, self.records[place].text) = (Some(span), text);
        }
        match self
            .records
            .iter()
            .filter(|record| record.instance.is_none())
            .find_map(|record| record.evidence.first())
        {
            Some(&span) => Err(evidence.error(
                span,
                "has no line in instances.jsonl; build the data set again",
            )),
            None => Ok(()),
        }
    }
}
