//! Folders of scores, regrouped by data set, model and method.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bugsmith_records::{Error, FileDigest, Manifest, RecordReader};

use crate::score::{self, Group, Tally};

/// Everything that was scored against one data set.
pub(super) struct Benchmark {
    pub(super) name: String,
    sha256: String,
    pub(super) ks: Vec<usize>,
    pub(super) runs: Vec<Run>,
    /// What `score` said that its figures leave out.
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
        if self.method.is_empty() { self.model.clone() } else { format!("{}, {}", self.model, self.method) }
    }

    /// The clean and the buggy tally of each instance that has both.
    pub(super) fn paired(&self) -> Vec<(&Tally, &Tally)> {
        let clean: BTreeMap<_, _> = self.clean.iter().map(|tally| (&tally.instance_id, tally)).collect();
        self.buggy
            .iter()
            .filter_map(|buggy| Some((*clean.get(&buggy.instance_id).filter(|_| buggy.instance_id.is_some())?, buggy)))
            .collect()
    }
}

const METHODS: [&str; 4] = ["naive", "removal", "complete-rewrite", "rewrite-complete"];

pub(super) fn read(folders: &[PathBuf]) -> Result<(Vec<Benchmark>, Vec<FileDigest>), Error> {
    let (mut benchmarks, mut inputs) = (Vec::<Benchmark>::new(), Vec::new());
    for folder in folders {
        let manifest = Manifest::read(folder)?;
        let Some(dataset) = manifest.inputs.first().filter(|_| manifest.kind == score::KIND) else {
            return Err(Error::input(
                folder,
                format!("is no output of `bugsmith score`, but of another kind ({})", manifest.kind),
            ));
        };
        if let Some(shard) = manifest.shard {
            return Err(Error::input(
                folder,
                format!("is only shard {shard}; join the shards with `bugsmith merge` first"),
            ));
        }
        let place = benchmarks.iter().position(|benchmark| benchmark.sha256 == dataset.sha256).unwrap_or_else(|| {
            let name =
                manifest.settings.get("dataset").and_then(|name| name.as_str()).unwrap_or(&dataset.name).to_owned();
            benchmarks.push(Benchmark {
                name,
                sha256: dataset.sha256.clone(),
                ks: vec![1],
                runs: Vec::new(),
                notes: Vec::new(),
            });
            benchmarks.len() - 1
        });
        let benchmark = &mut benchmarks[place];
        benchmark.ks.extend(
            manifest
                .settings
                .get("k")
                .and_then(|ks| serde_json::from_value::<Vec<usize>>(ks.clone()).ok())
                .unwrap_or_default(),
        );
        benchmark.notes.extend(manifest.warnings.iter().cloned());

        let mut reader = RecordReader::open(&folder.join(score::TALLIES))?;
        let mut groups: BTreeMap<Group, Vec<Tally>> = BTreeMap::new();
        for record in &mut reader {
            let tally: Tally = record?.parse()?;
            groups.entry(tally.group.clone()).or_default().push(tally);
        }
        let name = folder
            .canonicalize()
            .ok()
            .and_then(|folder| Some(folder.file_name()?.to_string_lossy().into_owned()))
            .unwrap_or_default();
        for (group, tallies) in groups {
            // Unnamed samples pair up across folders until two meet in one place; then the folder names the later.
            let mut names = group
                .model
                .clone()
                .map_or_else(|| vec!["unnamed model".to_owned(), name.clone()], |model| vec![model])
                .into_iter();
            let Some(model) = names.find(|model| benchmark.slot(model, &group).is_empty()) else {
                return Err(Error::input(
                    folder,
                    "has the same model, method and mode as an earlier folder; score their samples as one file",
                ));
            };
            *benchmark.slot(&model, &group) = tallies;
        }
        inputs.push(FileDigest { name, ..reader.digest() });
    }
    for benchmark in &mut benchmarks {
        benchmark.ks.sort_unstable();
        benchmark.ks.dedup();
        benchmark.notes.sort();
        benchmark.notes.dedup();
        benchmark.runs.sort_by_key(|run| (run.model.clone(), METHODS.iter().position(|&method| method == run.method)));
    }
    Ok((benchmarks, inputs))
}

impl Benchmark {
    fn slot(&mut self, model: &str, group: &Group) -> &mut Vec<Tally> {
        let method = group.method.clone().unwrap_or_default();
        let place = self.runs.iter().position(|run| run.model == model && run.method == method).unwrap_or_else(|| {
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
