//! The hash that a file would have without the fields that the first release did not write.
//!
//! Format 1 has gained optional fields since. A manifest of that time is known by its lack of
//! `packages`, and its hashes are of files without them.

use std::path::Path;

use bugsmith_files::{RecordReader, to_python_json};
use bugsmith_messages::JobError as Error;
use bugsmith_records::{Manifest, files};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

/// It is `None` if the `recorded` manifest is a later one, or if the file has gained no field.
pub(crate) fn hash(
    recorded: &Manifest,
    folder: &Path,
    name: &str,
) -> Result<Option<String>, Error> {
    let later_fields: &[&str] = match name {
        files::PROBLEMS => &["comparison", "tests"],
        files::DROPPED => &["later_reason"],
        _ => return Ok(None),
    };
    let path = folder.join(name);
    if recorded.packages.is_some() || !path.exists() {
        return Ok(None);
    }

    let mut hasher = Sha256::new();
    let mut line = Vec::new();
    for record in RecordReader::open(&path)?.allow_empty() {
        let mut fields: Map<String, Value> = record?.parse()?;
        fields.retain(|field, _| !later_fields.contains(&field.as_str()));
        line.clear();
        to_python_json(&mut line, &fields).map_err(Error::machine)?;
        hasher.update(&line);
        hasher.update(b"\n");
    }
    Ok(Some(hex::encode(hasher.finalize())))
}
