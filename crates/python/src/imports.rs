//! Which modules a fork server loads before it forks.

const COMMON_MODULES: &str =
    "bisect collections copy functools heapq math operator random re string typing";

/// What a fork server has loaded. Each variant includes those before it.
///
/// A module that the server loads is paid for only once, but it makes every fork slower. So there
/// is a server for each need.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Imports {
    None,
    Common,
    Json,
    /// The one variant that the next does not include, since most uses of numpy have no need of it.
    Unittest,
    Numpy,
}

impl Imports {
    /// Guesses what `code` needs. It can still import a module that the guess misses.
    pub(crate) fn of(code: &str) -> Self {
        if !code.contains("import") {
            Self::None
        } else if code.contains("numpy") || code.contains("scipy") {
            Self::Numpy
        } else if code.contains("import unittest") {
            Self::Unittest
        } else if code.contains("import json") {
            Self::Json
        } else {
            Self::Common
        }
    }

    /// The modules' names, with spaces between them.
    pub(crate) fn modules(self) -> String {
        match self {
            Self::None => String::new(),
            Self::Common => COMMON_MODULES.to_owned(),
            Self::Json => format!("{COMMON_MODULES} json _pickle"),
            Self::Unittest => format!("{COMMON_MODULES} json tempfile unittest unittest.mock"),
            Self::Numpy => format!("{COMMON_MODULES} json tempfile numpy numpy.random"),
        }
    }
}
