//! Hashes this crate's source, which is part of every key of the verdict cache. So no change to the
//! rules of judging, in Rust or in Python, can be answered with a verdict of the earlier rules.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    for folder in ["src", "python"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            files.push(entry?.into_path());
        }
    }

    let mut hasher = DefaultHasher::new();
    for file in files {
        if file.extension().is_some_and(|it| it == "rs" || it == "py") {
            fs::read(file)?.hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=SOURCE_HASH={:x}", hasher.finish());
    Ok(())
}
