//! A submission's text, or the reason why there is none.

use std::io::ErrorKind;

use bugsmith_files::Error;
use bugsmith_records::Reason;
use serde::{Deserialize, Serialize};

use crate::spool::{Span, Spool};
use crate::tree::Content;

/// The limit on a program. It is above AtCoder's own limit on a submission.
pub(crate) const MAX_BYTES: u64 = 1 << 20;

/// A handle with which [`Corpus::text`](crate::Corpus::text) finds a program.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Program(pub(crate) Result<Span, Reason>);

impl Program {
    pub(crate) const MISSING: Self = Self(Err(Reason::MissingFile));
    pub(crate) const UNDECODABLE: Self = Self(Err(Reason::Undecodable));
    const TOO_LONG: Self = Self(Err(Reason::TooLong));

    /// Puts a program in the spool, unless it is too long or is not text.
    pub(crate) fn store(bytes: &[u8], spool: &mut Spool) -> Result<Self, Error> {
        if bytes.len() as u64 > MAX_BYTES {
            return Ok(Self::TOO_LONG);
        }
        if std::str::from_utf8(bytes).is_err() || bytes.contains(&0) {
            return Ok(Self::UNDECODABLE);
        }
        let span = spool.add(bytes)?;
        Ok(Self(Ok(span)))
    }

    /// Like [`store`](Self::store), for a file that may not have been readable.
    pub(crate) fn store_file(content: Content, spool: &mut Spool) -> Result<Self, Error> {
        match content {
            Ok(bytes) => Self::store(&bytes, spool),
            Err(cause) if cause.kind() == ErrorKind::FileTooLarge => Ok(Self::TOO_LONG),
            Err(_) => Ok(Self::MISSING),
        }
    }

    /// Whether the inputs lack this program, or its file could not be read.
    pub fn is_missing(self) -> bool {
        matches!(self.0, Err(Reason::MissingFile))
    }
}
