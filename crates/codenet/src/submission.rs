//! Submissions, and CodeNet's `pNNNNN.csv` files that list them.

use std::fmt;
use std::path::Path;

use bugsmith_records::Error;
use serde::{Deserialize, Serialize};

use crate::table;

/// The id of a submission or a user. It is held inline, since there are millions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Id {
    // First, so that plain numbers sort as numbers.
    length: u8,
    bytes: [u8; 15],
}

impl Id {
    /// `None` if `text` is empty or too long for an id.
    pub fn new(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; 15];
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        (!text.is_empty()).then_some(Self {
            length: text.len() as u8,
            bytes,
        })
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::new(text.as_bytes()).ok_or("not an id")
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.bytes[..self.length.into()]))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Accepted,
    /// A wrong answer, or a limit exceeded.
    Rejected,
    RuntimeError,
    CompileError,
    /// The judge failed or had not finished, which says nothing about the program.
    JudgeFault,
}

impl Status {
    pub(crate) fn parse(text: &[u8]) -> Result<Self, String> {
        const NAMES: [(&str, Status); 13] = [
            ("Accepted", Status::Accepted),
            ("Wrong Answer", Status::Rejected),
            ("Runtime Error", Status::RuntimeError),
            ("Compile Error", Status::CompileError),
            ("Time Limit Exceeded", Status::Rejected),
            ("Memory Limit Exceeded", Status::Rejected),
            ("Output Limit Exceeded", Status::Rejected),
            ("WA: Presentation Error", Status::Rejected),
            ("Judge Not Available", Status::JudgeFault),
            ("Waiting for Judging", Status::JudgeFault),
            ("Waiting for Re-judging", Status::JudgeFault),
            ("Internal Error", Status::JudgeFault),
            ("Judge System Error", Status::JudgeFault),
        ];
        let found = NAMES
            .iter()
            .find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(text.trim_ascii()));
        found.map(|&(_, status)| status).ok_or_else(|| {
            format!(
                "{:?} is not one of CodeNet's statuses",
                String::from_utf8_lossy(text)
            )
        })
    }
}

/// A Python submission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    pub id: Id,
    pub user: Id,
    /// Ids are random, so only this orders submissions.
    pub date: i64,
    pub status: Status,
    pub is_python2: bool,
}

/// The Python submissions of one problem's file, by id, and a description of each row that could not be used.
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<(Vec<Submission>, Vec<String>), Error> {
    let (mut submissions, mut unusable) = (Vec::new(), Vec::new());
    let columns = [
        "submission_id",
        "user_id",
        "date",
        "language",
        "original_language",
        "status",
    ];
    table::read(
        path,
        bytes,
        columns,
        |[id, user, date, language, version, status]| {
            if !language.eq_ignore_ascii_case(b"Python") {
                return Ok(());
            }
            let text = String::from_utf8_lossy;
            // A date in another form would be so in every row, so it is the file's fault and not a submission's.
            let date = match table::whole_number(&text(date)) {
                None if !date.is_empty() => {
                    return Err(format!(
                        "date {:?} is not a whole number of seconds",
                        text(date)
                    ));
                }
                date => date,
            };
            let is_python2 = version == b"Python"
                || [&b"Python (2"[..], b"PyPy2"]
                    .iter()
                    .any(|start| version.starts_with(start));
            match (Id::new(id), Id::new(user), date, Status::parse(status)) {
                (Some(id), Some(user), Some(date), Ok(status)) => submissions.push(Submission {
                    id,
                    user,
                    date,
                    status,
                    is_python2,
                }),
                (.., Err(cause)) => {
                    unusable.push(format!("{} in {}: {cause}", text(id), path.display()))
                }
                _ => unusable.push(format!(
                    "{} in {}: it lacks an id, a user or a date",
                    text(id),
                    path.display()
                )),
            }
            Ok(())
        },
    )?;
    submissions.sort_by_key(|submission| submission.id);
    submissions.dedup();
    if let Some(twins) = submissions
        .windows(2)
        .find(|twins| twins[0].id == twins[1].id)
    {
        return Err(Error::input(
            path,
            format!("two different rows have the submission_id {}", twins[0].id),
        ));
    }
    submissions.shrink_to_fit();
    Ok((submissions, unusable))
}
