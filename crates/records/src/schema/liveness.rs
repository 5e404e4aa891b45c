//! Whether any lines that are appended to a buggy prefix could make it pass.

use std::fmt;

use bugsmith_messages::thousands;
use serde::{Deserialize, Deserializer, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What a probe found of a buggy prefix. Files have it as `dead_prefix`: false, true or null.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(from = "Option<bool>", into = "Option<bool>")]
pub enum Liveness {
    /// On every test, it is right or leaves the answer to the lines that follow.
    Alive,
    /// It fails a test before any appended line could run, and the clean prefix does not.
    Dead,
    /// No run can tell.
    Unknown,
}

impl Liveness {
    /// Reads a field that is present, so that null is not taken for a prefix that was never probed.
    /// It is meant for `deserialize_with`.
    pub fn deserialize_present<'de, D: Deserializer<'de>>(
        field: D,
    ) -> Result<Option<Self>, D::Error> {
        Self::deserialize(field).map(Some)
    }
}

impl From<Option<bool>> for Liveness {
    fn from(is_dead: Option<bool>) -> Self {
        match is_dead {
            Some(false) => Self::Alive,
            Some(true) => Self::Dead,
            None => Self::Unknown,
        }
    }
}

impl From<Liveness> for Option<bool> {
    fn from(liveness: Liveness) -> Self {
        match liveness {
            Liveness::Alive => Some(false),
            Liveness::Dead => Some(true),
            Liveness::Unknown => None,
        }
    }
}

/// How many instances have a buggy prefix of each kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PrefixCounts {
    pub alive: usize,
    pub dead: usize,
    pub unknown: usize,
}

impl PrefixCounts {
    pub fn count(&mut self, liveness: Liveness) {
        match liveness {
            Liveness::Alive => self.alive += 1,
            Liveness::Dead => self.dead += 1,
            Liveness::Unknown => self.unknown += 1,
        }
    }

    pub fn of(self, liveness: Liveness) -> usize {
        match liveness {
            Liveness::Alive => self.alive,
            Liveness::Dead => self.dead,
            Liveness::Unknown => self.unknown,
        }
    }

    /// Adds the counts of other instances.
    pub fn include(&mut self, other: Self) {
        self.alive += other.alive;
        self.dead += other.dead;
        self.unknown += other.unknown;
    }
}

impl fmt::Display for PrefixCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Buggy prefixes that are dead, failing before any appended line could run: {} of {}.",
            thousands(self.dead),
            thousands(self.alive + self.dead + self.unknown),
        )?;
        if self.unknown > 0 {
            write!(f, " No run can tell: {}.", thousands(self.unknown))?;
        }
        Ok(())
    }
}
