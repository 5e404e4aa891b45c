//! Downloads the public inputs of the builds.

mod download;
mod source;

pub use source::{
    FIXEVAL, FetchOptions, Fetched, HUMANEVAL, Source, fetch, fetch_file, is_from_humaneval,
};
