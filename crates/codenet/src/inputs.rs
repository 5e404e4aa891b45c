//! Reads the inputs of a build, one after the other, into a corpus.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, open_bytes};
use bugsmith_messages::Progress;
use bugsmith_records::Language;

use crate::catalog::{self, Catalog};
use crate::corpus::Corpus;
use crate::problem::Problems;
use crate::scan::{self, Pairing};
use crate::spool::Spool;
use crate::voters::{AllCandidates, Languages};
use crate::{first_tasks, listed, test_folders, tree};

const DEFAULT_MAX_TEST_BYTES: u64 = 1_000_000;

const TESTS_NEED_A_PROBLEM_LIST: &str =
    "cannot be mapped to problems without CodeNet's problem_list.csv; name it with --problem-list";

/// Where the inputs of a build are.
#[derive(Debug, Clone)]
pub struct Inputs {
    /// A folder or an archive that holds CodeNet, or its statements alone. Without one, the
    /// problems have no statements.
    pub codenet: Option<PathBuf>,
    pub languages: Languages,
    /// A file that takes the place of CodeNet's own `problem_list.csv`.
    pub problem_list: Option<PathBuf>,
    /// A file or a database of ready-made pairs, which take the place of pairing by date.
    pub pairs: Option<PathBuf>,
    /// A folder or an archive that holds AtCoder's test folders, or a file of tests.
    pub tests: Option<PathBuf>,
    /// A judge test with a larger input or output is left out.
    pub max_test_bytes: u64,
}

impl Inputs {
    /// CodeNet and no other input.
    pub fn new(codenet: Option<PathBuf>) -> Self {
        Self {
            codenet,
            languages: Languages::default(),
            problem_list: None,
            pairs: None,
            tests: None,
            max_test_bytes: DEFAULT_MAX_TEST_BYTES,
        }
    }
}

impl Corpus {
    /// Reads every input once, and joins them by problem.
    pub fn read(inputs: &Inputs, progress: &dyn Progress) -> Result<Self, Error> {
        // A mistyped path should be reported before gigabytes are read.
        for path in inputs.codenet.iter().chain(&inputs.tests) {
            path.metadata().map_err(|cause| Error::input(path, cause))?;
        }

        let mut corpus = Self {
            spool: Spool::new()?,
            problems: Problems::new(),
            digests: Vec::new(),
            voting_languages: BTreeSet::new(),
        };

        let mut given_catalog = None;
        if let Some(path) = &inputs.problem_list {
            given_catalog = Some(corpus.read_problem_list(path)?);
        }

        let mut candidates = AllCandidates::new();
        let mut pairing = Pairing::ByDate;
        if let Some(path) = &inputs.pairs {
            corpus.read_pairs(path, inputs, &mut candidates, progress)?;
            pairing = Pairing::Listed;
        }

        let mut own_catalog = None;
        if let Some(root) = &inputs.codenet {
            own_catalog = scan::read(
                root,
                pairing,
                &inputs.languages,
                &mut candidates,
                &mut corpus,
                progress,
            )?;
        }
        corpus.add_voters(candidates);
        corpus.drop_oversized_statements(progress)?;
        let catalog = given_catalog.or(own_catalog);
        if let Some(catalog) = &catalog {
            catalog::warn_of_unknown_judges(catalog, progress);
            corpus.describe_problems(catalog);
            corpus.mark_first_tasks(catalog, progress)?;
        }

        if let Some(path) = inputs.tests.as_ref().filter(|path| !tree::is_tree(path)) {
            corpus.read_test_file(path, inputs.max_test_bytes, progress)?;
        } else if let Some(path) = &inputs.tests {
            let Some(catalog) = &catalog else {
                return Err(Error::input(path, TESTS_NEED_A_PROBLEM_LIST));
            };
            corpus.read_judge_tests(path, catalog, inputs.max_test_bytes, progress)?;
        }
        Ok(corpus)
    }

