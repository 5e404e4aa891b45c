//! Hashes of files, and the keys that identify records by their content.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// 128 bits that identify `parts` by content, in hexadecimal.
///
/// Reviewers' decisions are stored under these keys, so the recipe must never change.
pub fn content_key<T: AsRef<[u8]>>(parts: &[T]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        // The length keeps ("ab", "c") apart from ("a", "bc").
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..16])
}

/// The hash of an input file. The name is without its folder, so that a shared data set does not
/// reveal its maker's paths.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDigest {
    pub name: String,
    pub sha256: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_the_hash_of_length_prefixed_parts() {
        assert_eq!(
            content_key(&["ab", "c"]),
            sha256(b"\x02\0\0\0\0\0\0\0ab\x01\0\0\0\0\0\0\0c")[..32]
        );
        assert_ne!(content_key(&["ab", "c"]), content_key(&["a", "bc"]));
    }
}
