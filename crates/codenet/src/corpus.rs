//! All inputs of a build, joined by problem.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use bugsmith_records::{Error, FileDigest, IoTest, Progress, Reason, Shard, counted, open_bytes};

use crate::catalog::{self, Catalog};
use crate::layout::{Part, language_folder};
use crate::spool::{Span, Spool};
use crate::test_folders::{self, StoredTest};
use crate::tree::{self, Entry, Selection};
use crate::{Id, ListedPair, Program, Statement, Submission, listed, program, submission};

/// Far above CodeNet's largest table or page.
const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Inputs {
    /// CodeNet, or its statements alone: a folder or an archive.
    pub codenet: PathBuf,
    /// Takes the place of CodeNet's own `problem_list.csv`.
    pub problem_list: Option<PathBuf>,
    /// Ready-made pairs, which take the place of pairing by date.
    pub pairs: Option<PathBuf>,
    pub tests: Option<PathBuf>,
    /// A judge test with a larger input or output is left out.
    pub max_test_bytes: u64,
}

impl Inputs {
    pub fn new(codenet: PathBuf) -> Self {
        Self {
            codenet,
            problem_list: None,
            pairs: None,
            tests: None,
            max_test_bytes: 1_000_000,
        }
    }
}

pub struct Corpus {
    pub(crate) spool: Spool,
    pub(crate) problems: BTreeMap<String, ContestProblem>,
    pub(crate) digests: Vec<FileDigest>,
}

/// What the inputs say of one problem.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct ContestProblem {
    pub title: Option<String>,
    pub time_limit_ms: Option<u64>,
    /// Whether it is task A of an AtCoder contest. Only the problem list can tell.
    pub is_first_task: Option<bool>,
    /// In the order of their ids.
    pub submissions: Vec<Submission>,
    /// Empty unless the pairs came from a file.
    pub listed_pairs: Vec<ListedPair>,
    programs: Vec<(Id, Program)>,
    statement: Option<Span>,
    /// CodeNet's own extract of the first sample: input and output.
    sample: [Option<Span>; 2],
    judge_tests: Vec<StoredTest>,
}

impl ContestProblem {
    /// CodeNet's text of a submission.
    pub fn program(&self, id: Id) -> Program {
        self.programs
            .binary_search_by_key(&id, |&(id, _)| id)
            .map_or(Program::MISSING, |at| self.programs[at].1)
    }

    pub fn has_judge_tests(&self) -> bool {
        !self.judge_tests.is_empty()
    }
}

impl Corpus {
    pub fn read(inputs: &Inputs, progress: &dyn Progress) -> Result<Self, Error> {
        // A mistyped path should not wait for gigabytes to be read.
        for path in [Some(&inputs.codenet), inputs.tests.as_ref()]
            .into_iter()
            .flatten()
        {
            path.metadata().map_err(|cause| Error::input(path, cause))?;
        }
        let mut corpus = Self {
            spool: Spool::new()?,
            problems: BTreeMap::new(),
            digests: Vec::new(),
        };
        let given_catalog = inputs
            .problem_list
            .as_deref()
            .map(|path| corpus.read_problem_list(path))
            .transpose()?;
        if let Some(path) = &inputs.pairs {
            progress.start("pairs", None);
            let (pairs, digest) = listed::read(path, &mut corpus.spool, progress)?;
            let problem = |listed_pairs| ContestProblem {
                listed_pairs,
                ..ContestProblem::default()
            };
            corpus.problems = pairs
                .into_iter()
                .map(|(id, pairs)| (id, problem(pairs)))
                .collect();
            corpus.digests.push(digest);
        }
        let own_catalog = corpus.read_codenet(&inputs.codenet, inputs.pairs.is_some(), progress)?;
        let catalog = given_catalog.or(own_catalog);
        if let Some(catalog) = &catalog {
            corpus.describe(catalog);
        }
        if let Some(path) = &inputs.tests {
            let cause = "cannot be mapped to problems without CodeNet's problem_list.csv; name it with --problem-list";
            let catalog = catalog.ok_or_else(|| Error::input(path, cause))?;
            progress.start("tests", None);
            let wanted = corpus.problems.keys().map(String::as_str).collect();
            let mut tests = test_folders::read(
                path,
                &catalog,
                &wanted,
                inputs.max_test_bytes,
                &mut corpus.spool,
            )?;
            corpus.problems.iter_mut().for_each(|(id, problem)| {
                problem.judge_tests = tests.by_problem.remove(id).unwrap_or_default()
            });
            tests
                .warnings
                .iter()
                .for_each(|warning| progress.warn(warning));
            corpus.digests.push(tests.digest);
        }
        Ok(corpus)
    }

    /// The problems that have submissions or pairs, by id.
    pub fn problems(&self) -> impl Iterator<Item = (&str, &ContestProblem)> + Send {
        self.problems
            .iter()
            .map(|(id, problem)| (id.as_str(), problem))
    }

    /// Empties the problems of other shards. Their ids stay, since they give the order of the whole.
    pub fn keep_only(&mut self, shard: Shard) {
        self.problems
            .iter_mut()
            .filter(|(id, _)| !shard.holds(id))
            .for_each(|(_, problem)| *problem = ContestProblem::default());
    }

    pub fn digests(&self) -> &[FileDigest] {
        &self.digests
    }

    /// A program's text, or the reason to drop a pair that has it.
    pub fn text(&self, program: Program) -> Result<Result<String, Reason>, Error> {
        program
            .0
            .map_or_else(|reason| Ok(Err(reason)), |span| self.string(span).map(Ok))
    }

