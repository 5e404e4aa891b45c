//! What a model is tried on.

use bugsmith_records::{Dataset, FileDigest, Problem};

/// What a model is tried on.
pub enum Subject {
    /// A data set, each of whose instances has a clean and a buggy prefix.
    Instances(Box<Dataset>),
    /// Plain problems with distinct ids, and the hash of their file. Their prompts are the clean
    /// prefixes.
    Problems(Vec<Problem>, FileDigest),
}
