//! What the tests of this crate share.

use std::collections::BTreeMap;

use bugsmith_records::{Snapshot, SnapshotEntry};

/// Takes each file's path and text.
pub(crate) fn snapshot_of(files: &[(&str, &str)]) -> Snapshot {
    let mut entries = BTreeMap::new();
    for &(path, text) in files {
        let entry = SnapshotEntry::File {
            bytes: text.into(),
            is_executable: false,
        };
        entries.insert(path.into(), entry);
    }
    Snapshot::of(entries).unwrap()
}
