//! The two modes of the experiment: completing the clean prefix, or the buggy one.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// Which of an instance's two prefixes is completed.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The start of a correct program.
    Clean,
    /// The same start with the bug in it.
    Buggy,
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
