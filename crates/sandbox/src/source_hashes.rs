//! The code that can change a verdict, as the keys of the cache know it.

/// Each crate of ours that runs while a program is judged, with the hash of its source.
pub(crate) const SOURCE_HASHES: [(&str, &str); 4] = [
    ("bugsmith-sandbox", env!("SOURCE_HASH")),
    ("bugsmith-records", bugsmith_records::SOURCE_HASH),
    ("bugsmith-syntax", bugsmith_syntax::SOURCE_HASH),
    ("bugsmith-workers", bugsmith_workers::SOURCE_HASH),
];

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_crate_that_the_sandbox_uses_has_its_own_hash_in_the_key() {
        let (used, _) = include_str!("../Cargo.toml")
            .split_once("[build-dependencies]")
            .unwrap();
        for line in used.lines().filter(|line| line.starts_with("bugsmith-")) {
            let name = line.trim_end_matches(".workspace = true");
            assert!(
                SOURCE_HASHES.iter().any(|(known, _)| *known == name),
                "{name}"
            );
        }
        let hashes: HashSet<_> = SOURCE_HASHES.iter().map(|(_, hash)| hash).collect();
        assert_eq!(hashes.len(), SOURCE_HASHES.len());
    }
}