    pub fn statement(&self, problem: &ContestProblem) -> Result<Option<Statement>, Error> {
        let Some(span) = problem.statement else {
            return Ok(None);
        };
        let mut statement = Statement::parse(&self.string(span)?);
        if let ([], [Some(input), Some(output)]) = (&statement.samples[..], problem.sample) {
            let sample = IoTest {
                name: "sample 1".to_owned(),
                input: self.string(input)?,
                output: self.string(output)?,
            };
            statement
                .samples
                .extend(Some(sample).filter(|sample| !sample.output.trim().is_empty()));
        }
        Ok(Some(statement))
    }

    pub fn judge_tests(&self, problem: &ContestProblem) -> Result<Vec<IoTest>, Error> {
        let load = |test: &StoredTest| {
            Ok(IoTest {
                name: test.name.clone(),
                input: self.string(test.input)?,
                output: self.string(test.output)?,
            })
        };
        problem.judge_tests.iter().map(load).collect()
    }

    fn string(&self, span: Span) -> Result<String, Error> {
        let text = String::from_utf8(self.spool.read(span)?)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
        Ok(text
            .strip_prefix('\u{feff}')
            .map(str::to_owned)
            .unwrap_or(text))
    }

    fn read_problem_list(&mut self, path: &Path) -> Result<Catalog, Error> {
        let (mut input, mut bytes) = (open_bytes(path)?, Vec::new());
        input
            .by_ref()
            .take(MAX_FILE_BYTES)
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::input(path, cause))?;
        self.digests.push(input.digest());
        catalog::parse(path, &bytes)
    }

    fn read_codenet(
        &mut self,
        root: &Path,
        has_pairs: bool,
        progress: &dyn Progress,
    ) -> Result<Option<Catalog>, Error> {
        let joins =
            |problem: &ContestProblem| problem.listed_pairs.iter().any(|pair| pair.has_codenet_ids);
        let needs_programs = !has_pairs || self.problems.values().any(joins);
        let limit = |name: &str| match Part::of(name)? {
            Part::Program { .. } => needs_programs.then_some(program::MAX_BYTES),
            Part::Metadata { .. } => needs_programs.then_some(MAX_FILE_BYTES),
            _ => Some(MAX_FILE_BYTES),
        };
        let enter = |name: &str| {
            language_folder(name).is_none_or(|language| needs_programs && language == "Python")
        };
        let (mut catalog, mut unusable) = (None, Vec::new());
        progress.start("CodeNet", None);
        let digest = tree::walk(
            root,
            &Selection {
                limit: &limit,
                enter: &enter,
            },
            |Entry { name, content }| {
                progress.advance(1);
                let (
                    Self {
                        spool, problems, ..
                    },
                    Some(part),
                ) = (&mut *self, Part::of(&name))
                else {
                    return Ok(());
                };
                if let Part::Program { problem, id } = part {
                    let program = Program::store(content, spool)?;
                    entry(problems, problem)
                        .programs
                        .extend(Id::new(id.as_bytes()).map(|id| (id, program)));
                    return Ok(());
                }
                let path = root.join(name.trim_start_matches('/'));
                let bytes = content.map_err(|cause| Error::input(&path, cause))?;
                match part {
                    Part::ProblemList => catalog = Some(catalog::parse(&path, &bytes)?),
                    Part::Statement { problem } => {
                        entry(problems, problem).statement = Some(spool.add(&bytes)?)
                    }
                    Part::Sample { problem, is_output } => {
                        entry(problems, problem).sample[usize::from(is_output)] =
                            Some(spool.add(&bytes)?)
                    }
                    Part::Metadata { problem } => {
                        let (submissions, rows) = submission::parse(&path, &bytes)?;
                        entry(problems, problem).submissions = submissions;
                        unusable.extend(rows);
                    }
                    Part::Program { .. } => {}
                }
                Ok(())
            },
        )?;
        self.digests.push(digest);
        if let Some(first) = unusable.iter().min() {
            let first = first.replace(&format!("{}/", root.display()), "");
            let rows = counted(unusable.len(), "row", "rows");
            progress.warn(&format!(
                "passed over {rows} of CodeNet's metadata, such as {first}"
            ));
        }

        if self
            .problems
            .values()
            .all(|problem| problem.statement.is_none())
        {
            return Err(Error::input(
                root,
                "holds no statements (problem_descriptions/pNNNNN.html)",
            ));
        }
        self.problems.retain(|_, problem| {
            if has_pairs {
                !problem.listed_pairs.is_empty()
            } else {
                !problem.submissions.is_empty()
            }
        });
        if self.problems.is_empty() {
            return Err(Error::input(
                root,
                "lists no Python submissions (metadata/pNNNNN.csv); statements alone need --pairs",
            ));
        }
        self.problems
            .values_mut()
            .for_each(|problem| problem.programs.sort_by_key(|&(id, _)| id));
        Ok(catalog)
    }

    fn describe(&mut self, catalog: &Catalog) {
        let mut previous = None;
        for (id, listing) in catalog {
            let contest = listing.contest.as_deref();
            let opens_contest = std::mem::replace(&mut previous, contest) != contest;
            if let Some(problem) = self.problems.get_mut(id) {
                // CodeNet's Regular Contests all ran beside a Beginner Contest, and start at task C.
                let starts_at_a =
                    contest.is_some_and(|contest| !contest.starts_with("AtCoder Regular Contest"));
                problem.is_first_task = Some(opens_contest && starts_at_a);
                problem.title = Some(listing.title.clone()).filter(|title| !title.is_empty());
                problem.time_limit_ms = listing.time_limit_ms;
            }
        }
    }
}

fn entry<'a>(
    problems: &'a mut BTreeMap<String, ContestProblem>,
    id: &str,
) -> &'a mut ContestProblem {
    problems.entry(id.to_owned()).or_default()
}
