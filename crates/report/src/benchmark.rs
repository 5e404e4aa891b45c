//! Regroups folders of scores by data set, model and method.

use std::collections::{HashMap, HashSet};

use bugsmith_files::Error;
use bugsmith_records::{Method, Task, TestStrength};
use indexmap::IndexMap;

use crate::model_run::ModelRun;
use crate::score_folder::ScoreFolder;

const UNNAMED_MODEL: &str = "unnamed model";
const REPEATED_GROUP: &str =
    "has the same model, method and mode as an earlier folder; score their samples as one file";
const OTHER_TESTS: &str = "the folders were scored on the same rows but with tests of different \
    strength, and that of the first is given";

/// Everything that was scored against one data set.
pub(crate) struct Benchmark {
    pub(crate) name: String,
    pub(crate) task: Task,
    /// The k of each pass@k to show. It always has 1.
    pub(crate) ks: Vec<usize>,
    /// They are sorted by model, and then by method in the paper's order.
    pub(crate) runs: Vec<ModelRun>,
    pub(crate) test_strength: Option<TestStrength>,
    /// What the figures leave out or assume.
    pub(crate) notes: Vec<String>,
}

impl Benchmark {
    /// One for each data set, in the order in which the folders first name them.
    pub(crate) fn all(folders: Vec<ScoreFolder<'_>>) -> Result<Vec<Self>, Error> {
        let mut by_dataset: IndexMap<String, Vec<ScoreFolder<'_>>> = IndexMap::new();
        for folder in folders {
            let dataset = folder.dataset.sha256.clone();
            by_dataset.entry(dataset).or_default().push(folder);
        }
        by_dataset.into_values().map(Self::new).collect()
    }

    fn new(mut folders: Vec<ScoreFolder<'_>>) -> Result<Self, Error> {
        share_failing_references(&mut folders);
        let stand_ins = StandInModels::choose(&folders);
        let mut benchmark = Self {
            name: String::new(),
            task: Task::Completion,
            ks: vec![1],
            runs: Vec::new(),
            test_strength: None,
            notes: stand_ins.notes,
        };
        for (folder, stand_in) in folders.into_iter().zip(stand_ins.by_folder) {
            benchmark.add(folder, &stand_in)?;
        }
        for run in &benchmark.runs {
            if let Some(note) = run.note_on_sampling() {
                benchmark.notes.push(note);
            }
        }

        benchmark.ks.sort_unstable();
        benchmark.ks.dedup();
        benchmark.notes.sort();
        benchmark.notes.dedup();
        benchmark
            .runs
            .sort_by_key(|run| (run.model.clone(), run.method.parse::<Method>().ok()));
        Ok(benchmark)
    }

    /// Adds a folder's tallies. Those that name no model are taken for `stand_in_model`'s.
    fn add(&mut self, folder: ScoreFolder<'_>, stand_in_model: &str) -> Result<(), Error> {
        if self.name.is_empty() {
            self.name = folder.dataset_name().to_owned();
        }
        self.ks.extend(folder.ks());
        let strength = folder.test_strength();
        // The rows only point to their tests, so a build with other tests can have the same rows.
        if self.test_strength.is_some() && strength.is_some() && self.test_strength != strength {
            self.notes.push(OTHER_TESTS.to_owned());
        }
        self.test_strength = self.test_strength.or(strength);
        self.notes.extend(folder.notes(stand_in_model));

        for (group, tallies) in folder.groups {
            if tallies.iter().any(|tally| tally.repairs.is_some()) {
                self.task = Task::Repair;
            }
            let model = group.model.as_deref().unwrap_or(stand_in_model);
            let method = group.method.as_deref().unwrap_or_default();
            let run = self.find_or_add_run(model, method);
            if run.coverage.contains_key(&group.mode()) {
                return Err(Error::input(folder.path, REPEATED_GROUP));
            }
            run.set_tallies(group.mode(), tallies);
        }
        Ok(())
    }

    fn find_or_add_run(&mut self, model: &str, method: &str) -> &mut ModelRun {
        let found = self
            .runs
            .iter()
            .position(|run| run.model == model && run.method == method);
        match found {
            Some(index) => &mut self.runs[index],
            None => self.runs.push_mut(ModelRun::new(model, method)),
        }
    }
}

/// Folders may have been scored on different machines. What is unscorable in one is left out of
/// all, so that the models are compared on the same problems.
fn share_failing_references(folders: &mut [ScoreFolder<'_>]) {
    let mut tallies = Vec::new();
    for folder in folders {
        tallies.extend(folder.groups.values_mut().flatten());
    }

    let mut failures = HashMap::new();
    for tally in &tallies {
        if let Some(failure) = &tally.failing_reference {
            failures.insert((tally.is_of_instance(), tally.order), failure.clone());
        }
    }
    for tally in tallies {
        tally.failing_reference = failures
            .get(&(tally.is_of_instance(), tally.order))
            .cloned();
    }
}

/// The names of models for samples that name none.
struct StandInModels {
    by_folder: Vec<String>,
    /// What was assumed.
    notes: Vec<String>,
}

impl StandInModels {
    /// Folders that complement each other are taken for one model's. Once two of them hold the same
    /// method and mode, there are several models. Nothing then says which folders belong together,
    /// so none are paired.
    fn choose(folders: &[ScoreFolder<'_>]) -> Self {
        let labels = distinct_labels(folders);
        let mut concerned = Vec::new();
        for (folder, label) in folders.iter().zip(&labels) {
            if folder.groups_without_model().next().is_some() {
                concerned.push(label.as_str());
            }
        }

        let is_one_model = complement_each_other(folders);
        let mut notes = Vec::new();
        if concerned.len() > 1 {
            let consequence = if is_one_model {
                "and are taken for one model's"
            } else {
                "so each folder stands alone; those of one `score --model` are paired"
            };
            notes.push(format!(
                "the samples of {} name no model, {consequence}",
                concerned.join(", ")
            ));
        }

        let by_folder = if is_one_model {
            vec![UNNAMED_MODEL.to_owned(); folders.len()]
        } else {
            labels
        };
        Self { by_folder, notes }
    }
}

/// Whether no two folders have samples without a model for the same method and mode.
fn complement_each_other(folders: &[ScoreFolder<'_>]) -> bool {
    let mut seen = HashSet::new();
    for group in folders.iter().flat_map(ScoreFolder::groups_without_model) {
        if !seen.insert(group) {
            return false;
        }
    }
    true
}

/// The folders' names, or their paths if two have the same name.
fn distinct_labels(folders: &[ScoreFolder<'_>]) -> Vec<String> {
    let names: HashSet<_> = folders.iter().map(|folder| &folder.name).collect();
    if names.len() == folders.len() {
        folders.iter().map(|folder| folder.name.clone()).collect()
    } else {
        let paths = folders.iter().map(|folder| folder.path.display());
        paths.map(|path| path.to_string()).collect()
    }
}
