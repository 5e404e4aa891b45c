//! The crates stand on the floors that `ARCHITECTURE.md` shows.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The floor of each crate, counted from the top.
fn floors() -> BTreeMap<&'static str, usize> {
    let drawing = include_str!("../ARCHITECTURE.md")
        .split("```")
        .nth(1)
        .unwrap();
    let mut floors = BTreeMap::new();
    for (floor, line) in drawing.lines().skip(1).enumerate() {
        let (names, _job) = line.split_once("   ").unwrap();
        floors.extend(names.split_whitespace().map(|name| (name, floor)));
    }
    floors
}

#[test]
fn a_crate_uses_only_crates_on_lower_floors() {
    let floors = floors();
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    assert_eq!(fs::read_dir(crates).unwrap().count(), floors.len());

    for (name, floor) in &floors {
        let manifest = fs::read_to_string(crates.join(name).join("Cargo.toml")).unwrap();
        for line in manifest
            .lines()
            .filter_map(|line| line.strip_prefix("bugsmith-"))
        {
            let used = line.trim_end_matches(".workspace = true");
            assert!(floors[used] > *floor, "{name} uses {used}");
        }
    }
}
