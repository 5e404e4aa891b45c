//! Hashes the source of this crate for the keys of the verdict cache.

fn main() -> std::io::Result<()> {
    bugsmith_fingerprint::set_source_hash(&["src", "cpp"])
}
