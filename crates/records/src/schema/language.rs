//! The languages whose programs can be run, and the toolchains that have run them.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

/// A programming language. Its name in options and files is what `Display` writes.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "lowercase", const_into_str)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Python,
    Java,
    JavaScript,
    Cpp,
}

impl Language {
    /// The language of a `name` as data sets and Markdown write it, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "python" | "python3" | "py" => Some(Self::Python),
            "java" => Some(Self::Java),
            "javascript" | "js" | "node" | "nodejs" => Some(Self::JavaScript),
            "cpp" | "c++" | "cxx" | "cc" => Some(Self::Cpp),
            _ => None,
        }
    }

    /// Its name in a sentence, and in CodeNet.
    pub fn title(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::Java => "Java",
            Self::JavaScript => "JavaScript",
            Self::Cpp => "C++",
        }
    }

    /// How the names of its files end, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Python => "py",
            Self::Java => "java",
            Self::JavaScript => "js",
            Self::Cpp => "cpp",
        }
    }

    pub fn is_python(&self) -> bool {
        *self == Self::Python
    }

    /// The words with which a `feature` that only Python has is refused.
    pub fn lacks(self, feature: &str) -> String {
        format!(
            "{feature} is for Python alone, and not for {}",
            self.title()
        )
    }
}

/// What has compiled and run the programs of a language other than Python.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolchainFacts {
    /// Such as `JDK` or `g++`.
    pub name: String,
    pub version: String,
    /// The options of each of its commands or builds, such as `javac` and `java`.
    pub flags: std::collections::BTreeMap<String, String>,
}
