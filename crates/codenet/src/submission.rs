//! What CodeNet records of a submission.

use std::fmt;

use serde::{Deserialize, Serialize};

/// With its length, an id then takes 16 bytes. CodeNet's ids have 10 characters.
const MAX_ID_BYTES: usize = 15;

/// CodeNet's names of the statuses.
const STATUS_NAMES: [(&str, Status); 14] = [
    ("Accepted", Status::Accepted),
    ("Wrong Answer", Status::Rejected),
    ("Runtime Error", Status::RuntimeError),
    ("Compile Error", Status::CompileError),
    ("Time Limit Exceeded", Status::Rejected),
    ("Memory Limit Exceeded", Status::Rejected),
    ("Output Limit Exceeded", Status::Rejected),
    ("Query Limit Exceeded", Status::Rejected),
    ("WA: Presentation Error", Status::Rejected),
    ("Judge Not Available", Status::JudgeFault),
    ("Waiting for Judging", Status::JudgeFault),
    ("Waiting for Re-judging", Status::JudgeFault),
    ("Internal Error", Status::JudgeFault),
    ("Judge System Error", Status::JudgeFault),
];

/// A submission to a contest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    /// The submission's own id.
    pub id: Id,
    /// The id of its author.
    pub user: Id,
    /// Unix seconds. Ids are random, so only the date orders submissions.
    pub date: i64,
    /// What the contest's judge said.
    pub status: Status,
    /// Whether it was submitted to a version of Python 2 or PyPy2.
    pub is_python2: bool,
}

/// The id of a submission or a user. It is held inline, since there are millions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Id {
    // The length is compared first, so that ids that are plain numbers sort as numbers.
    length: u8,
    bytes: [u8; MAX_ID_BYTES],
}

impl Id {
    /// Returns `None` if `text` is empty or too long for an id.
    pub fn new(text: &[u8]) -> Option<Self> {
        if text.is_empty() || text.len() > MAX_ID_BYTES {
            return None;
        }

        let mut bytes = [0; MAX_ID_BYTES];
        bytes[..text.len()].copy_from_slice(text);
        Some(Self {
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
        let bytes = &self.bytes[..usize::from(self.length)];
        f.write_str(&String::from_utf8_lossy(bytes))
    }
}

/// What a contest's judge said of a submission.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// The program passed every test.
    Accepted,
    /// The program gave a wrong answer or exceeded a limit.
    Rejected,
    /// The program crashed.
    RuntimeError,
    /// The program did not compile.
    CompileError,
    /// The judge failed or had not finished, which says nothing about the program.
    JudgeFault,
}

impl Status {
    /// Reads one of CodeNet's names of a status, in any letter case.
    pub(crate) fn parse(text: &[u8]) -> Result<Self, String> {
        let trimmed = text.trim_ascii();
        for &(name, status) in &STATUS_NAMES {
            if name.as_bytes().eq_ignore_ascii_case(trimmed) {
                return Ok(status);
            }
        }

        let text = String::from_utf8_lossy(text);
        Err(format!("{text:?} is not one of CodeNet's statuses"))
    }
}
