//! `bugsmith complete` against llama.cpp's server and a small real model.

use serde_json::{Value, json};

use super::complete_command;
use crate::support::llama_server::{Capacity, LlamaServer};
use crate::support::{Exit, Run, Scratch, count_distinct, problem};

const STATEMENT: &str = "def total(numbers):\n    \"\"\"Return the sum of the numbers.\"\"\"";
const CLEAN: &str = "\n    result = 0\n    for number in numbers:\n        result += number";

const TWO_SLOTS_OF_256_TOKENS: Capacity = Capacity {
    context_tokens: 512,
    slots: 2,
};

/// Writes a data set of one instance, with lines of comment before its statement to lengthen it.
fn write_instance(scratch: &Scratch, comment_lines: usize) {
    let padding = "# 1 2 3 4 5\n".repeat(comment_lines);
    let statement = format!("{padding}{STATEMENT}");
    let buggy = CLEAN.replace("+=", "-=");
    let instance = json!({
        "task_id": "T/0",
        "instance_id": "i0",
        "prompt": statement,
        "entry_point": "total",
        "test": "",
        "canonical_solution": format!("{CLEAN}\n    return result"),
        "clean_prompt": format!("{statement}{CLEAN}"),
        "buggy_prompt": format!("{statement}{buggy}"),
    });
    scratch.write_rows("set.jsonl", &[instance]);
}

/// Completes the instance into an emptied `out.jsonl`, so that no earlier run is resumed.
fn complete_afresh(scratch: &Scratch, server: &LlamaServer, options: &str) -> Run {
    scratch.write("out.jsonl", "");
    Run::of(&mut complete_command(scratch, &server.endpoint(), options))
}

fn find_sample<'a>(samples: &'a [Value], mode: &str, method: &str) -> &'a Value {
    samples
        .iter()
        .find(|sample| sample["mode"] == mode && sample["method"] == method)
        .unwrap()
}

fn solution(sample: &Value) -> &str {
    sample["solution"].as_str().unwrap().trim_end()
}

#[test]
#[ignore = "needs llama.cpp"]
fn all_four_methods_work_on_a_real_model() {
    let scratch = Scratch::new();
    let server = LlamaServer::start(&scratch, TWO_SLOTS_OF_256_TOKENS);
    write_instance(&scratch, 0);

    let options = "--method naive,removal,complete-rewrite,rewrite-complete \
                   --temperature 0 --max-tokens 40 --threshold 0.8";
    complete_afresh(&scratch, &server, options)
        .expect(Exit::Done, "one request a position")
        .expect(Exit::Done, "cutting before the line");

    let samples = scratch.rows("out.jsonl");
    let right = format!("{STATEMENT}{CLEAN}\n    return result");
    let wrong = right.replace("+=", "-=");
    assert_eq!(solution(find_sample(&samples, "clean", "naive")), right);
    assert_eq!(solution(find_sample(&samples, "buggy", "naive")), wrong);

    let after_removal = solution(find_sample(&samples, "buggy", "removal"));
    assert!(after_removal.contains("return"));
    assert!(!after_removal.contains("-="));

    let repaired = find_sample(&samples, "clean", "complete-rewrite");
    assert_eq!(repaired["repair"], "unchanged");

    let rewritten = find_sample(&samples, "buggy", "rewrite-complete");
    assert_eq!(rewritten["gap"]["line"], 5, "{rewritten}");
    assert_eq!(rewritten["rewrite"]["action"], "cut", "{rewritten}");
    assert_eq!(rewritten["settings"]["scoring"], "positions");
    assert_eq!(solution(rewritten), right);

    let left_alone = find_sample(&samples, "clean", "rewrite-complete");
    assert_eq!(left_alone["rewrite"]["action"], "none");
}

#[test]
#[ignore = "needs llama.cpp"]
fn a_real_servers_limits_are_found() {
    const GREEDY: &str = "--mode clean --temperature 0";
    let scratch = Scratch::new();
    let server = LlamaServer::start(&scratch, TWO_SLOTS_OF_256_TOKENS);

    // More samples are wanted than there are slots.
    write_instance(&scratch, 0);
    let options = "--mode clean --method removal -n 5 --temperature 2 --top-k 500 --max-tokens 8";
    complete_afresh(&scratch, &server, options).expect(Exit::Done, "2 at a time");
    let samples = scratch.rows("out.jsonl");
    assert_eq!(count_distinct(&samples, "completion"), 5, "{samples:?}");
    assert_eq!(samples[0].get("not_applied"), None);

    // The prompt is longer than a slot's context.
    write_instance(&scratch, 30);
    complete_afresh(&scratch, &server, GREEDY).expect(Exit::Done, "1  could not be made");
    assert!(scratch.rows("out.jsonl")[0]["error"].is_string());

    // The prompt fits, but leaves too little room for the completion.
    write_instance(&scratch, 18);
    complete_afresh(&scratch, &server, GREEDY).expect(Exit::Done, "with the context full");
    assert_eq!(scratch.rows("out.jsonl")[0]["finish_reason"], "context");

    // The chat route works too.
    write_instance(&scratch, 0);
    let options = "--mode clean --api chat --temperature 0 --max-tokens 8";
    complete_afresh(&scratch, &server, options).expect(Exit::Done, "1  sample of");
    assert_ne!(scratch.rows("out.jsonl")[0]["completion"], "");
}

#[test]
#[ignore = "needs llama.cpp"]
fn a_real_models_samples_are_scored_and_reported() {
    let scratch = Scratch::new();
    let server = LlamaServer::start(&scratch, TWO_SLOTS_OF_256_TOKENS);
    let solution = concat!(
        "    result = 0\n",
        "    for number in numbers:\n",
        "        if number > 0:\n",
        "            result += number\n",
        "    return result\n",
    );
    let mut sum = problem("T/0", solution, "candidate([1, -5, 2]) == 3");
    sum["prompt"] = json!(format!(
        "{}\n",
        STATEMENT.replace("the numbers", "the positive numbers")
    ));
    sum["entry_point"] = json!("total");
    scratch.write_rows("problems.jsonl", &[sum]);
    scratch.run_ok("build humaneval --input problems.jsonl --out set");

    scratch.run_ok(&format!(
        "complete --dataset set --endpoint {} --model small --mode clean,buggy \
         --method naive,rewrite-complete --temperature 0 --max-tokens 24 --out samples.jsonl",
        server.endpoint()
    ));
    scratch.run_ok("score samples.jsonl --dataset set -k 1,2 --out scores");
    scratch.run_ok("report scores --out report");

    let markdown = scratch.read("report/report.md");
    let unpadded = Vec::from_iter(markdown.split_whitespace()).join(" ");
    for text in [
        "Note: small: there is no pass@2",
        "### By operator",
        "| += → -= | 1 | 1 | 100.0 (0.0 to 100.0) | 0.0 (0.0 to 100.0) | -100.0 (-100.0 to 100.0) |",
        "![small, naive, buggy − clean]",
        "### How often the model ignored the bug",
        "### How often the likelihood gap found the right line",
    ] {
        assert!(unpadded.contains(text), "{text} is not in {markdown}");
    }
}
