//! Compares a build with the file that the paper's authors published.

use bugsmith_downloads::is_from_humaneval;
use bugsmith_mutate::{PUBLISHED_SHA256, Recipe};
use bugsmith_records::Manifest;

use crate::{Error, json};

/// How a build's `instances.jsonl` stands to the authors' file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PublishedFile {
    /// It has the same bytes.
    Matches,
    /// It has other bytes, though its input and its recipe are those of the published file.
    Differs,
    /// It was not meant to be that file.
    Unrelated,
}

pub(super) fn compare(manifest: &Manifest, instances_sha256: &str) -> Result<PublishedFile, Error> {
    if manifest.shard.is_some() {
        return Ok(PublishedFile::Unrelated);
    }
    if instances_sha256 == PUBLISHED_SHA256 {
        return Ok(PublishedFile::Matches);
    }
    // Reviewers' decisions would be a second input.
    let has_the_input = is_from_humaneval(&manifest.inputs)? && manifest.inputs.len() == 1;
    if has_the_input && manifest.settings == json::to_settings(&Recipe::published())? {
        return Ok(PublishedFile::Differs);
    }
    Ok(PublishedFile::Unrelated)
}
