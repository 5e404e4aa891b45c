//! Right answers as models write them must pass, once `complete` has made programs of them.

use serde_json::{Value, json};

use super::complete;
use crate::support::mock_server::MockServer;
use crate::support::{Exit, Scratch, parse_rows};

const PROBLEM: &str = include_str!("../cases/function_problems.jsonl");
const REPLIES: &str = include_str!("../cases/model_replies.jsonl");

/// The problem whose answer is `n + 1`, with `head` above its function.
fn problem_below(head: &str) -> Value {
    let mut problem: Value = serde_json::from_str(PROBLEM).unwrap();
    problem["prompt"] = json!(format!("{head}{}", problem["prompt"].as_str().unwrap()));
    problem
}

/// Has a model give each reply to `problem`, and scores the samples.
#[track_caller]
fn assert_all_pass(problem: &Value, api: &str, replies: &[&str]) {
    let scratch = Scratch::new();
    scratch.write_rows("set.jsonl", std::slice::from_ref(problem));

    let mut samples = Vec::new();
    for (number, reply) in replies.iter().enumerate() {
        let reply = (*reply).to_owned();
        let program = format!("{}{reply}", problem["prompt"].as_str().unwrap().trim_end());
        let is_chat = api == "chat";
        let server = MockServer::new(move |request| {
            if is_chat {
                request.reply_with(&reply)
            } else {
                request.reply_with(&program[request.prompt().len()..])
            }
        });
        let options = format!("--api {api} --seed {number} --out {number}");
        complete(&scratch, &server, &options).expect_exit(Exit::Done);
        samples.extend(scratch.rows(&number.to_string()));
    }
    scratch.write_rows("samples.jsonl", &samples);

    let run = scratch.run_ok("score samples.jsonl --dataset set.jsonl -k 1 --out scores");
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(results.len(), replies.len());
    for (result, sample) in results.iter().zip(&samples) {
        assert_eq!(result["verdict"], "pass", "{}", sample["solution"]);
    }
}

#[test]
fn the_recorded_replies_pass() {
    let cases = parse_rows(REPLIES);
    for api in ["completions", "chat"] {
        let of_api = cases.iter().filter(|case| case["api"] == api);
        let replies = Vec::from_iter(of_api.map(|case| case["reply"].as_str().unwrap()));
        assert_all_pass(&problem_below(""), api, &replies);
    }
}

#[test]
fn a_completion_keeps_all_that_it_needs_and_no_more() {
    let replies = [
        "\n    return Step(n).after\n\nclass Step:\n    def __init__(self, n):\n        \
         self.after = n + 1\n\nprint(f(x))",
        "\n    return int(f'{step(n)}')\n\nimport functools\n@functools.lru_cache()\n\
         def step(n):\n    return n + 1\n\nimport absent",
        "\n    return n + ONE\n\ndef one():\n    return 1\n\nONE = one()\nx = f(None)",
        "\n    return n + len('</s>') - 3<|im_end|>\n<|im_start|>user\n    Thanks",
    ];
    assert_all_pass(&problem_below(""), "completions", &replies);
}

#[test]
fn a_chat_reply_is_gathered_from_its_blocks() {
    let replies = [
        // The helper comes last, needs an import, and is tried out.
        "```\nimport math\n```\n```\ndef f(n):\n    return step(n)\n```\n\
         ```\ndef step(n):\n    return math.floor(n + 1)\nprint(step(None))\n```",
        // The body comes without its header, and is the shorter block.
        "```\ndef step(n):\n    return n + 1\n```\n```\n    return step(n)\n```",
        // The second attempt at the helper counts, and the example's import does not.
        "```\ndef step(n):\n    return n\n```\nNo:\n```\ndef step(n):\n    return n + 1\n```\n\
         ```\ndef f(n):\n    return step(n)\n```\n```\nfrom answer import *\nf(1)\n```",
        // The import does not name what it brings.
        "```\nfrom math import *\n```\n```\ndef f(n):\n    return floor(n + 1)\n```",
        // The import comes after the helper that needs it.
        "```\ndef f(n):\n    return g(n)\n```\n```\ndef g(n: List):\n    return n + 1\n\
         def main():\n    f(1)\nmain()\n```\n```\nfrom typing import List\n```",
        // Prose looks like an assignment.
        "```\nfrom math import *\ndef f(n):\n    return floor(n) + 1\n```\n\
         ```\nfloor = the largest integer not above n\n```",
        // A special token that ends the thoughts does not end the reply.
        "```\ndef f(n):\n    return n\n```\n<|end|>final\n```\ndef f(n):\n    return n + 1```",
        "[PYTHON]\ndef f(n):\n    return n + 1\n[/PYTHON]",
        // The model goes on past its end.
        "```\ndef f(n):\n    return n + 1\n```</s>\nAgain!\n```\ndef f(n):\n    return n\n```",
        "def f(n):\n    return n + 1<|eot_id|>",
    ];
    assert_all_pass(&problem_below(""), "chat", &replies);
}

#[test]
fn what_the_prompt_has_above_the_function_does_not_spoil_a_chat_reply() {
    let replies = [
        "```\nfrom __future__ import annotations\n\ndef f(n: Later):\n    \
         return math.floor(n + 1)\n```",
        "```\nfrom __future__ import annotations\n```\n\
         ```\ndef f(n: Later):\n    return n + 1\n```",
        "```\ndef f(n):\n    return step(n)\n\ndef step(n):\n    return n + 1\n```",
    ];
    let head = "import math\n\ndef step(n):\n    return n\n\n";
    assert_all_pass(&problem_below(head), "chat", &replies);
}