    fn read_problem_list(&mut self, path: &Path) -> Result<Catalog, Error> {
        let mut input = open_bytes(path)?;
        let mut bytes = Vec::new();
        input
            .by_ref()
            .take(catalog::MAX_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::input(path, cause))?;
        if bytes.len() as u64 > catalog::MAX_BYTES {
            let cause = "the problem list is longer than the limit of 16 MiB";
            return Err(Error::input(path, cause));
        }

        self.digests.push(input.digest());
        catalog::parse(path, &bytes)
    }

    fn read_pairs(
        &mut self,
        path: &Path,
        inputs: &Inputs,
        candidates: &mut AllCandidates,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        progress.start("pairs", None);
        let file = listed::read(
            path,
            &inputs.languages,
            inputs.max_test_bytes,
            &mut self.spool,
            progress,
        )?;
        *candidates = file.candidates;

        for (id, pairs) in file.by_problem {
            self.problems.entry(id).or_default().listed_pairs = pairs;
        }
        for (id, tests) in file.tests {
            self.problems.entry(id).or_default().judge_tests = tests;
        }
        self.digests.push(file.digest);
        Ok(())
    }

    fn add_voters(&mut self, candidates: AllCandidates) {
        for ((id, language), candidates) in candidates {
            self.voting_languages.insert(language);
            if let Some(problem) = self.problems.get_mut(&id) {
                problem.voters.extend(candidates.into_voters(language));
            }
        }
    }

    /// The other languages of which the inputs had any submission.
    pub fn voting_languages(&self) -> &BTreeSet<Language> {
        &self.voting_languages
    }

    /// Takes away the pages that are too costly to parse. A build then drops their problems' pairs
    /// for having no statement.
    fn drop_oversized_statements(&mut self, progress: &dyn Progress) -> Result<(), Error> {
        for (id, problem) in &mut self.problems {
            let Some(page) = problem.statement else {
                continue;
            };
            let bytes = self.spool.read(page)?;
            if let Err(cause) = bugsmith_html::check(&String::from_utf8_lossy(&bytes)) {
                progress.warn(&format!(
                    "{id} is dropped as no_statement, since its page is too large to read: {cause}"
                ));
                problem.statement = None;
            }
        }
        Ok(())
    }

    /// Gives each problem what the problem list says of it.
    fn describe_problems(&mut self, catalog: &Catalog) {
        for (id, listing) in catalog {
            let Some(problem) = self.problems.get_mut(id) else {
                continue;
            };
            problem.is_first_task = Some(false);
            problem.time_limit_ms = listing.time_limit_ms;
            if !listing.title.is_empty() {
                problem.title = Some(listing.title.clone());
            }
        }
    }

    fn mark_first_tasks(
        &mut self,
        catalog: &Catalog,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        for (id, opening) in first_tasks::openings(catalog) {
            let Some(problem) = self.problems.get(id) else {
                continue;
            };
            let score = self
                .statement(problem)?
                .and_then(|statement| statement.score);
            if let Err(cause) = opening.settle(score) {
                progress.warn(&format!(
                    "{id} is not taken for task A, although it is the first row of its contest in \
                     the problem list: {cause}"
                ));
            } else if let Some(problem) = self.problems.get_mut(id) {
                problem.is_first_task = Some(true);
            }
        }
        Ok(())
    }

    fn read_judge_tests(
        &mut self,
        path: &Path,
        catalog: &Catalog,
        max_bytes: u64,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        progress.start("tests", None);
        let wanted = self.problems.keys().map(String::as_str).collect();
        let mut tests = test_folders::read(path, catalog, &wanted, max_bytes, &mut self.spool)?;

        for (id, problem) in &mut self.problems {
            problem
                .judge_tests
                .extend(tests.by_problem.remove(id).unwrap_or_default());
        }
        for warning in &tests.warnings {
            progress.warn(warning);
        }
        self.digests.push(tests.digest);
        Ok(())
    }
}
