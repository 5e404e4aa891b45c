//! Finds the inputs of a build among a user's files, by their hashes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use bugsmith_codenet::digest_of_input;
use bugsmith_files::{FileDigest, paths};
use bugsmith_records::{Manifest, Snapshot, files};
use bugsmith_repo::{take_format_1_snapshot, take_snapshot};
use sha2::{Digest, Sha256};

/// How many levels of folders are searched.
const MAX_DEPTH: usize = 4;
/// A folder with so many entries is itself an input, such as CodeNet's, and holds no others.
const MAX_ENTRIES: usize = 500;
/// A file of decisions that is larger is not searched for an earlier state of itself.
const MAX_DECISIONS_BYTES: u64 = 1 << 30;

pub struct Search<'a> {
    /// Both lists have the shallower ones first.
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    /// A file is hashed only when it is needed, since it may have gigabytes.
    hashes: HashMap<PathBuf, Option<String>>,
    scratch: &'a Path,
}

impl<'a> Search<'a> {
    /// Looks through `inputs`, and at the decisions in `own_folder`.
    pub fn new(inputs: &Path, own_folder: &Path, scratch: &'a Path) -> Self {
        let mut search = Self {
            files: Vec::new(),
            folders: vec![inputs.to_owned()],
            hashes: HashMap::new(),
            scratch,
        };
        let mut listed = 0;
        for depth in 0..MAX_DEPTH {
            let level = search.folders[listed..].to_vec();
            listed += level.len();
            for folder in level {
                search.list(&folder, if depth == 0 { usize::MAX } else { MAX_ENTRIES });
            }
        }

        let decisions = own_folder.join(files::DECISIONS);
        if decisions.is_file() {
            search.files.push(decisions);
        }
        search
    }

    /// Adds what is in `folder`, unless it has the `most` entries or more.
    fn list(&mut self, folder: &Path, most: usize) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).take(most).collect();
        if paths.len() == most {
            return;
        }
        paths.sort();
        for path in paths {
            let name = path.file_name().unwrap_or_default();
            if path.is_file() {
                self.files.push(path);
            } else if path.is_dir() && !name.as_encoded_bytes().starts_with(b".") {
                self.folders.push(path);
            }
        }
    }

    /// A file with the `wanted` hash. Those of the same name are tried first.
    pub fn file(&mut self, wanted: &FileDigest) -> Option<PathBuf> {
        let mut candidates = self.files.clone();
        candidates.sort_by_key(|path| !has_name(path, &wanted.name));
        candidates
            .into_iter()
            .find(|path| self.hash_of(path) == Some(&wanted.sha256))
    }

    /// Like [`file`](Self::file), for a file that reviewers may have added to since.
    pub fn decisions(&mut self, wanted: &FileDigest) -> Option<PathBuf> {
        for path in &self.files {
            if (has_name(path, &wanted.name) || has_name(path, files::DECISIONS))
                && let Some(earlier) = self.earlier_state(path, wanted)
            {
                return Some(earlier);
            }
        }
        self.file(wanted)
    }

    /// A folder of the `wanted` name. Its hash covers only what a build reads of it.
    pub fn folder_named(&self, wanted: &FileDigest) -> Option<PathBuf> {
        let mut folders = self.folders.iter();
        folders
            .find(|path| paths::real_name(path).as_ref() == Some(&wanted.name))
            .cloned()
    }

    /// The folder of inputs, and the folders directly in it.
    pub fn top_folders(&self) -> Vec<PathBuf> {
        let Some((root, below)) = self.folders.split_first() else {
            return Vec::new();
        };
        let mut folders = below.to_vec();
        folders.retain(|path| path.parent() == Some(root));
        folders.push(root.clone());
        folders
    }

    /// A project's snapshot with the `wanted` hash: a data set's own, or one of a folder.
    pub fn snapshot(&mut self, wanted: &FileDigest, included: &[String]) -> Option<Snapshot> {
        for file in self.files.clone() {
            let is_archive = file.extension().is_some_and(|ending| ending == "tar");
            if is_archive && self.hash_of(&file) == Some(&wanted.sha256) {
                return Snapshot::read(&file).ok();
            }
        }
        let folders = self
            .folder_named(wanted)
            .into_iter()
            .chain(self.top_folders());
        let is_wanted = |snapshot: &Snapshot| snapshot.sha256() == wanted.sha256;
        for folder in folders {
            let present = take_snapshot(&folder, included, &()).ok().filter(is_wanted);
            let found = present.or_else(|| {
                take_format_1_snapshot(&folder, included)
                    .ok()
                    .filter(is_wanted)
            });
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// A data set folder whose rows are those that the `wanted` manifest lists.
    pub fn dataset(&self, wanted: &Manifest) -> Option<PathBuf> {
        for folder in &self.folders {
            if let Ok(manifest) = Manifest::read(folder)
                && manifest.outputs.get(files::INSTANCES) == wanted.outputs.get(files::INSTANCES)
                && wanted.damage_to_rows(folder).is_empty()
            {
                return Some(folder.clone());
            }
        }
        None
    }

    /// Says that no file has the `wanted` hash, and what one of that name has instead.
    pub fn explain_absence(&mut self, wanted: &FileDigest) -> String {
        let FileDigest { name, sha256 } = wanted;
        if let Some(namesake) = self.files.iter().find(|path| has_name(path, name)).cloned()
            && let Some(other) = self.hash_of(&namesake)
        {
            return format!("{} has SHA-256 {other}, not {sha256}", namesake.display());
        }
        format!("{name} is missing: nothing has its SHA-256, {sha256}")
    }

    fn hash_of(&mut self, path: &Path) -> Option<&String> {
        let known = self.hashes.entry(path.to_owned());
        known
            .or_insert_with(|| Some(digest_of_input(path).ok()?.sha256))
            .as_ref()
    }

    /// If the first lines of a file have the `wanted` hash, this gives a copy of those.
    fn earlier_state(&self, path: &Path, wanted: &FileDigest) -> Option<PathBuf> {
        let file = File::open(path).ok()?;
        if file.metadata().ok()?.len() > MAX_DECISIONS_BYTES {
            return None;
        }
        let mut reader = BufReader::new(file);
        let mut hasher = Sha256::new();
        let mut start = Vec::new();
        while hex::encode(hasher.clone().finalize()) != wanted.sha256 {
            let hashed = start.len();
            if reader.read_until(b'\n', &mut start).ok()? == 0 {
                return None;
            }
            hasher.update(&start[hashed..]);
        }

        let copy = self.scratch.join(path.file_name()?);
        fs::write(&copy, start).ok()?;
        Some(copy)
    }
}

fn has_name(path: &Path, name: &str) -> bool {
    path.file_name()
        .is_some_and(|own| own.to_string_lossy() == name)
}
