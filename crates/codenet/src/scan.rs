//! Reads CodeNet itself, in one pass over its folder or archive.

use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_messages::{Progress, counted};
use bugsmith_records::Language;

use crate::catalog::{self, Catalog};
use crate::corpus::Corpus;
use crate::layout::{Part, language_folder};
use crate::metadata::{self, UnusableRows};
use crate::problem::{ContestProblem, Problems};
use crate::program::{self, Program};
use crate::spool::Span;
use crate::submission::Id;
use crate::tree::{self, Content, Entry, Selection};
use crate::voters::{AllCandidates, Languages};

/// The limit on a file that is not a program. It is far above CodeNet's largest table or page.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Where the pairs of a build come from.
#[derive(Clone, Copy)]
pub(crate) enum Pairing {
    /// They will be made from CodeNet's submissions.
    ByDate,
    /// A file listed them, and the corpus already has them.
    Listed,
}

/// Adds the CodeNet at `root` to the corpus, and removes the problems that can give no pair.
///
/// Returns CodeNet's own problem list, if it has one.
pub(crate) fn read(
    root: &Path,
    pairing: Pairing,
    languages: &Languages,
    candidates: &mut AllCandidates,
    corpus: &mut Corpus,
    progress: &dyn Progress,
) -> Result<Option<Catalog>, Error> {
    let needed = NeededFiles {
        languages,
        needs_own: match pairing {
            Pairing::ByDate => true,
            Pairing::Listed => corpus.problems.values().any(has_pair_with_codenet_ids),
        },
    };
    let mut scan = Scan {
        root,
        needed: &needed,
        candidates,
        corpus,
        catalog: None,
        unusable_rows: UnusableRows::default(),
    };

    progress.start("CodeNet", None);
    let digest = tree::walk(root, &needed, |entry| {
        progress.advance(1);
        scan.add(entry)
    })?;
    scan.warn_of_unusable_rows(progress);
    let catalog = scan.catalog;

    corpus.digests.push(digest);
    keep_usable_problems(&mut corpus.problems, pairing, languages.own, root)?;
    for problem in corpus.problems.values_mut() {
        problem.programs.sort_by_key(|&(id, _)| id);
    }
    Ok(catalog)
}

fn has_pair_with_codenet_ids(problem: &ContestProblem) -> bool {
    problem.listed_pairs.iter().any(|pair| pair.has_codenet_ids)
}

/// Removes the problems that can give no pair, and fails if a build could do nothing with the rest.
fn keep_usable_problems(
    problems: &mut Problems,
    pairing: Pairing,
    language: Language,
    root: &Path,
) -> Result<(), Error> {
    if problems.values().all(|problem| problem.statement.is_none()) {
        return Err(Error::input(
            root,
            "holds no statements (problem_descriptions/pNNNNN.html)",
        ));
    }

    problems.retain(|_, problem| match pairing {
        Pairing::ByDate => !problem.submissions.is_empty(),
        Pairing::Listed => !problem.listed_pairs.is_empty(),
    });
    if problems.is_empty() {
        return Err(Error::input(
            root,
            format!(
                "lists no {} submissions (metadata/pNNNNN.csv); statements alone need --pairs",
                language.title()
            ),
        ));
    }
    Ok(())
}

/// The files of CodeNet that a build needs.
struct NeededFiles<'a> {
    languages: &'a Languages,
    /// Programs and metadata are nearly all of CodeNet. Listed pairs have no use for those of their
    /// own language, unless the pairs carry CodeNet's ids.
    needs_own: bool,
}

impl NeededFiles<'_> {
    fn languages(&self) -> impl Iterator<Item = Language> {
        let own = self.needs_own.then_some(self.languages.own);
        self.languages.voters.iter().copied().chain(own)
    }
}

