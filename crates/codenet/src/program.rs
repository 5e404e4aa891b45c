//! A submission's text, or why there is none.

use std::io;

use bugsmith_records::{Error, Reason};

use crate::spool::{Span, Spool};

/// Beyond AtCoder's own limit on a submission.
pub(crate) const MAX_BYTES: u64 = 1 << 20;

/// A handle with which [`Corpus::text`](crate::Corpus::text) finds a program.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Program(pub(crate) Result<Span, Reason>);

impl Program {
    pub(crate) const MISSING: Self = Self(Err(Reason::MissingFile));

    pub(crate) fn store(content: io::Result<Vec<u8>>, spool: &mut Spool) -> Result<Self, Error> {
        Ok(Self(match content {
            Ok(bytes) if bytes.len() as u64 > MAX_BYTES => Err(Reason::TooLong),
            Ok(bytes) if std::str::from_utf8(&bytes).is_err() || bytes.contains(&0) => {
                Err(Reason::Undecodable)
            }
            Ok(bytes) => Ok(spool.add(&bytes)?),
            Err(cause) if cause.kind() == io::ErrorKind::FileTooLarge => Err(Reason::TooLong),
            Err(_) => Err(Reason::MissingFile),
        }))
    }

    pub fn is_missing(self) -> bool {
        matches!(self.0, Err(Reason::MissingFile))
    }
}
