//! Writes a folder that is ready to upload to the Hugging Face Hub.

mod exported;
mod license;
mod test_archive;

use std::collections::BTreeSet;
use std::path::Path;

use bugsmith_files::{Error as FileError, FileDigest};
use bugsmith_messages::{JobError as Error, Progress};
use bugsmith_python::GUARD_MODULES;
use bugsmith_records::{Dataset, Language, Manifest, OutputFolder, Row, files};
use bugsmith_syntax::imported_modules;
use indexmap::IndexMap;

use crate::card::{self, HubCard, Part, Statistics};
use crate::subset::{check_part_name, parts_of_split};
use crate::table::write_hub_table;

pub use self::exported::HubFolder;
pub use self::license::License;

/// The `kind` in the folder's manifest.
const KIND: &str = "hub";
/// The setting in that manifest which holds the manifests of the splits.
const PARTS: &str = "parts";
const JUDGE: &str = include_str!("../../python/judge.py");
const JUDGE_OF_OTHERS: &str = include_str!("../../python/judge_languages.py");
/// The files with which that judge starts a program.
const HARNESSES: [(&str, &str); 3] = [
    ("Start.java", include_str!("../../harnesses/Start.java")),
    ("start.cjs", include_str!("../../harnesses/start.cjs")),
    ("start.cpp", include_str!("../../harnesses/start.cpp")),
];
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
    license: &License,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    let license_text = license.check()?;
    let sources = open_sources(dataset, progress)?;
    let Some(first) = sources.first() else {
        return Err(FileError::input(dataset, "holds no data set").into());
    };

    let mut folder = OutputFolder::begin(out, KIND)?;
    let datasets = Vec::from_iter(sources.iter().map(|source| &source.dataset));
    let rows_hold_tests = !test_archive::is_needed(&datasets)?;
    if !rows_hold_tests {
        let mut file = folder.create(test_archive::NAME)?;
        test_archive::write(&datasets, file.as_writer(), &out.join(test_archive::NAME))?;
        folder.finish(file)?;
    }
    if let Some(text) = license_text {
        folder.write(license::FILE, &text)?;
    }

    let mut rows = 0;
    let mut parts = Vec::new();
    let mut modules = BTreeSet::new();
    for source in &sources {
        let name = table_of(&source.name);
        let mut file = folder.create(&name)?;
        let shown = out.join(name);
        rows += write_hub_table(
            &source.dataset,
            rows_hold_tests,
            &mut file.as_writer(),
            &shown,
        )?;
        folder.finish(file)?;
        parts.push(source.describe(&mut modules)?);
    }

    let card = HubCard {
        manifest: &first.manifest,
        parts: &parts,
        modules: &modules,
        license,
        rows_hold_tests,
    };
    folder.write(files::CARD, card.render(progress)?.as_bytes())?;
    let language = first.manifest.of_build().language.unwrap_or_default();
    folder.write("judge.py", judge_script(language).as_bytes())?;
    card::save_if_edited(out, progress)?;
    folder.commit(manifest_of(&sources)?)?;
    Ok(rows)
}

/// `judge.py` is one file, so that it works wherever it is copied to.
fn judge_script(language: Language) -> String {
    let (script, table, files) = match language {
        Language::Python => (JUDGE, "MODULES", &GUARD_MODULES[..]),
        Language::Java | Language::JavaScript | Language::Cpp => {
            (JUDGE_OF_OTHERS, "HARNESSES", &HARNESSES[..])
        }
    };
    let mut script = script.to_owned();
    for (name, source) in files {
        script += &format!("\n{table}[\"{name}\"] = r'''{source}'''\n");
    }
    script
}

/// Where the rows of a split are.
pub(crate) fn table_of(split: &str) -> String {
    format!("data/{split}.parquet")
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
            if !problem.language.is_python() {
                continue;
            }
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
            manifest: self.manifest.clone(),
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
    manifest.settings.insert(PARTS.to_owned(), parts);
    Ok(manifest)
}
