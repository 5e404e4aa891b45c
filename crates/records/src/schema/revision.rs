//! Which of the rules that have changed between releases a build follows.

use serde::{Deserialize, Serialize};

/// The state of a recipe's rules. A build takes the latest, and a rebuild that of its manifest, so
/// that a published set can be made again after its recipe has improved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Revision(u32);

impl Revision {
    pub const LATEST: Self = Self(2);

    /// That of a manifest which names none.
    pub fn first() -> Self {
        Self(1)
    }

    pub fn is_first(self) -> bool {
        self == Self::first()
    }
}
