//! `bugsmith complete`.

mod hosted;
mod intact;
mod llama;
mod methods;
mod ollama;
mod overflow;
mod replies;
mod samples_file;
mod servers;
mod sglang;
mod vllm;

use std::process::Command;

use serde_json::json;

use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::{Run, Scratch, problem};

// An instance's prefix is the statement and then `CLEAN` or `BUGGY`. `SUFFIX` completes it.
const STATEMENT: &str = "def f(n):\n    \"\"\"Do it.\"\"\"";
const CLEAN: &str = "\n    a = 1\n    n += a\n    b = 2";
const BUGGY: &str = "\n    a = 1\n    n -= a\n    b = 2";
const SUFFIX: &str = "\n\n    return n";

/// A folder with `set.jsonl`, whose `count` instances differ only in their ids.
fn with_instances(count: usize) -> Scratch {
    let body = format!("{CLEAN}{SUFFIX}");
    // The problem's prompt already ends with the first line break.
    let solution = body.strip_prefix('\n').unwrap();

    let mut instances = Vec::new();
    for number in 0..count {
        let mut instance = problem("T/0", solution, "candidate(1) == 2");
        instance["clean_prompt"] = json!(format!("{STATEMENT}{CLEAN}"));
        instance["buggy_prompt"] = json!(format!("{STATEMENT}{BUGGY}"));
        instance["instance_id"] = json!(format!("i{number}"));
        instances.push(instance);
    }

    let scratch = Scratch::new();
    scratch.write_rows("set.jsonl", &instances);
    scratch
}

/// The command that completes `set.jsonl` into `out.jsonl`, unless `options` name other files.
fn complete_command(scratch: &Scratch, endpoint: &str, options: &str) -> Command {
    let mut command = scratch.bugsmith(&format!("complete --endpoint {endpoint} {options}"));
    for (flag, default) in [
        ("--dataset", "set.jsonl"),
        ("--model", "m"),
        ("--out", "out.jsonl"),
    ] {
        if !options.split(' ').any(|word| word == flag) {
            command.args([flag, default]);
        }
    }
    command.env_remove("OPENAI_API_KEY");
    command
}

fn complete(scratch: &Scratch, server: &MockServer, options: &str) -> Run {
    Run::of(&mut complete_command(scratch, &server.endpoint(), options))
}

/// The reply of a model each of whose seeds gives another completion.
fn return_the_seed(request: &Request) -> Reply {
    request.reply_by_seed(|seed| format!("\n    return {seed}"))
}
