//! Which of the rules that have changed between releases a build follows.

use serde::{Deserialize, Serialize};

/// The state of a recipe's rules. A build takes the latest, and a rebuild that of its manifest, so
/// that a published set can be made again after its recipe has improved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Revision(u32);

impl Revision {
    pub const LATEST: Self = Self(3);

    /// That of a manifest which names none.
    pub fn first() -> Self {
        Self(1)
    }

    pub fn is_first(self) -> bool {
        self == Self::first()
    }

    /// Whether a contest problem's rows have its constraints, and say who gave each answer.
    pub fn records_witnesses(self) -> bool {
        self.0 >= 3
    }
}

impl TryFrom<u32> for Revision {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        if (1..=Self::LATEST.0).contains(&number) {
            return Ok(Self(number));
        }
        Err(format!(
            "revision {number} of the rules is not known to this release; upgrade bugsmith"
        ))
    }
}
