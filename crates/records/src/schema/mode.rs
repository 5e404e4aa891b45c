//! The two modes of the experiment: completing the clean prefix, or the buggy one.

use serde::{Deserialize, Serialize};

/// Which of an instance's two prefixes is completed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The start of a correct program.
    Clean,
    /// The same start with the bug in it.
    Buggy,
}

impl Mode {
    pub const ALL: [Self; 2] = [Self::Clean, Self::Buggy];

    /// The name that it has in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Buggy => "buggy",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }
}

/// One value for each mode.
#[derive(Default, Clone)]
pub struct ByMode<T> {
    pub clean: T,
    pub buggy: T,
}

impl<T> ByMode<T> {
    pub fn get(&self, mode: Mode) -> &T {
        match mode {
            Mode::Clean => &self.clean,
            Mode::Buggy => &self.buggy,
        }
    }
}
