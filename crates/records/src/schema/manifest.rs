//! The file in which an output folder explains itself.

use std::collections::BTreeMap;

use bugsmith_files::FileDigest;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    BuildKind, Funnel, Language, Packages, ProjectFacts, Selection, Shard, Task, ToolchainFacts,
    files,
};

/// The version of the output folders that this release writes. It opens earlier ones too.
pub const FORMAT_VERSION: u32 = 2;

/// What AtCoder had installed beside Python.
const MODULES_OF_JUDGE: [&str; 5] = ["networkx", "numba", "numpy", "scipy", "sklearn"];

pub(crate) const TOOL: &str = "bugsmith";

/// `manifest.json`. It is written last, so a folder that has one is finished.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    pub format_version: u32,
    pub tool: String,
    pub tool_version: String,
    /// What the folder holds, such as `buggy-humaneval`.
    pub kind: String,
    /// Only a data set has it. One without it is for completion.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<Task>,
    /// Only a data set has it. One without it is in Python.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipe: Option<String>,
    /// Every setting that can change the rows.
    #[serde(default)]
    pub settings: Map<String, Value>,
    #[serde(default)]
    pub inputs: Vec<FileDigest>,
    /// The SHA-256 of each file that was written, by name.
    #[serde(default)]
    pub outputs: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub python_version: Option<String>,
    /// What has run the programs of the other languages.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub toolchains: BTreeMap<Language, ToolchainFacts>,
    /// What the programs imported beyond the standard library. Older builds did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packages: Option<Packages>,
    /// The protections under which programs ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub isolation: Option<Vec<String>>,
    /// Only a set from a project has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectFacts>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub funnel: Option<Funnel>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// What a user of the folder should know of its inputs or figures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// In a subset, all but `inputs`, `outputs`, `funnel` and `tool_version` is the parent's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subset: Option<Subset>,
}

impl Manifest {
    /// The manifest of a folder that this release writes, with nothing recorded yet.
    pub fn new(kind: &str) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            tool: TOOL.to_owned(),
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            kind: kind.to_owned(),
            task: None,
            language: None,
            recipe: None,
            settings: Map::new(),
            inputs: Vec::new(),
            outputs: BTreeMap::new(),
            python_version: None,
            toolchains: BTreeMap::new(),
            packages: None,
            isolation: None,
            project: None,
            funnel: None,
            shard: None,
            warnings: Vec::new(),
            subset: None,
        }
    }

    pub fn is_for_repair(&self) -> bool {
        self.task == Some(Task::Repair)
    }

    /// Names the rows: the start of their hash, and then of their tests' if those have a file.
    pub fn version(&self) -> String {
        let mut starts = Vec::new();
        for (name, digits) in [(files::INSTANCES, 12), (files::TESTS, 6)] {
            let hash = self.outputs.get(name).and_then(|hash| hash.get(..digits));
            starts.extend(hash.filter(|start| start.chars().all(|it| it.is_ascii_hexdigit())));
        }
        starts.join("-")
    }

    /// The reviewers' reason for each record that this subset or one before it has left out.
    pub fn errata(&self) -> BTreeMap<&str, Option<&str>> {
        let mut errata = BTreeMap::new();
        let mut manifest = self;
        while let Some(subset) = &manifest.subset {
            for (key, reason) in &subset.options.errata {
                errata.insert(key.as_str(), reason.as_deref());
            }
            manifest = &subset.parent.manifest;
        }
        errata
    }

    /// Its packages without the modules that only rejected programs lack. Those are typos, as
    /// `fracions` is, unless the contest's judge had them.
    pub fn packages_without_typos(&self) -> Option<Packages> {
        let mut packages = self.packages.clone()?;
        if let Some(funnel) = &self.funnel
            && BuildKind::of(self) == BuildKind::FixEval
        {
            packages.retain(|module, package| {
                package.is_some()
                    || funnel.accepted_lacking.contains_key(module)
                    || MODULES_OF_JUDGE.contains(&module.as_str())
            });
        }
        Some(packages)
    }

    /// The manifest of the build that made the rows: this one, unless it is a subset's.
    pub fn of_build(&self) -> &Self {
        let mut manifest = self;
        while let Some(subset) = &manifest.subset {
            manifest = &subset.parent.manifest;
        }
        manifest
    }
}

/// The `subset` of a manifest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subset {
    pub options: Selection,
    /// Which part of the split the folder is, if there is a split.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// Whether a project's set was split by its source files. The first release split it by
    /// function, and a rebuild of such a part must do the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_files_together: bool,
    pub parent: Parent,
}

/// The data set that a subset was drawn from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    /// The name of its folder.
    pub name: String,
    /// With this, the subset can be made again from the parent's own inputs.
    pub manifest: Box<Manifest>,
}
