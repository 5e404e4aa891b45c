//! Splitting a run by problem, and checking that the parts make a whole.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Manifest, RecordReader, content_key, files};

/// Part `index` of `count`, from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// By a hash of the id, so that shards agree without meeting.
    pub fn holds(self, task_id: &str) -> bool {
        let hash = u64::from_str_radix(&content_key(&[task_id])[..16], 16).unwrap_or_default();
        hash.checked_rem(self.count.into()) == Some(self.index.into())
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text.split_once('/').and_then(|(index, count)| {
            Some(Self {
                index: index.parse().ok()?,
                count: count.parse().ok()?,
            })
        });
        shard
            .filter(|shard| shard.index < shard.count)
            .ok_or("expected K/N, with K from 0 to N - 1")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The finished folders of all shards of one run, in order.
pub struct Shards(Vec<(PathBuf, Manifest)>);

impl Shards {
    pub fn open(folders: &[PathBuf]) -> Result<Self, Error> {
        let mut shards: Vec<(Shard, PathBuf, Manifest)> = Vec::new();
        for folder in folders {
            if !folder.exists() {
                return Err(Error::input(
                    folder,
                    "is missing: that shard has not finished",
                ));
            }
            let manifest = Manifest::read(folder)?;
            let shard = manifest.shard.ok_or_else(|| {
                Error::input(folder, "is no shard: it was written without --shard")
            })?;
            if let Some((first, other, theirs)) = shards.first()
                && let Some(what) = mismatch(theirs, &manifest)
                    .or((first.count != shard.count).then_some("number of shards"))
            {
                return Err(Error::input(
                    folder,
                    format!("differs from {} in its {what}", other.display()),
                ));
            }
            if let Some((_, other, _)) = shards.iter().find(|(earlier, ..)| *earlier == shard) {
                return Err(Error::input(
                    folder,
                    format!("repeats shard {shard}, which {} holds", other.display()),
                ));
            }
            if let Some(damage) = manifest.damage(folder).next() {
                return Err(Error::input(folder, format!("is damaged: {damage}")));
            }
            shards.push((shard, folder.clone(), manifest));
        }
        shards.sort_by_key(|(shard, ..)| shard.index);
        let Some((Shard { count, .. }, folder, _)) = shards.first() else {
            return Err(Error::input(Path::new("."), "no shards were named"));
        };
        let absent = (0..*count).filter(|index| {
            shards
                .binary_search_by_key(index, |(shard, ..)| shard.index)
                .is_err()
        });
        let absent: Vec<String> = absent
            .take(20)
            .map(|index| format!("{index}/{count}"))
            .collect();
        if !absent.is_empty() {
            return Err(Error::input(
                folder,
                format!(
                    "is one of {count} shards, of which these are missing: {}",
                    absent.join(", ")
                ),
            ));
        }
        Ok(Self(
            shards
                .into_iter()
                .map(|(_, folder, manifest)| (folder, manifest))
                .collect(),
        ))
    }

    /// What the shards' manifests have in common, as that of the whole.
    pub fn manifest(&self) -> Manifest {
        Manifest {
            shard: None,
            ..self.0[0].1.clone()
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, &Manifest)> {
        self.0
            .iter()
            .map(|(folder, manifest)| (folder.as_path(), manifest))
    }

    /// Each shard's account of where its rows belong in the whole.
    pub fn orders<T: DeserializeOwned>(&self) -> Result<Vec<T>, Error> {
        let read = |path: PathBuf| {
            let bytes = std::fs::read(&path).map_err(|cause| Error::input(&path, cause))?;
            serde_json::from_slice(&bytes).map_err(|cause| Error::input(&path, cause))
        };
        self.iter()
            .map(|(folder, _)| read(folder.join(files::ORDER)))
            .collect()
    }

    /// A reader of the file called `name` in each shard.
    pub fn readers(&self, name: &str) -> Result<Vec<RecordReader>, Error> {
        // A thousand shards are more than the usual soft limit on open files.
        let limit = getrlimit(Resource::Nofile);
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: limit.maximum,
                ..limit
            },
        );
        self.iter()
            .map(|(folder, _)| Ok(RecordReader::open(&folder.join(name))?.allow_empty()))
            .collect()
    }
}

fn mismatch(one: &Manifest, other: &Manifest) -> Option<&'static str> {
    let hashes = |manifest: &Manifest| {
        manifest
            .inputs
            .iter()
            .map(|input| input.sha256.clone())
            .collect::<Vec<_>>()
    };
    let differences = [
        (one.kind != other.kind, "kind"),
        (
            one.recipe != other.recipe || one.settings != other.settings,
            "recipe or settings",
        ),
        (hashes(one) != hashes(other), "inputs"),
        (
            one.tool_version != other.tool_version,
            "version of bugsmith",
        ),
        (
            one.python_version != other.python_version,
            "version of Python",
        ),
        (one.isolation != other.isolation, "isolation"),
    ];
    differences
        .into_iter()
        .find_map(|(differs, what)| differs.then_some(what))
}
