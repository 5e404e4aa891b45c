//! Reads `metadata/pNNNNN.csv`, CodeNet's list of one problem's submissions.
//!
//! These files have 14 million rows in all. Cells therefore stay borrowed bytes, and a row of
//! another language is passed over before anything in it is parsed.

use std::collections::BTreeMap;
use std::path::Path;

use bugsmith_files::Error;
use bugsmith_records::Language;

use crate::submission::{Id, Status, Submission};
use crate::table;
use crate::voters::Languages;

const COLUMNS: [&str; 6] = [
    "submission_id",
    "user_id",
    "date",
    "language",
    "original_language",
    "status",
];

/// A warning names at most so many causes.
const MAX_CAUSES: usize = 10;

/// What one problem's file says of its submissions in the languages that are read.
#[derive(Default)]
pub(crate) struct Metadata {
    /// Those in the build's own language, in the order of their ids.
    pub(crate) submissions: Vec<Submission>,
    pub(crate) others: Vec<(Language, Submission)>,
    pub(crate) unusable_rows: UnusableRows,
}

/// The rows that could not be used.
#[derive(Default)]
pub(crate) struct UnusableRows {
    pub(crate) count: usize,
    /// An example for each cause. The least causes and examples stay, which are the same in
    /// whatever order the files come.
    pub(crate) examples: BTreeMap<String, String>,
}

impl UnusableRows {
    pub(crate) fn add(&mut self, other: Self) {
        self.count += other.count;
        for (cause, example) in other.examples {
            if self
                .examples
                .get(&cause)
                .is_none_or(|known| example < *known)
            {
                self.examples.insert(cause, example);
            }
            if self.examples.len() > MAX_CAUSES {
                self.examples.pop_last();
            }
        }
    }
}

/// Parses the bytes of one problem's file. `path` only names the file in messages.
pub(crate) fn parse(path: &Path, bytes: &[u8], languages: &Languages) -> Result<Metadata, Error> {
    let mut metadata = Metadata::default();
    table::read(path, bytes, COLUMNS, |cells| {
        metadata.add_row(path, cells, languages)
    })?;

    let submissions = &mut metadata.submissions;
    submissions.sort_by_key(|submission| submission.id);
    submissions.dedup();
    if let Some(id) = repeated_id(submissions) {
        let cause = format!("two different rows have the submission_id {id}");
        return Err(Error::input(path, cause));
    }

    submissions.shrink_to_fit();
    Ok(metadata)
}

impl Metadata {
    fn add_row(
        &mut self,
        path: &Path,
        cells: [&[u8]; 6],
        languages: &Languages,
    ) -> Result<(), String> {
        let [id, user, date, language, original_language, status] = cells;
        let Some(language) = languages
            .all()
            .find(|it| language.eq_ignore_ascii_case(it.title().as_bytes()))
        else {
            // None of CodeNet's other languages starts so, in either column.
            if languages.own.is_python()
                && (starts_like_python(language) || starts_like_python(original_language))
            {
                let language = String::from_utf8_lossy(language);
                self.pass_over(path, id, &format!("unknown language {language:?}"));
            }
            return Ok(());
        };

        let date = parse_date(date)?;
        let status = match Status::parse(status) {
            Ok(status) => status,
            Err(cause) => {
                self.pass_over(path, id, &cause);
                return Ok(());
            }
        };
        let (Some(id), Some(user), Some(date)) = (Id::new(id), Id::new(user), date) else {
            self.pass_over(path, id, "it lacks an id, a user or a date");
            return Ok(());
        };

        let submission = Submission {
            id,
            user,
            date,
            status,
            is_python2: is_python2(original_language),
        };
        if language == languages.own {
            self.submissions.push(submission);
        } else {
            self.others.push((language, submission));
        }
        Ok(())
    }

    fn pass_over(&mut self, path: &Path, id: &[u8], cause: &str) {
        let id = String::from_utf8_lossy(id);
        let description = format!("{id} in {}: {cause}", path.display());
        self.unusable_rows.add(UnusableRows {
            count: 1,
            examples: [(cause.to_owned(), description)].into(),
        });
    }
}

/// An empty date is the flaw of one submission. A date in another form is an error, because every
/// row of the file will have that form.
fn parse_date(cell: &[u8]) -> Result<Option<i64>, String> {
    if cell.is_empty() {
        return Ok(None);
    }

    let text = String::from_utf8_lossy(cell);
    match table::whole_number(&text) {
        Some(seconds) => Ok(Some(seconds)),
        None => Err(format!("date {text:?} is not a whole number of seconds")),
    }
}

fn starts_like_python(language: &[u8]) -> bool {
    language
        .get(..2)
        .is_some_and(|start| start.eq_ignore_ascii_case(b"py"))
}

/// In CodeNet, the bare word `Python` means Python 2.
fn is_python2(original_language: &[u8]) -> bool {
    original_language == b"Python"
        || original_language.starts_with(b"Python (2")
        || original_language.starts_with(b"PyPy2")
}

fn repeated_id(sorted: &[Submission]) -> Option<Id> {
    for neighbours in sorted.windows(2) {
        if neighbours[0].id == neighbours[1].id {
            return Some(neighbours[0].id);
        }
    }
    None
}
