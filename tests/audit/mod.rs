//! The commands that look into a built data set: `verify`, `diff` and `export`.

mod diff;
mod export;
mod verify;

use serde_json::Value;

use crate::support::Run;

/// What a command printed under `--json`.
fn printed_json(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap()
}
