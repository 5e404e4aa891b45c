//! Compares two data sets by content.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, VecDeque};

use bugsmith_records::{
    ContestTests, Dataset, Error, Manifest, Reason, RecordReader, Row, content_key, files,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Difference {
    pub settings: Vec<Setting>,
    /// Rows with the same content, whatever their ids.
    pub unchanged: usize,
    /// How many of those have another id.
    pub renumbered: usize,
    pub changed: Vec<Changed>,
    pub removed: Vec<OneSided>,
    pub added: Vec<OneSided>,
    /// One side is a bare file of contest problems, whose tests lie in the folder that it came from.
    pub tests_are_not_compared: bool,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Setting {
    pub name: String,
    pub before: Value,
    pub after: Value,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Changed {
    pub before: Brief,
    pub after: Brief,
    pub fields: Vec<&'static str>,
}

/// A row that only one side has.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct OneSided {
    #[serde(flatten)]
    pub row: Brief,
    /// Why the other side dropped its mutant or pair, if it says.
    pub reason: Option<Reason>,
}

/// Enough of a row to compare and to show it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Brief {
    pub instance_id: String,
    pub key: Option<String>,
    /// The first line of the buggy prefix that the clean one does not have in that place.
    pub buggy_line: String,
    #[serde(skip)]
    hashes: [u128; FIELDS.len()],
    #[serde(skip)]
    is_contest: bool,
}

const FIELDS: [&str; 7] = [
    "task_id",
    "clean_prompt",
    "buggy_prompt",
    "prompt",
    "entry_point",
    "canonical_solution",
    "test",
];

impl Difference {
    /// Whether the two hold the same rows. Order, ids and settings may still differ.
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.removed.is_empty() && self.added.is_empty()
    }
}

pub fn diff(before: &Dataset, after: &Dataset) -> Result<Difference, Error> {
    let settings = before
        .manifest()
        .zip(after.manifest())
        .map_or_else(Vec::new, |(a, b)| differing_settings(a, b));
    let mut difference = Difference {
        settings,
        ..Difference::default()
    };
    let tests = [before.contest_tests()?, after.contest_tests()?];
    let both_have_tests = !tests.iter().any(ContestTests::is_empty);
    let read = |side, tests| briefs(side, both_have_tests.then_some(tests));
    let (mut old, mut new) = (read(before, &tests[0])?, read(after, &tests[1])?);
    let has_contests = |rows: &[Option<Brief>]| rows.iter().flatten().any(|row| row.is_contest);
    difference.tests_are_not_compared =
        !both_have_tests && has_contests(&old) && has_contests(&new);
    // From the surest likeness to the weakest: so many leading fields, with or without the id.
    for (fields, same_id) in [
        (FIELDS.len(), true),
        (FIELDS.len(), false),
        (3, false),
        (2, true),
    ] {
        let likeness = |row: &Brief| {
            (
                row.hashes[..fields].to_vec(),
                same_id.then(|| row.instance_id.clone()),
            )
        };
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (index, row) in old.iter().enumerate() {
            row.iter()
                .for_each(|row| waiting.entry(likeness(row)).or_default().push_back(index));
        }
        for slot in &mut new {
            let partner = slot
                .as_ref()
                .and_then(|row| waiting.get_mut(&likeness(row))?.pop_front());
            let Some((before, after)) =
                partner.and_then(|index| old[index].take().zip(slot.take()))
            else {
                continue;
            };
            let fields: Vec<_> = (0..FIELDS.len())
                .filter(|&at| before.hashes[at] != after.hashes[at])
                .map(|at| FIELDS[at])
                .collect();
            if fields.is_empty() {
                difference.unchanged += 1;
                difference.renumbered += usize::from(before.instance_id != after.instance_id);
            } else {
                difference.changed.push(Changed {
                    before,
                    after,
                    fields,
                });
            }
        }
    }
    difference.removed = explained(old, after)?;
    difference.added = explained(new, before)?;
    Ok(difference)
}

fn briefs(dataset: &Dataset, contest: Option<&ContestTests>) -> Result<Vec<Option<Brief>>, Error> {
    let mut contest_hashes = HashMap::new();
    let hash =
        |parts: &[&String]| u128::from_str_radix(&content_key(parts), 16).unwrap_or_default();
    let brief = |row: Result<Row, Error>| {
        let Row {
            instance: row,
            evidence,
            ..
        } = row?;
        let fields = [
            &row.task_id,
            &row.clean_prompt,
            &row.buggy_prompt,
            &row.prompt,
            &row.entry_point,
            &row.canonical_solution,
            &row.test,
        ];
        let mut hashes = fields.map(|field| hash(&[field]));
        // A contest problem's `test` only points to its tests.
        let is_contest = row.entry_point.is_empty();
        if let Some(contest) = contest.filter(|_| is_contest) {
            hashes[FIELDS.len() - 1] = match contest_hashes.entry(row.task_id.clone()) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let (tests, _) = contest.load(&row.task_id)?;
                    *new.insert(hash(
                        &tests
                            .iter()
                            .flat_map(|test| [&test.input, &test.output])
                            .collect::<Vec<_>>(),
                    ))
                }
            };
        }
        let mut clean = row.clean_prompt.lines();
        let buggy_line = row
            .buggy_prompt
            .lines()
            .find(|&line| clean.next() != Some(line))
            .unwrap_or_default()
            .trim()
            .to_owned();
        Ok(Some(Brief {
            instance_id: row.instance_id,
            key: evidence.map(|evidence| evidence.key),
            buggy_line,
            hashes,
            is_contest,
        }))
    };
    dataset.rows()?.map(brief).collect()
}

fn explained(rows: Vec<Option<Brief>>, other: &Dataset) -> Result<Vec<OneSided>, Error> {
    #[derive(Deserialize)]
    struct Fate {
        key: String,
        reason: Reason,
    }
    let mut reasons: HashMap<String, Option<Reason>> = rows
        .iter()
        .flatten()
        .filter_map(|row| Some((row.key.clone()?, None)))
        .collect();
    if other.manifest().is_some() && !reasons.is_empty() {
        for record in RecordReader::open(&other.path().join(files::DROPPED))?.allow_empty() {
            let Fate { key, reason } = record?.parse()?;
            reasons.entry(key).and_modify(|found| {
                *found = found
                    .filter(|&found| found != Reason::Duplicate)
                    .or(Some(reason))
            });
        }
    }
    let reason = |row: &Brief| *reasons.get(row.key.as_ref()?)?;
    Ok(rows
        .into_iter()
        .flatten()
        .map(|row| OneSided {
            reason: reason(&row),
            row,
        })
        .collect())
}

fn differing_settings(before: &Manifest, after: &Manifest) -> Vec<Setting> {
    let flatten = |manifest: &Manifest| {
        let mut all: Map<String, Value> = manifest.settings.clone();
        all.insert("recipe".to_owned(), manifest.recipe.clone().into());
        all.insert(
            "python_version".to_owned(),
            manifest.python_version.clone().into(),
        );
        all.insert(
            "tool_version".to_owned(),
            manifest.tool_version.clone().into(),
        );
        all.extend(
            manifest
                .inputs
                .iter()
                .map(|input| (format!("input {}", input.name), input.sha256.clone().into())),
        );
        all
    };
    let (before, after) = (flatten(before), flatten(after));
    let value =
        |all: &Map<String, Value>, name: &String| all.get(name).cloned().unwrap_or_default();
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let settings = names.into_iter().map(|name| Setting {
        name: name.clone(),
        before: value(&before, name),
        after: value(&after, name),
    });
    settings
        .filter(|setting| setting.before != setting.after)
        .collect()
}
