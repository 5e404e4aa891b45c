//! One part of a run that is split by problem.

use std::fmt;
use std::str::FromStr;

use bugsmith_files::content_key;
use serde::{Deserialize, Serialize};

const EXPECTED: &str = "expected K/N, with K from 0 to N - 1";

/// Part `index` of `count`, from 0. It is written as `index/count`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub(crate) index: u32,
    pub(crate) count: u32,
}

impl Shard {
    /// Whether the problem belongs to this shard. A hash of its id decides, so that shards agree
    /// without talking to each other.
    pub fn holds(self, task_id: &str) -> bool {
        let key = content_key(&[task_id]);
        let hash = u64::from_str_radix(&key[..16], 16).unwrap_or_default();
        hash.checked_rem(self.count.into()) == Some(self.index.into())
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').ok_or(EXPECTED)?;
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if index < count => Ok(Self { index, count }),
            _ => Err(EXPECTED),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
