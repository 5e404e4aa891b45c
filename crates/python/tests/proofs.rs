//! The proofs that a loop is endless, as `proofs.py` tries them on random loops.
#![cfg(test)]

use std::process::Command;

#[test]
fn no_loop_that_is_proved_endless_ends() {
    let root = env!("CARGO_MANIFEST_DIR");
    let output = Command::new("python3")
        .args(["-B", &format!("{root}/tests/proofs.py")])
        .env("PYTHONPATH", format!("{root}/python"))
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{complaint}");
}
