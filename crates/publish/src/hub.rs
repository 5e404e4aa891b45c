//! Writes a folder that is ready to upload to the Hugging Face Hub.

use std::collections::BTreeSet;
use std::path::Path;

use bugsmith_files::{Error as FileError, FileDigest};
use bugsmith_messages::{JobError as Error, Progress};
use bugsmith_python::GUARD_MODULES;
use bugsmith_records::{Dataset, Manifest, OutputFolder, Row, files};
use bugsmith_syntax::imported_modules;
use indexmap::IndexMap;

use crate::card::{self, HubCard, Part, Statistics};
use crate::subset::{check_part_name, parts_of_split};
use crate::table::write_hub_table;

/// The `kind` in the folder's manifest.
const KIND: &str = "hub";
const JUDGE: &str = include_str!("../python/judge.py");
/// The name of a data set that is no part of a split.
const ONLY_SPLIT: &str = "test";

/// A folder that becomes one split on the Hub.
struct Source {
    name: String,
    dataset: Dataset,
    manifest: Manifest,
}

/// Writes the `dataset`, or each part of its split, into the folder `out`. Returns the number of
/// rows.
pub fn export_for_hub(
    dataset: &Path,
    out: &Path,
    license: Option<&str>,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    if let Some(license) = license {
        check_license(license)?;
    }
    let sources = open_sources(dataset, progress)?;
    let Some(first) = sources.first() else {
        return Err(FileError::input(dataset, "holds no data set").into());
    };

    let mut folder = OutputFolder::begin(out, KIND)?;
    let mut rows = 0;
    let mut parts = Vec::new();
    let mut modules = BTreeSet::new();
    for source in &sources {
        let name = format!("data/{}.parquet", source.name);
        let mut file = folder.create(&name)?;
        let shown = out.join(name);
        rows += write_hub_table(&source.dataset, &mut file.as_writer(), &shown)?;
        folder.finish(file)?;
        parts.push(source.describe(&mut modules)?);
    }

    let card = HubCard {
        manifest: &first.manifest,
        parts: &parts,
        modules: &modules,
        license,
    };
    folder.write(files::CARD, card.render(progress)?.as_bytes())?;
    folder.write("judge.py", judge_script().as_bytes())?;
    card::save_if_edited(out, progress)?;
    folder.commit(manifest_of(&sources)?)?;
    Ok(rows)
}

/// `judge.py` is one file, so that it works wherever it is copied to.
fn judge_script() -> String {
    let mut script = JUDGE.to_owned();
    for (name, source) in GUARD_MODULES {
        script += &format!("\nMODULES[\"{name}\"] = r'''{source}'''\n");
    }
    script
}

/// It goes into the card's YAML as it is.
fn check_license(id: &str) -> Result<(), Error> {
    let is_allowed = |next: char| matches!(next, 'a'..='z' | '0'..='9' | '.' | '-' | '+');
    if !id.starts_with(|first: char| first.is_ascii_lowercase()) || !id.chars().all(is_allowed) {
        return Err(Error::input(format!(
            "{id:?} is no id of a licence on the Hub; those are in lower case, as mit and cc-by-4.0"
        )));
    }
    Ok(())
}

fn open_sources(path: &Path, progress: &dyn Progress) -> Result<Vec<Source>, Error> {
    let mut folders = parts_of_split(path)?;
    if folders.is_empty() {
        folders.push(path.to_owned());
    }

    let mut sources = Vec::new();
    for folder in folders {
        let dataset = Dataset::open_and_warn(&folder, progress)?;
        let Some(manifest) = dataset.manifest().cloned() else {
            let cause = "is a bare file; the Hub's card and rows are made from a built folder";
            return Err(FileError::input(&folder, cause).into());
        };
        if dataset.rows()?.next().is_none() {
            return Err(FileError::input(&folder, "has no instances").into());
        }
        let part = manifest
            .subset
            .as_ref()
            .and_then(|subset| subset.part.as_deref());
        let name = part.unwrap_or(ONLY_SPLIT).to_owned();
        check_part_name(&name)?;
        sources.push(Source {
            name,
            dataset,
            manifest,
        });
    }
    Ok(sources)
}

impl Source {
    /// Counts the rows for the card, and adds to `modules` those that they import.
    fn describe(&self, modules: &mut BTreeSet<String>) -> Result<Part, Error> {
        let mut statistics = Statistics::default();
        let mut last_test = String::new();
        for row in self.dataset.rows()? {
            let row = row?;
            statistics.add(&row);
            let Row {
                instance, problem, ..
            } = row;
            let reference = problem.reference();
            let mut code = vec![&reference, &instance.buggy_prompt];
            // A problem's rows follow each other, and its tests can be long.
            if instance.test != last_test {
                last_test = instance.test;
                code.push(&last_test);
            }
            for text in code {
                modules.extend(imported_modules(text).into_iter().map(str::to_owned));
            }
        }
        Ok(Part {
            name: self.name.clone(),
            statistics,
        })
    }
}

/// It holds each part's own manifest, from which anyone can rebuild that part.
fn manifest_of(sources: &[Source]) -> Result<Manifest, Error> {
    let mut manifest = Manifest::new(KIND);
    let mut parts = IndexMap::new();
    for source in sources {
        let instances = source.manifest.outputs.get(files::INSTANCES);
        manifest.inputs.push(FileDigest {
            name: source.name.clone(),
            sha256: instances.cloned().unwrap_or_default(),
        });
        parts.insert(&source.name, &source.manifest);
    }
    let parts = serde_json::to_value(parts).map_err(Error::machine)?;
    manifest.settings.insert("parts".to_owned(), parts);
    Ok(manifest)
}
