//! Notices that an input has changed, without reading it.

use std::path::{Path, PathBuf};

use bugsmith_files::{Error, content_key};
use walkdir::WalkDir;

/// A hash of the name, size and time of a file, or of each file in a folder. The run's `outputs`
/// may lie in that folder, and are passed over.
pub(crate) fn stamp_of(input: &Path, outputs: &[PathBuf]) -> Result<String, Error> {
    let root = input.canonicalize().map_err(Error::reading(input))?;
    let outputs = Vec::from_iter(outputs.iter().filter_map(|path| path.canonicalize().ok()));
    let walk = WalkDir::new(&root).follow_links(true).sort_by_file_name();

    let mut stamp = String::new();
    // What cannot be read is for the job to complain of, if it needs it.
    for entry in walk
        .into_iter()
        .filter_entry(|entry| !outputs.iter().any(|output| output == entry.path()))
        .flatten()
    {
        if let Ok(metadata) = entry.metadata()
            && metadata.is_file()
        {
            let facts = (entry.path(), metadata.len(), metadata.modified().ok());
            stamp = content_key(&[stamp, format!("{facts:?}")]);
        }
    }
    Ok(stamp)
}
