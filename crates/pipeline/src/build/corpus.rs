//! Finds and reads the submissions, statements and tests from which buggy-FixEval is built.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_codenet::{Corpus, Inputs, Languages};
use bugsmith_files::Scratch;
use bugsmith_messages::{Progress, WarningLog};
use bugsmith_pairs::Recipe;
use bugsmith_records::{Language, Manifest};
use include_dir::{Dir, include_dir};

use crate::Error;

static SAMPLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/sample");

const STATEMENTS_FILE: &str = "problem_descriptions.tar.gz";
const PROBLEM_LIST_FILE: &str = "problem_list.csv";
const PAIRS_FILE: &str = "python_valid0.jsonl";

/// Where the submissions of a build come from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Submissions {
    /// A small made-up corpus inside bugsmith. It shows the pipeline, and is no benchmark.
    Sample,
    Files(ContestFiles),
}

/// The files of a real corpus. With none named, a small real subset is downloaded.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ContestFiles {
    /// CodeNet as a folder or an archive. With `pairs`, its statements alone are enough.
    pub codenet: Option<PathBuf>,
    /// Ready-made pairs: a file of FixEval's or RunBugRun's, or RunBugRun's database.
    pub pairs: Option<PathBuf>,
    /// AtCoder's test folders, an archive of them, or a file of tests. The statements' samples are always tests too.
    pub tests: Option<PathBuf>,
    /// CodeNet's `problem_list.csv`, where `codenet` lacks it.
    pub problem_list: Option<PathBuf>,
    /// A test of `tests` or of a database whose input or output is larger is left out.
    pub max_test_bytes: u64,
    /// The other languages whose accepted programs vote on generated tests. By default, a build in
    /// Python has none, and any other has all that can be run here.
    pub voters: Option<BTreeSet<Language>>,
}

impl Default for ContestFiles {
    fn default() -> Self {
        Self {
            codenet: None,
            pairs: None,
            tests: None,
            problem_list: None,
            max_test_bytes: 1_000_000,
            voters: None,
        }
    }
}

impl Submissions {
    /// Returns the corpus, and a manifest with the settings and the warnings of reading it.
    pub(super) fn read(
        &self,
        recipe: &Recipe,
        voters: BTreeSet<Language>,
        progress: &dyn Progress,
    ) -> Result<(Corpus, Manifest), Error> {
        let log = WarningLog::new(progress);
        let mut manifest = Manifest::new(Corpus::KIND);
        if !recipe.language.is_python() {
            manifest.language = Some(recipe.language);
        }
        let corpus = match self {
            Self::Sample if !recipe.language.is_python() => {
                return Err(Error::input(recipe.language.lacks("--sample")));
            }
            Self::Sample => {
                manifest.settings.insert("sample".to_owned(), true.into());
                read_sample(&log)?
            }
            Self::Files(files) => {
                let is_default = files.max_test_bytes == ContestFiles::default().max_test_bytes;
                if files.tests.is_some() || (files.pairs.is_some() && !is_default) {
                    let limit = files.max_test_bytes.into();
                    manifest.settings.insert("max_test_bytes".to_owned(), limit);
                }
                let mut inputs = files.with_downloads(recipe, &log)?;
                inputs.languages = Languages {
                    own: recipe.language,
                    voters,
                };
                Corpus::read(&inputs, &log)?
            }
        };
        if !corpus.voting_languages().is_empty() {
            manifest.settings.insert(
                Corpus::VOTERS.to_owned(),
                serde_json::json!(corpus.voting_languages()),
            );
        }
        for caveat in bugsmith_pairs::caveats(&corpus, recipe) {
            log.warn(&caveat);
        }
        manifest.warnings = log.into_warnings();
        Ok((corpus, manifest))
    }
}

impl ContestFiles {
    /// Without CodeNet itself, downloads stand in for the files that were not named.
    fn with_downloads(&self, recipe: &Recipe, progress: &dyn Progress) -> Result<Inputs, Error> {
        let language = recipe.language;
        if recipe.without_statements && (self.pairs.is_none() || self.codenet.is_some()) {
            return Err(Error::input(
                "--no-statements is for --pairs without --codenet",
            ));
        }
        if !language.is_python() && self.pairs.is_none() && self.codenet.is_none() {
            return Err(Error::input(
                language.lacks("the subset that is downloaded") + "; name --codenet or --pairs",
            ));
        }
        let mut codenet = None;
        if !recipe.without_statements {
            codenet = Some(named_or_downloaded(
                self.codenet.as_deref(),
                STATEMENTS_FILE,
                progress,
            )?);
        }
        let mut inputs = Inputs::new(codenet);
        inputs.problem_list = self.problem_list.clone();
        inputs.pairs = self.pairs.clone();
        inputs.tests = self.tests.clone();
        inputs.max_test_bytes = self.max_test_bytes;
        if self.codenet.is_some() || recipe.without_statements {
            return Ok(inputs);
        }

        let list = named_or_downloaded(self.problem_list.as_deref(), PROBLEM_LIST_FILE, progress)?;
        inputs.problem_list = Some(list);
        inputs.pairs = Some(named_or_downloaded(
            self.pairs.as_deref(),
            PAIRS_FILE,
            progress,
        )?);
        if self.pairs.is_none() {
            progress.warn(
                "this is a subset: about 2,000 of CodeNet's pairs, chosen by RunBugRun. --codenet \
                 takes the whole",
            );
        }
        Ok(inputs)
    }
}

fn named_or_downloaded(
    named: Option<&Path>,
    file: &str,
    progress: &dyn Progress,
) -> Result<PathBuf, Error> {
    if let Some(path) = named {
        return Ok(path.to_owned());
    }
    bugsmith_downloads::fetch_file(file, None, progress).map_err(|error| {
        error.with_context("without --codenet, inputs are downloaded (--sample needs none)")
    })
}

fn read_sample(progress: &dyn Progress) -> Result<Corpus, Error> {
    progress.warn("the sample corpus is made up: it shows the pipeline, and is no benchmark");
    let scratch = Scratch::new().map_err(Error::machine)?;
    let root = scratch.path().join("sample");
    fs::create_dir(&root)
        .and_then(|()| SAMPLE.extract(&root))
        .map_err(|cause| Error::machine(format!("cannot unpack the sample: {cause}")))?;
    Ok(Corpus::read(&Inputs::new(Some(root)), progress)?)
}
