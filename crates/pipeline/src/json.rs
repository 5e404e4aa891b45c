//! JSON for manifests and summaries.

use bugsmith_records::OutputFolder;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::Error;

/// The fields of a struct or a JSON object, as a manifest's `settings`.
pub(crate) fn to_settings(value: &impl Serialize) -> Result<Map<String, Value>, Error> {
    serde_json::to_value(value)
        .and_then(serde_json::from_value)
        .map_err(Error::machine)
}

/// Writes a file that people read too, such as `summary.json`.
pub(crate) fn write_pretty(
    folder: &mut OutputFolder,
    name: &str,
    value: &impl Serialize,
) -> Result<(), Error> {
    let mut text = serde_json::to_string_pretty(value).map_err(Error::machine)?;
    text.push('\n');
    Ok(folder.write(name, text.as_bytes())?)
}

/// Writes a file that only bugsmith reads.
pub(crate) fn write_compact(
    folder: &mut OutputFolder,
    name: &str,
    value: &impl Serialize,
) -> Result<(), Error> {
    let bytes = serde_json::to_vec(value).map_err(Error::machine)?;
    Ok(folder.write(name, &bytes)?)
}
