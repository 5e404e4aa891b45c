//! The packages beyond Python's standard library that a build's programs import.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The package behind each top-level module. It is `None` where the interpreter lacked the module.
pub type Packages = BTreeMap<String, Option<Package>>;

/// An installed package.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    /// The name under which pip knows it, such as `scikit-learn` for the module `sklearn`.
    pub name: String,
    /// A module that was copied into place has none.
    pub version: Option<String>,
}

/// As pip takes it: `numpy==2.4.6`.
impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => write!(f, "{}=={version}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
