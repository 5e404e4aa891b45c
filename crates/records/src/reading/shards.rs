//! Opens the shards of a run, and checks that they make a whole.

use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, Input, RecordReader, ReopeningFile};
use serde::de::DeserializeOwned;

use crate::schema::{Manifest, Shard, files};

/// The most missing shards that a message names.
const MISSING_SHOWN: usize = 20;

/// The finished folders of all shards of one run, in order. There is at least one.
pub struct Shards(Vec<ShardFolder>);

struct ShardFolder {
    shard: Shard,
    path: PathBuf,
    manifest: Manifest,
}

impl Shards {
    /// Takes the folders in any order. Each must be there once, unchanged, and of the same run.
    pub fn open(folders: &[PathBuf]) -> Result<Self, Error> {
        let mut shards = Vec::new();
        for path in folders {
            let folder = ShardFolder::open(path)?;
            folder.check_against(&shards)?;
            if let Some(damage) = folder.manifest.damage(path).next() {
                return Err(Error::input(path, format!("is damaged: {damage}")));
            }
            shards.push(folder);
        }
        shards.sort_by_key(|folder| folder.shard.index);
        check_none_missing(&shards)?;
        Ok(Self(shards))
    }

    /// The manifest of the whole: what the shards' have in common, and the packages and warnings of
    /// them all.
    pub fn manifest(&self) -> Manifest {
        let mut manifest = self.0[0].manifest.clone();
        manifest.shard = None;
        for (_, other) in self.iter().skip(1) {
            if let Some(packages) = other.packages.clone() {
                manifest.packages.get_or_insert_default().extend(packages);
            }
            manifest.warnings.extend(other.warnings.iter().cloned());
        }
        manifest.warnings.sort();
        manifest.warnings.dedup();
        manifest
    }

    /// Each shard's folder and manifest.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Path, &Manifest)> {
        self.0
            .iter()
            .map(|folder| (folder.path.as_path(), &folder.manifest))
    }

    /// Each shard's account of where its rows belong in the whole.
    pub fn orders<T: DeserializeOwned>(&self) -> Result<Vec<T>, Error> {
        let mut orders = Vec::new();
        for folder in &self.0 {
            let path = folder.path.join(files::ORDER);
            let bytes = fs::read(&path).map_err(Error::reading(&path))?;
            let order =
                serde_json::from_slice(&bytes).map_err(|cause| Error::input(&path, cause))?;
            orders.push(order);
        }
        Ok(orders)
    }

    /// A reader of the file called `name` in each shard. None of them holds its file open.
    pub fn readers(&self, name: &str) -> Result<Vec<RecordReader>, Error> {
        let mut readers = Vec::new();
        for folder in &self.0 {
            let path = folder.path.join(name);
            let file = ReopeningFile::new(&path).map_err(Error::reading(&path))?;
            let text = Input::text(&path, file)?;
            readers.push(RecordReader::new(&path, text).allow_empty());
        }
        Ok(readers)
    }
}

impl ShardFolder {
    fn open(path: &Path) -> Result<Self, Error> {
        if !path.exists() {
            return Err(Error::input(
                path,
                "is missing: that shard has not finished",
            ));
        }
        let manifest = Manifest::read(path)?;
        let Some(shard) = manifest.shard else {
            return Err(Error::input(
                path,
                "is no shard: it was written without --shard",
            ));
        };
        Ok(Self {
            shard,
            path: path.to_owned(),
            manifest,
        })
    }

    fn check_against(&self, earlier: &[Self]) -> Result<(), Error> {
        if let Some(first) = earlier.first()
            && let Some(what) = self.difference_from(first)
        {
            let cause = format!("differs from {} in its {what}", first.path.display());
            return Err(Error::input(&self.path, cause));
        }
        for other in earlier {
            if let Some(module) = module_of_other_version(&self.manifest, &other.manifest) {
                let other = other.path.display();
                let cause = format!("differs from {other} in its version of {module}");
                return Err(Error::input(&self.path, cause));
            }
        }
        if let Some(same) = earlier.iter().find(|other| other.shard == self.shard) {
            let holder = same.path.display();
            let cause = format!("repeats shard {}, which {holder} holds", self.shard);
            return Err(Error::input(&self.path, cause));
        }
        Ok(())
    }

    /// What shows that the two are not of one run, if anything does.
    fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let ours = &self.manifest;
        let theirs = &other.manifest;
        if ours.kind != theirs.kind {
            Some("kind")
        } else if ours.recipe != theirs.recipe || ours.settings != theirs.settings {
            Some("recipe or settings")
        } else if input_hashes(ours) != input_hashes(theirs) {
            Some("inputs")
        } else if ours.tool_version != theirs.tool_version
            || ours.format_version != theirs.format_version
        {
            Some("version of bugsmith")
        } else if ours.python_version != theirs.python_version {
            Some("version of Python")
        } else if ours.toolchains != theirs.toolchains {
            Some("toolchains")
        } else if ours.isolation != theirs.isolation {
            Some("isolation")
        } else if ours.project != theirs.project {
            Some("project, its sources or its tests")
        } else if ours.outputs.get(files::SUITE) != theirs.outputs.get(files::SUITE) {
            Some("tests that are set aside; deselect those that pass by chance")
        } else if self.shard.count != other.shard.count {
            Some("number of shards")
        } else {
            None
        }
    }
}

/// Each shard records only the modules that its own programs import.
fn module_of_other_version<'a>(ours: &'a Manifest, theirs: &Manifest) -> Option<&'a str> {
    let their_packages = theirs.packages.as_ref()?;
    for (module, package) in ours.packages.as_ref()? {
        if their_packages
            .get(module)
            .is_some_and(|other| other != package)
        {
            return Some(module);
        }
    }
    None
}

/// The inputs' names are left out, since a copy under another name is the same input.
fn input_hashes(manifest: &Manifest) -> Vec<&String> {
    manifest.inputs.iter().map(|input| &input.sha256).collect()
}

fn check_none_missing(sorted: &[ShardFolder]) -> Result<(), Error> {
    let Some(first) = sorted.first() else {
        return Err(Error::input(Path::new("."), "no shards were named"));
    };
    let count = first.shard.count;
    let mut missing = Vec::new();
    for index in 0..count {
        let found = sorted.binary_search_by_key(&index, |folder| folder.shard.index);
        if found.is_err() {
            missing.push(Shard { index, count }.to_string());
        }
        if missing.len() == MISSING_SHOWN {
            break;
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    let missing = missing.join(", ");
    let cause = format!("is one of {count} shards, of which these are missing: {missing}");
    Err(Error::input(&first.path, cause))
}
