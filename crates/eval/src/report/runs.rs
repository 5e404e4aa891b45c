//! Folders of scores, regrouped by data set, model and method.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use bugsmith_records::{Error, FileDigest, Manifest, RecordReader};
use indexmap::IndexMap;

use crate::score::{self, Group, Tally};

/// Everything that was scored against one data set.
pub(super) struct Benchmark {
    pub(super) name: String,
    pub(super) ks: Vec<usize>,
    pub(super) runs: Vec<Run>,
    /// What the figures leave out or assume.
    pub(super) notes: Vec<String>,
}

/// One model with one method.
pub(super) struct Run {
    pub(super) model: String,
    pub(super) method: String,
    pub(super) clean: Vec<Tally>,
    pub(super) buggy: Vec<Tally>,
    /// Samples that name no mode, such as those of plain problems.
    pub(super) other: Vec<Tally>,
}

impl Run {
    pub(super) fn label(&self) -> String {
        if self.method.is_empty() {
            self.model.clone()
        } else {
            format!("{}, {}", self.model, self.method)
        }
    }

    /// A note if the paired difference would measure the settings as well as the bug.
    fn unlike_sampling(&self) -> Option<String> {
        let [clean, buggy] =
            [&self.clean, &self.buggy].map(|tallies| Tally::sampling_of(tallies).join("; "));
        (!clean.is_empty() && !buggy.is_empty() && clean != buggy).then(|| {
            format!(
                "{}: clean samples were drawn with {clean}, but buggy ones with {buggy}",
                self.label()
            )
        })
    }

    /// The clean and the buggy tally of each instance that has both.
    pub(super) fn paired(&self) -> Vec<(&Tally, &Tally)> {
        let clean: BTreeMap<_, _> = self
            .clean
            .iter()
            .map(|tally| (&tally.instance_id, tally))
            .collect();
        self.buggy
            .iter()
            .filter_map(|buggy| {
                Some((
                    *clean
                        .get(&buggy.instance_id)
                        .filter(|_| buggy.instance_id.is_some())?,
                    buggy,
                ))
            })
            .collect()
    }
}

const METHODS: [&str; 4] = ["naive", "removal", "complete-rewrite", "rewrite-complete"];
const UNNAMED: &str = "unnamed model";

/// One output of `score`.
struct Scores<'a> {
    folder: &'a Path,
    name: String,
    manifest: Manifest,
    dataset: FileDigest,
    groups: BTreeMap<Group, Vec<Tally>>,
    digest: FileDigest,
}

pub(super) fn read(folders: &[PathBuf]) -> Result<(Vec<Benchmark>, Vec<FileDigest>), Error> {
    let all = folders
        .iter()
        .map(|folder| Scores::read(folder))
        .collect::<Result<Vec<_>, _>>()?;
    let inputs = all
        .iter()
        .map(|scores| FileDigest {
            name: scores.name.clone(),
            ..scores.digest.clone()
        })
        .collect();
    let mut by_dataset: IndexMap<String, Vec<Scores<'_>>> = IndexMap::new();
    for scores in all {
        by_dataset
            .entry(scores.dataset.sha256.clone())
            .or_default()
            .push(scores);
    }
    Ok((
        by_dataset
            .into_values()
            .map(Benchmark::new)
            .collect::<Result<_, _>>()?,
        inputs,
    ))
}

impl<'a> Scores<'a> {
    fn read(folder: &'a Path) -> Result<Self, Error> {
        if folder.is_file() {
            return Err(Error::input(
                folder,
                "is a file; `bugsmith score` makes a folder of scores from samples",
            ));
        }
        let manifest = Manifest::read(folder)?;
        let Some(dataset) = manifest
            .inputs
            .first()
            .filter(|_| manifest.kind == score::KIND)
            .cloned()
        else {
            let cause = format!(
                "is no output of `bugsmith score`, but of another kind ({})",
                manifest.kind
            );
            return Err(Error::input(folder, cause));
        };
        if let Some(shard) = manifest.shard {
            let cause =
                format!("is only shard {shard}; join the shards with `bugsmith merge` first");
            return Err(Error::input(folder, cause));
        }
        let mut reader = RecordReader::open(&folder.join(score::TALLIES))?;
        let mut groups: BTreeMap<Group, Vec<Tally>> = BTreeMap::new();
        for record in &mut reader {
            let tally: Tally = record?.parse()?;
            groups.entry(tally.group.clone()).or_default().push(tally);
        }
        let name = folder
            .canonicalize()
            .ok()
            .and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        Ok(Self {
            folder,
            name: name.unwrap_or_default(),
            manifest,
            dataset,
            groups,
            digest: reader.digest(),
        })
    }

