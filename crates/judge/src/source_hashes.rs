//! The code that can change a verdict, as the keys of the cache know it.

/// Each crate of ours that runs while a program is judged, with the hash of its source.
pub(crate) const SOURCE_HASHES: [(&str, &str); 13] = [
    ("bugsmith-judge", env!("SOURCE_HASH")),
    ("bugsmith-cpp", bugsmith_cpp::SOURCE_HASH),
    ("bugsmith-diffs", bugsmith_diffs::SOURCE_HASH),
    ("bugsmith-files", bugsmith_files::SOURCE_HASH),
    ("bugsmith-jail", bugsmith_jail::SOURCE_HASH),
    ("bugsmith-java", bugsmith_java::SOURCE_HASH),
    ("bugsmith-javascript", bugsmith_javascript::SOURCE_HASH),
    ("bugsmith-messages", bugsmith_messages::SOURCE_HASH),
    ("bugsmith-python", bugsmith_python::SOURCE_HASH),
    ("bugsmith-records", bugsmith_records::SOURCE_HASH),
    ("bugsmith-syntax", bugsmith_syntax::SOURCE_HASH),
    ("bugsmith-toolchain", bugsmith_toolchain::SOURCE_HASH),
    ("bugsmith-workers", bugsmith_workers::SOURCE_HASH),
];

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::path::Path;

    use super::*;

    #[test]
    fn every_crate_below_the_judge_has_its_own_hash_in_the_key() {
        let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        for (name, _) in SOURCE_HASHES {
            let folder = crates.join(name.trim_start_matches("bugsmith-"));
            let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
            let (used, _) = manifest.split_once("[build-dependencies]").unwrap();
            for line in used.lines().filter(|line| line.starts_with("bugsmith-")) {
                let name = line.trim_end_matches(".workspace = true");
                assert!(
                    SOURCE_HASHES.iter().any(|(known, _)| *known == name),
                    "{name}"
                );
            }
        }
        let hashes: HashSet<_> = SOURCE_HASHES.iter().map(|(_, hash)| hash).collect();
        assert_eq!(hashes.len(), SOURCE_HASHES.len());
    }
}
