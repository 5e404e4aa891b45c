//! Copies a project, so that a build can run without touching the user's files.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

/// Copies a tree without its history. Links are followed, so that nothing in the copy leads back to
/// the user's files.
pub(crate) fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let entries = WalkDir::new(from)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| !is_left_out(entry, to));
    for entry in entries {
        // This is a dangling link, a loop or someone else's folder, which no build can use either.
        let Ok(entry) = entry else { continue };

        let relative = entry.path().strip_prefix(from).map_err(io::Error::other)?;
        let target = to.join(relative);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &target)?;
            // Builds go by these times to skip work.
            File::open(target)?.set_modified(entry.metadata()?.modified()?)?;
        }
    }
    Ok(())
}

fn is_left_out(entry: &DirEntry, copy: &Path) -> bool {
    // The temporary folder may be inside the project.
    let holds_the_copy = entry.depth() > 0 && copy.starts_with(entry.path());
    entry.file_name() == ".git" || holds_the_copy
}