impl Selection for NeededFiles<'_> {
    fn max_bytes(&self, file: &str) -> Option<u64> {
        match Part::of(file)? {
            Part::Metadata { .. } if self.languages().next().is_none() => None,
            Part::Program { language, .. } => self
                .languages()
                .any(|it| it == language)
                .then_some(program::MAX_BYTES),
            Part::ProblemList => Some(catalog::MAX_BYTES),
            Part::Metadata { .. }
            | Part::Statement { .. }
            | Part::SampleInput { .. }
            | Part::SampleOutput { .. } => Some(MAX_FILE_BYTES),
        }
    }

    fn enters(&self, folder: &str) -> bool {
        match language_folder(folder) {
            Some(language) => self.languages().any(|it| it.title() == language),
            None => true,
        }
    }
}

/// A pass over CodeNet's files that is under way.
struct Scan<'a> {
    root: &'a Path,
    needed: &'a NeededFiles<'a>,
    candidates: &'a mut AllCandidates,
    corpus: &'a mut Corpus,
    catalog: Option<Catalog>,
    unusable_rows: UnusableRows,
}

impl Scan<'_> {
    fn add(&mut self, Entry { name, content }: Entry) -> Result<(), Error> {
        let Some(part) = Part::of(&name) else {
            return Ok(());
        };

        match part {
            Part::Program {
                problem,
                language,
                id,
            } if language != self.needed.languages.own => {
                let candidates = self
                    .candidates
                    .entry((problem.to_owned(), language))
                    .or_default();
                if let Some(id) = Id::new(id.as_bytes()).filter(|&id| candidates.wants(id)) {
                    candidates
                        .add_program(id, Program::store_file(content, &mut self.corpus.spool)?);
                }
            }
            Part::Program { problem, id, .. } => {
                let program = Program::store_file(content, &mut self.corpus.spool)?;
                let problem = self.problem(problem);
                if let Some(id) = Id::new(id.as_bytes()) {
                    problem.programs.push((id, program));
                }
            }
            Part::Metadata { problem } => {
                let bytes = self.require(&name, content)?;
                let metadata =
                    metadata::parse(&self.path_of(&name), &bytes, self.needed.languages)?;
                for (language, submission) in &metadata.others {
                    self.candidates
                        .entry((problem.to_owned(), *language))
                        .or_default()
                        .add_submission(submission);
                }
                if self.needed.needs_own {
                    self.problem(problem).submissions = metadata.submissions;
                }
                self.unusable_rows.add(metadata.unusable_rows);
            }
            Part::ProblemList => {
                let bytes = self.require(&name, content)?;
                self.catalog = Some(catalog::parse(&self.path_of(&name), &bytes)?);
            }
            Part::Statement { problem } => {
                let span = self.store(&name, content)?;
                self.problem(problem).statement = Some(span);
            }
            Part::SampleInput { problem } => {
                let span = self.store(&name, content)?;
                self.problem(problem).sample.input = Some(span);
            }
            Part::SampleOutput { problem } => {
                let span = self.store(&name, content)?;
                self.problem(problem).sample.output = Some(span);
            }
        }
        Ok(())
    }

    /// The problem with this id. Whichever of its files comes first creates it.
    fn problem(&mut self, id: &str) -> &mut ContestProblem {
        self.corpus.problems.entry(id.to_owned()).or_default()
    }

    fn store(&mut self, name: &str, content: Content) -> Result<Span, Error> {
        let bytes = self.require(name, content)?;
        self.corpus.spool.add(&bytes)
    }

    /// An unreadable program costs only its own pairs, but any other unreadable file is an error.
    fn require(&self, name: &str, content: Content) -> Result<Vec<u8>, Error> {
        content.map_err(|cause| Error::input(&self.path_of(name), cause))
    }

    /// The path by which messages name a file of the tree.
    fn path_of(&self, name: &str) -> PathBuf {
        self.root.join(name.trim_start_matches('/'))
    }

    fn warn_of_unusable_rows(&self, progress: &dyn Progress) {
        if self.unusable_rows.count == 0 {
            return;
        }
        let examples: Vec<String> = self.unusable_rows.examples.values().cloned().collect();
        let example = examples
            .join("; ")
            .replace(&format!("{}/", self.root.display()), "");
        let rows = counted(self.unusable_rows.count, "row", "rows");
        progress.warn(&format!(
            "passed over {rows} of CodeNet's metadata, such as {example}"
        ));
    }
}
