//! Turns a manifest back into the options of its job, and runs that.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use bugsmith_codenet::{Corpus, Inputs, Languages};
use bugsmith_files::FileDigest;
use bugsmith_messages::{Progress, WarningLog};
use bugsmith_publish::stage_subset_again;
use bugsmith_rebuild::Search;
use bugsmith_records::{BuildKind, Manifest, Subset};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::build::{ProjectInput, build_project};
use crate::{
    Built, ContestFiles, Error, FixEvalOptions, HumanEvalOptions, OutputOptions, RepoOptions,
    RunOptions, Submissions, build_fixeval, build_humaneval,
};

pub(super) enum Repeated {
    Built(Box<Built>),
    /// Nothing was built. There is a sentence for each input that was not found.
    LacksInputs(Vec<String>),
}

pub(super) struct Repeater<'a> {
    pub(super) search: Search<'a>,
    /// A folder for a subset's parent, if that has to be built first.
    pub(super) scratch: &'a Path,
    pub(super) run: &'a RunOptions,
    pub(super) progress: &'a dyn Progress,
}

impl Repeater<'_> {
    pub(super) fn repeat(&mut self, manifest: &Manifest, out: &Path) -> Result<Repeated, Error> {
        if let Some(subset) = &manifest.subset {
            return self.repeat_subset(subset, out);
        }
        match manifest.kind.parse() {
            Ok(BuildKind::HumanEval) => self.repeat_humaneval(manifest, out),
            Ok(BuildKind::FixEval) => self.repeat_fixeval(manifest, out),
            Ok(BuildKind::Repo) => self.repeat_repo(manifest, out),
            Err(_) => Err(cannot_repeat(format!("its kind is {:?}", manifest.kind))),
        }
    }

    fn repeat_subset(&mut self, subset: &Subset, out: &Path) -> Result<Repeated, Error> {
        let recorded = &subset.parent.manifest;
        let parent = match self.search.dataset(recorded) {
            Some(folder) => folder,
            None => {
                let name = &subset.parent.name;
                self.progress.note(&format!(
                    "the parent, {name}, is not among the inputs, so it is made first"
                ));
                let folder = tempfile::tempdir_in(self.scratch)
                    .map_err(Error::machine)?
                    .keep();
                if let lacking @ Repeated::LacksInputs(_) = self.repeat(recorded, &folder)? {
                    return Ok(lacking);
                }
                folder
            }
        };
        let staged = stage_subset_again(&parent, subset, out, self.progress)?;
        let built = crate::subset::finish(staged, self.progress)?;
        Ok(Repeated::Built(Box::new(built)))
    }

    fn repeat_humaneval(&mut self, manifest: &Manifest, out: &Path) -> Result<Repeated, Error> {
        let mut options = HumanEvalOptions::new(recipe(manifest)?);
        options.settings = parse_settings(manifest.settings.clone())?;
        // The problems were within whatever limit the first build had.
        options.size_limit = usize::MAX;
        options.run = self.run.clone();

        let found = self.find_files(&manifest.inputs);
        let paths = match self.all_or_lacking(&manifest.inputs, found) {
            Ok(paths) => paths,
            Err(lacking) => return Ok(Repeated::LacksInputs(lacking)),
        };
        let Some((problems, rest)) = paths.split_first() else {
            return Err(cannot_repeat("it lists no inputs"));
        };
        options.input = Some(problems.clone());
        options.output = output(manifest, rest, out);
        Ok(Repeated::Built(Box::new(build_humaneval(
            &options,
            self.progress,
        )?)))
    }

    fn repeat_fixeval(&mut self, manifest: &Manifest, out: &Path) -> Result<Repeated, Error> {
        let mut settings = manifest.settings.clone();
        let is_sample = settings.remove("sample").is_some();
        let mut files = ContestFiles::default();
        if let Some(limit) = settings.remove("max_test_bytes") {
            files.max_test_bytes = serde_json::from_value(limit).map_err(cannot_repeat)?;
        }
        let voters = settings
            .remove(Corpus::VOTERS)
            .map(serde_json::from_value)
            .transpose();
        let languages = Languages {
            own: manifest.language.unwrap_or_default(),
            voters: voters.map_err(cannot_repeat)?.unwrap_or_default(),
        };
        files.voters = Some(languages.voters.clone());

        let mut options = FixEvalOptions::new(recipe(manifest)?);
        options.settings = parse_settings(settings)?;
        options.run = self.run.clone();

        // The sample is the first input, and is inside bugsmith.
        let wanted = manifest
            .inputs
            .get(usize::from(is_sample)..)
            .unwrap_or_default();
        let mut found = self.find_files(wanted);
        if !is_sample {
            self.find_folders(wanted, &mut found, &languages, files.max_test_bytes);
        }
        let paths = match self.all_or_lacking(wanted, found) {
            Ok(paths) => paths,
            Err(lacking) => return Ok(Repeated::LacksInputs(lacking)),
        };

        if is_sample {
            options.submissions = Submissions::Sample;
            options.output = output(manifest, &paths, out);
        } else {
            let Some((inputs, rest)) = Inputs::in_reading_order(&paths) else {
                return Err(cannot_repeat("CodeNet is not among its inputs"));
            };
            files.codenet = inputs.codenet;
            files.pairs = inputs.pairs;
            files.tests = inputs.tests;
            files.problem_list = inputs.problem_list;
            options.submissions = Submissions::Files(files);
            options.output = output(manifest, rest, out);
        }
        Ok(Repeated::Built(Box::new(build_fixeval(
            &options,
            self.progress,
        )?)))
    }

    fn repeat_repo(&mut self, manifest: &Manifest, out: &Path) -> Result<Repeated, Error> {
        let (Some(facts), Some((project, rest))) =
            (&manifest.project, manifest.inputs.split_first())
        else {
            return Err(cannot_repeat("it names no project"));
        };
        let found = self.find_files(rest);
        let decisions = match self.all_or_lacking(rest, found) {
            Ok(paths) => paths,
            Err(lacking) => return Ok(Repeated::LacksInputs(lacking)),
        };
        let Some(snapshot) = self.search.snapshot(project, &facts.included) else {
            let FileDigest { name, sha256 } = project;
            return Ok(Repeated::LacksInputs(vec![format!(
                "{name} is missing or has changed: no folder or snapshot.tar has its SHA-256, \
                 {sha256}"
            )]));
        };

        let mut options = RepoOptions::new("", recipe(manifest)?);
        options.settings = parse_settings(manifest.settings.clone())?;
        options.size_limit = usize::MAX;
        options.run = self.run.for_manifest(manifest);
        options.output = output(manifest, &decisions, out);
        let log = WarningLog::new(self.progress);
        let input = ProjectInput::of_snapshot(snapshot, facts.clone(), None)?;
        let built = build_project(&options, input, log)?;
        Ok(Repeated::Built(Box::new(built)))
    }

    /// The file or the folder for each input, if there is one.
    fn find_files(&mut self, wanted: &[FileDigest]) -> Vec<Option<PathBuf>> {
        let mut found = Vec::new();
        for (index, input) in wanted.iter().enumerate() {
            // Only the last input can be decisions.
            found.push(if index + 1 == wanted.len() {
                self.search.decisions(input)
            } else {
                self.search.file(input)
            });
        }
        found
    }

    /// Fills the gaps in `found` with folders. One of the recorded name is taken on trust, since
    /// its hash is compared after the build. Any other is read to see whether it is the one.
    fn find_folders(
        &self,
        wanted: &[FileDigest],
        found: &mut [Option<PathBuf>],
        languages: &Languages,
        max_test_bytes: u64,
    ) {
        for (index, input) in wanted.iter().enumerate() {
            if found[index].is_none() {
                found[index] = self.search.folder_named(input);
            }
            // A folder's hash depends on the inputs that are read before it.
            let earlier: Option<Vec<PathBuf>> = found[..index].iter().cloned().collect();
            if found[index].is_none()
                && let Some(earlier) = earlier
            {
                let mut folders = self.search.top_folders().into_iter();
                found[index] = folders
                    .find(|folder| has_hash(folder, input, &earlier, languages, max_test_bytes));
            }
        }
    }

    fn all_or_lacking(
        &mut self,
        wanted: &[FileDigest],
        found: Vec<Option<PathBuf>>,
    ) -> Result<Vec<PathBuf>, Vec<String>> {
        let mut paths = Vec::new();
        let mut lacking = Vec::new();
        for (input, path) in wanted.iter().zip(found) {
            match path {
                Some(path) => paths.push(path),
                None => lacking.push(self.search.explain_absence(input)),
            }
        }
        if lacking.is_empty() {
            Ok(paths)
        } else {
            Err(lacking)
        }
    }
}

