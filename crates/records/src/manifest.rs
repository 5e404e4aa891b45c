use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Funnel, Shard, digest_of, files};

/// The version of the output folders that this release writes. It opens this one and all earlier ones.
pub const FORMAT_VERSION: u32 = 1;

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
    /// The protections under which programs ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub isolation: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub funnel: Option<Funnel>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// What a user of the folder should know of its inputs or figures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// An input file. Only its last name is kept, so that a shared data set does not reveal its maker's folders.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDigest {
    pub name: String,
    pub sha256: String,
}

impl Manifest {
    pub fn new(kind: &str) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            tool: TOOL.to_owned(),
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            kind: kind.to_owned(),
            recipe: None,
            settings: Map::new(),
            inputs: Vec::new(),
            outputs: BTreeMap::new(),
            python_version: None,
            isolation: None,
            funnel: None,
            shard: None,
            warnings: Vec::new(),
        }
    }

    /// Describes each file in `folder` that is not as this manifest says.
    pub fn damage<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = String> + 'a {
        self.outputs
            .iter()
            .filter_map(|(name, expected)| match digest_of(&folder.join(name)) {
                Ok(found) => (found.sha256 != *expected)
                    .then(|| format!("{name} has SHA-256 {}, not {expected}", found.sha256)),
                Err(cause) => Some(cause.to_string()),
            })
    }

    /// Reads the manifest of a finished folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(files::MANIFEST);
        if folder.is_file() {
            return Err(Error::input(
                folder,
                "is a file; name the folder that bugsmith wrote",
            ));
        }
        if folder.is_dir() && !path.exists() {
            return Err(Error::input(
                folder,
                "has no manifest.json, so it is not a finished output of bugsmith",
            ));
        }
        let bytes = fs::read(&path).map_err(|cause| Error::input(&path, cause))?;
        let value: Value =
            serde_json::from_slice(&bytes).map_err(|cause| Error::input(&path, cause))?;
        if value["tool"] != TOOL {
            return Err(Error::input(&path, "was not written by bugsmith"));
        }
        if let Some(version) = value["format_version"]
            .as_u64()
            .filter(|&version| version > FORMAT_VERSION.into())
        {
            let cause = format!(
                "has format version {version}, and this release knows {FORMAT_VERSION}; upgrade bugsmith"
            );
            return Err(Error::input(&path, cause));
        }
        serde_json::from_value(value).map_err(|cause| Error::input(&path, cause))
    }
}
