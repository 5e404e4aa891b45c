//! Reads one output of `score`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bugsmith_files::{Error, FileDigest, RecordReader, paths};
use bugsmith_records::{Manifest, TestStrength};
use bugsmith_tally::{Group, KIND, TALLIES, Tally};
use serde::Deserialize;
use serde_json::Value;

/// One output of `score`.
pub(crate) struct ScoreFolder<'a> {
    pub(crate) path: &'a Path,
    /// The last part of its full path.
    pub(crate) name: String,
    manifest: Manifest,
    /// The data set against which its samples were scored.
    pub(crate) dataset: FileDigest,
    pub(crate) groups: BTreeMap<Group, Vec<Tally>>,
    /// The hash of its tallies, under the folder's name.
    pub(crate) digest: FileDigest,
}

impl<'a> ScoreFolder<'a> {
    pub(crate) fn read(path: &'a Path) -> Result<Self, Error> {
        if path.is_file() {
            let cause = "is a file; `bugsmith score` makes a folder of scores from samples";
            return Err(Error::input(path, cause));
        }
        let manifest = Manifest::read(path)?;
        let dataset = scored_dataset(&manifest).map_err(|cause| Error::input(path, cause))?;

        let mut reader = RecordReader::open(&path.join(TALLIES))?;
        let mut groups: BTreeMap<Group, Vec<Tally>> = BTreeMap::new();
        for record in &mut reader {
            let tally: Tally = record?.parse()?;
            groups.entry(tally.group.clone()).or_default().push(tally);
        }

        let name = paths::real_name(path).unwrap_or_default();
        let mut digest = reader.digest();
        digest.name = name.clone();
        Ok(Self {
            path,
            name,
            manifest,
            dataset,
            groups,
            digest,
        })
    }

    pub(crate) fn dataset_name(&self) -> &str {
        let recorded = self.manifest.settings.get("dataset");
        recorded
            .and_then(Value::as_str)
            .unwrap_or(&self.dataset.name)
    }

    /// The k of each pass@k that `score` was asked for.
    pub(crate) fn ks(&self) -> Vec<usize> {
        match self.manifest.settings.get("k") {
            Some(ks) => Vec::deserialize(ks).unwrap_or_default(),
            None => Vec::new(),
        }
    }

    /// Only the scores of contest problems have it.
    pub(crate) fn test_strength(&self) -> Option<TestStrength> {
        TestStrength::deserialize(self.manifest.settings.get("test_strength")?).ok()
    }

    /// The warnings of its scoring, each with the model that it is about, since a report has those
    /// of many. Samples that name no model are taken for `stand_in_model`'s.
    pub(crate) fn notes(&self, stand_in_model: &str) -> Vec<String> {
        let mut models = BTreeSet::new();
        for group in self.groups.keys() {
            models.insert(group.model.as_deref().unwrap_or(stand_in_model));
        }
        let all_models = Vec::from_iter(models).join("; ");

        let mut notes = Vec::new();
        for warning in &self.manifest.warnings {
            if self.starts_with_a_model(warning) {
                notes.push(warning.clone());
            } else {
                notes.push(format!("{all_models}: {warning}"));
            }
        }
        notes
    }

    /// A warning about only some of the groups starts with their labels.
    fn starts_with_a_model(&self, warning: &str) -> bool {
        for model in self.groups.keys().filter_map(|group| group.model.as_ref()) {
            if let Some(rest) = warning.strip_prefix(model)
                && rest.starts_with([',', ';', ':'])
            {
                return true;
            }
        }
        false
    }

    pub(crate) fn groups_without_model(&self) -> impl Iterator<Item = &Group> {
        self.groups.keys().filter(|group| group.model.is_none())
    }
}

/// The data set of a whole scoring, or why the manifest is not that of one.
fn scored_dataset(manifest: &Manifest) -> Result<FileDigest, String> {
    let kind = &manifest.kind;
    if kind != KIND || manifest.inputs.is_empty() {
        return Err(format!(
            "is no output of `bugsmith score`, but of another kind ({kind})"
        ));
    }
    if let Some(shard) = manifest.shard {
        return Err(format!(
            "is only shard {shard}; join the shards with `bugsmith merge` first"
        ));
    }
    Ok(manifest.inputs[0].clone())
}