/// Whether `folder` has the `wanted` hash when it is read after the `earlier` inputs.
fn has_hash(
    folder: &Path,
    wanted: &FileDigest,
    earlier: &[PathBuf],
    languages: &Languages,
    max_test_bytes: u64,
) -> bool {
    let paths = [earlier, &[folder.to_owned()]].concat();
    let Some((mut inputs, [])) = Inputs::in_reading_order(&paths) else {
        return false;
    };
    inputs.max_test_bytes = max_test_bytes;
    inputs.languages = languages.clone();
    let Ok(corpus) = Corpus::read(&inputs, &()) else {
        return false;
    };
    corpus
        .digests()
        .last()
        .is_some_and(|digest| digest.sha256 == wanted.sha256)
}

/// What is left of the inputs after those of the build's own kind is the decisions.
fn output(manifest: &Manifest, rest_of_inputs: &[PathBuf], out: &Path) -> OutputOptions {
    OutputOptions {
        folder: Some(out.to_owned()),
        decisions: rest_of_inputs.first().cloned(),
        shard: manifest.shard,
        format_version: Some(manifest.format_version),
    }
}

fn recipe<T: FromStr>(manifest: &Manifest) -> Result<T, Error> {
    let name = manifest.recipe.as_deref().unwrap_or_default();
    name.parse()
        .map_err(|_| cannot_repeat(format!("its recipe is {name:?}")))
}

fn parse_settings<T: DeserializeOwned>(settings: Map<String, Value>) -> Result<T, Error> {
    serde_json::from_value(settings.into())
        .map_err(|cause| cannot_repeat(format!("in its settings, {cause}")))
}

fn cannot_repeat(cause: impl std::fmt::Display) -> Error {
    Error::input(format!(
        "this release of bugsmith cannot repeat the manifest's build: {cause}"
    ))
}
