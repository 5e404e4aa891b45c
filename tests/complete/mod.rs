//! `bugsmith complete`.

mod intact;
mod llama;
mod methods;
mod samples_file;
mod servers;

use std::process::Command;

use serde_json::json;

use crate::support::mock_server::Mock;
use crate::support::{Place, Run, problem};

const STATEMENT: &str = "def f(n):\n    \"\"\"Do it.\"\"\"";

const CLEAN: &str = "\n    a = 1\n    n += a\n    b = 2";

const BUGGY: &str = "\n    a = 1\n    n -= a\n    b = 2";

const REST: &str = "\n\n    return n";

/// With `set.jsonl`, which has `count` instances.
fn place(count: usize) -> Place {
    let instance = |number| {
        let mut row = problem("T/0", &format!("{CLEAN}{REST}")[1..], "candidate(1) == 2");
        row["clean_prompt"] = json!(format!("{STATEMENT}{CLEAN}"));
        row["buggy_prompt"] = json!(format!("{STATEMENT}{BUGGY}"));
        row["instance_id"] = json!(format!("i{number}"));
        row
    };
    let place = Place::new();
    place.write_rows("set.jsonl", &(0..count).map(instance).collect::<Vec<_>>());
    place
}

fn command(place: &Place, endpoint: &str, more: &str) -> Command {
    let mut command = place.command(&format!("complete --endpoint {endpoint} {more}"));
    for (flag, value) in [
        ("--dataset", "set.jsonl"),
        ("--model", "m"),
        ("--out", "out.jsonl"),
    ] {
        if !more.split(' ').any(|word| word == flag) {
            command.args([flag, value]);
        }
    }
    command.env_remove("OPENAI_API_KEY");
    command
}

fn complete(place: &Place, mock: &Mock, more: &str) -> Run {
    Run::of(&mut command(place, &mock.endpoint(), more))
}

/// A model each of whose seeds gives another completion.
fn counting() -> Mock {
    Mock::new(|asked| asked.choices(|seed| format!("\n    return {seed}")))
}
