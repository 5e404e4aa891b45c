//! Serves the inputs of a build, joined by problem.

use std::collections::BTreeSet;

use bugsmith_files::{Error, FileDigest};
use bugsmith_records::{IoTest, Language, Reason, Shard};
use bugsmith_statement::Statement;

use crate::problem::{ContestProblem, Problems};
use crate::program::Program;
use crate::spool::{Span, Spool};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// All inputs of a build: an index of the problems in memory, and their texts in a file.
///
/// [`Corpus::read`] makes one from the inputs, and [`Corpus::open`] from a saved folder.
pub struct Corpus {
    pub(crate) spool: Spool,
    pub(crate) problems: Problems,
    pub(crate) digests: Vec<FileDigest>,
    pub(crate) voting_languages: BTreeSet<Language>,
}

impl Corpus {
    /// The problems that have submissions or pairs, in the order of their ids.
    pub fn problems(&self) -> impl Iterator<Item = (&str, &ContestProblem)> + Send {
        self.problems
            .iter()
            .map(|(id, problem)| (id.as_str(), problem))
    }

    /// Empties the problems of other shards. Their ids stay, since they give the order of the whole
    /// data set.
    pub fn keep_only(&mut self, shard: Shard) {
        for (id, problem) in &mut self.problems {
            if !shard.holds(id) {
                *problem = ContestProblem::default();
            }
        }
    }

    /// The hashes of the inputs, in the order in which they were read.
    pub fn digests(&self) -> &[FileDigest] {
        &self.digests
    }

    /// A program's text, or the reason to drop a pair that has it.
    pub fn text(&self, program: Program) -> Result<Result<String, Reason>, Error> {
        match program.0 {
            Ok(span) => Ok(Ok(self.text_at(span)?)),
            Err(reason) => Ok(Err(reason)),
        }
    }

    /// The problem's statement, if it has a page. Where no sample is found on the page, CodeNet's
    /// own extract takes its place.
    pub fn statement(&self, problem: &ContestProblem) -> Result<Option<Statement>, Error> {
        let Some(page) = problem.statement else {
            return Ok(None);
        };

        let mut statement = Statement::parse(&self.text_at(page)?);
        if statement.samples.is_empty()
            && let Some(sample) = self.extracted_sample(problem)?
        {
            statement.samples.push(sample);
        }
        Ok(Some(statement))
    }

    /// The problem's tests from a database of pairs, and then those from the test folders.
    pub fn judge_tests(&self, problem: &ContestProblem) -> Result<Vec<IoTest>, Error> {
        let mut tests = Vec::with_capacity(problem.judge_tests.len());
        for test in &problem.judge_tests {
            tests.push(IoTest {
                name: test.name.clone(),
                input: self.text_at(test.input)?,
                output: self.text_at(test.output)?,
            });
        }
        Ok(tests)
    }

    /// CodeNet's extract of the first sample, if it has both files and the output is not blank.
    fn extracted_sample(&self, problem: &ContestProblem) -> Result<Option<IoTest>, Error> {
        let (Some(input), Some(output)) = (problem.sample.input, problem.sample.output) else {
            return Ok(None);
        };

        let sample = IoTest {
            name: "sample 1".to_owned(),
            input: self.text_at(input)?,
            output: self.text_at(output)?,
        };
        if sample.output.trim().is_empty() {
            return Ok(None);
        }
        Ok(Some(sample))
    }

    /// Reads a text from the spool, replacing invalid UTF-8 and dropping a byte order mark.
    fn text_at(&self, span: Span) -> Result<String, Error> {
        let mut text = match String::from_utf8(self.spool.read(span)?) {
            Ok(text) => text,
            Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
        };
        if text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        Ok(text)
    }
}
