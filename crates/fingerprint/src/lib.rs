//! Hashes a crate's source while it is built.
//!
//! Every key of the verdict cache has the hashes of the sandbox and of each crate that it uses. So
//! no change to the rules of judging, in Rust or in Python, can be answered with a verdict of the
//! earlier rules.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io};

/// Called by a build script, it sets `SOURCE_HASH` for that crate to a hash of the Rust and Python
/// in its `folders`.
pub fn set_source_hash(folders: &[&str]) -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let file = entry?.into_path();
            if file.extension().is_some_and(|it| it == "rs" || it == "py") {
                fs::read(file)?.hash(&mut hasher);
            }
        }
    }
    println!("cargo::rustc-env=SOURCE_HASH={:x}", hasher.finish());
    Ok(())
}
