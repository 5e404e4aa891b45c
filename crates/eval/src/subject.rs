//! What a model is tried on.

use bugsmith_records::{Dataset, FileDigest, Problem};

pub enum Subject {
    Instances(Box<Dataset>),
    /// Plain problems with distinct ids, whose prompts are the clean prefixes, and the hash of their file.
    Problems(Vec<Problem>, FileDigest),
}
