//! Values on their way between a sample and its tests, as `values.py` tries them.
#![cfg(test)]

use std::process::Command;

fn assert_holds(property: &str) {
    let root = env!("CARGO_MANIFEST_DIR");
    let output = Command::new("python3")
        .args(["-B", &format!("{root}/tests/values.py"), property])
        .env("PYTHONPATH", format!("{root}/python"))
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
}

#[test]
fn any_value_arrives_equal_and_changes_on_both_sides() {
    assert_holds("values_arrive_equal");
}

#[test]
fn a_damaged_message_gives_data_or_is_refused() {
    assert_holds("damage_is_harmless");
}