    fn unnamed(&self) -> impl Iterator<Item = &Group> {
        self.groups.keys().filter(|group| group.model.is_none())
    }
}

impl Benchmark {
    fn new(all: Vec<Scores<'_>>) -> Result<Self, Error> {
        let mut benchmark = Self {
            name: String::new(),
            ks: vec![1],
            runs: Vec::new(),
            notes: Vec::new(),
        };
        let (models, note) = names_for_unnamed(&all);
        benchmark.notes.extend(note);
        for (scores, unnamed) in all.into_iter().zip(models) {
            let Scores {
                folder,
                manifest,
                dataset,
                groups,
                ..
            } = scores;
            if benchmark.name.is_empty() {
                let name = manifest
                    .settings
                    .get("dataset")
                    .and_then(|name| name.as_str());
                benchmark.name = name.map_or(dataset.name, str::to_owned);
            }
            let ks = manifest
                .settings
                .get("k")
                .and_then(|ks| serde_json::from_value::<Vec<usize>>(ks.clone()).ok());
            benchmark.ks.extend(ks.unwrap_or_default());
            benchmark.notes.extend(manifest.warnings);
            for (group, tallies) in groups {
                let slot = benchmark.slot(group.model.as_ref().unwrap_or(&unnamed), &group);
                if !std::mem::replace(slot, tallies).is_empty() {
                    let cause = "has the same model, method and mode as an earlier folder; score their samples as one file";
                    return Err(Error::input(folder, cause));
                }
            }
        }
        benchmark
            .notes
            .extend(benchmark.runs.iter().filter_map(Run::unlike_sampling));
        benchmark.ks.sort_unstable();
        benchmark.ks.dedup();
        benchmark.notes.sort();
        benchmark.notes.dedup();
        benchmark.runs.sort_by_key(|run| {
            (
                run.model.clone(),
                METHODS.iter().position(|&method| method == run.method),
            )
        });
        Ok(benchmark)
    }

    fn slot(&mut self, model: &str, group: &Group) -> &mut Vec<Tally> {
        let method = group.method.clone().unwrap_or_default();
        let place = self
            .runs
            .iter()
            .position(|run| run.model == model && run.method == method)
            .unwrap_or_else(|| {
                self.runs.push(Run {
                    model: model.to_owned(),
                    method,
                    clean: Vec::new(),
                    buggy: Vec::new(),
                    other: Vec::new(),
                });
                self.runs.len() - 1
            });
        let run = &mut self.runs[place];
        match group.mode.as_deref() {
            Some("clean") => &mut run.clean,
            Some("buggy") => &mut run.buggy,
            _ => &mut run.other,
        }
    }
}

/// For each folder, the model of its samples that name none, and a note on what was assumed.
///
/// Folders that complement each other are taken for one model's. Once two hold the same method and mode there are
/// several models, and nothing says which folders belong together, so none are paired.
fn names_for_unnamed(all: &[Scores<'_>]) -> (Vec<String>, Option<String>) {
    let names_are_distinct = all
        .iter()
        .map(|scores| &scores.name)
        .collect::<HashSet<_>>()
        .len()
        == all.len();
    let name = |scores: &Scores<'_>| match names_are_distinct {
        true => scores.name.clone(),
        false => scores.folder.display().to_string(),
    };
    let folders: Vec<_> = all
        .iter()
        .filter(|scores| scores.unnamed().next().is_some())
        .map(name)
        .collect();
    let note = |what| {
        (folders.len() > 1).then(|| {
            format!(
                "the samples of {} name no model, {what}",
                folders.join(", ")
            )
        })
    };
    let mut seen = HashSet::new();
    if all
        .iter()
        .flat_map(Scores::unnamed)
        .all(|group| seen.insert(group))
    {
        (
            vec![UNNAMED.to_owned(); all.len()],
            note("and are taken for one model's"),
        )
    } else {
        (
            all.iter().map(name).collect(),
            note("so each folder stands alone; those of one `score --model` are paired"),
        )
    }
}
