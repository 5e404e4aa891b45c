//! When a model writes the right program, the sample must hold that program and nothing else.

use std::collections::HashMap;
use std::path::Path;

use bugsmith_records::Dataset;
use serde_json::{Value, json};

use super::complete;
use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::{Exit, Scratch, reference_file, reference_rows};

/// The right programs for a data set, which a mock model knows by heart.
#[derive(Clone, Default)]
struct KnownPrograms {
    prefix_by_id: HashMap<String, String>,
    /// Where instances share a prefix and differ after it, one program stands for them all.
    program_by_prefix: HashMap<String, String>,
}

impl KnownPrograms {
    fn of_dataset(path: impl AsRef<Path>) -> Self {
        let mut known = Self::default();
        for row in Dataset::open(path.as_ref()).unwrap().rows().unwrap() {
            let row = row.unwrap();
            let prefix = &row.instance.clean_prompt;
            known.add(&row.instance.instance_id, prefix, &row.suffix().unwrap());
        }
        known
    }

    fn of_plain_problems(path: &str) -> Self {
        let (problems, _) = bugsmith_problems::read_problems(path.as_ref()).unwrap();
        let mut known = Self::default();
        for row in problems {
            known.add(&row.task_id, &row.prompt, &row.canonical_solution);
        }
        known
    }

    fn add(&mut self, id: &str, prefix: &str, suffix: &str) {
        let program = format!("{prefix}{suffix}");
        // The model is sent a prefix without the white space at its end.
        let sent = prefix.trim_end();
        self.prefix_by_id.insert(id.to_owned(), sent.to_owned());
        self.program_by_prefix.insert(sent.to_owned(), program);
    }

    fn program_of(&self, id: &str) -> &str {
        &self.program_by_prefix[&self.prefix_by_id[id]]
    }

    /// Replies to a chat with the whole program, and to a text with the rest of it.
    fn reply(&self, request: &Request) -> Reply {
        let prompt = request.prompt();
        if let Some((_, quoted)) = prompt.split_once("```python\n") {
            let program = &self.program_by_prefix[quoted.strip_suffix("\n```").unwrap()];
            return request.reply_with(&format!("Here:\n```python\n{program}\n```\nDone."));
        }
        match self.program_by_prefix.get(prompt) {
            Some(program) => request.reply_with(&program[prompt.len()..]),
            None => request.reply_with(""),
        }
    }
}

/// Has a model that knows the programs complete their prefixes, as text and in chat.
///
/// The samples are left in the files `completions` and `chat`.
#[track_caller]
fn assert_come_through_intact(scratch: &Scratch, dataset: &str, known: &KnownPrograms) {
    let model = known.clone();
    let server = MockServer::new(move |request| model.reply(request));

    let mut harmed = Vec::new();
    for api in ["completions", "chat"] {
        let options = format!("--dataset {dataset} --mode clean --api {api} --out {api}");
        complete(scratch, &server, &options).expect_exit(Exit::Done);

        let samples = scratch.rows(api);
        assert_eq!(samples.len(), known.prefix_by_id.len());
        for sample in samples {
            let id = sample["instance_id"].as_str().unwrap();
            let solution = sample["solution"].as_str().unwrap();
            if solution.trim() != known.program_of(id).trim() || sample["prefix_kept"] != true {
                harmed.push(format!("{api} {id}"));
            }
        }
    }
    assert!(harmed.is_empty(), "{harmed:?}");
}

#[test]
fn contest_programs_come_through_intact() {
    let scratch = Scratch::with_pairs();
    let known = KnownPrograms::of_dataset(scratch.path("set"));

    assert_come_through_intact(&scratch, "set", &known);

    let sample = &scratch.rows("completions")[0];
    assert_eq!(sample["settings"]["max_tokens"], 128);
}

#[test]
#[ignore = "needs the reference data"]
fn reference_solutions_come_through_intact() {
    let published = reference_file("humaneval/humaneval_large_instances.jsonl.gz");
    let known = KnownPrograms::of_dataset(&published);
    assert_come_through_intact(&Scratch::new(), &published, &known);

    for file in [
        "humaneval/HumanEval.jsonl.gz",
        "problems/mbpp/sanitized-mbpp.json.gz",
    ] {
        let problems = reference_file(file);
        let known = KnownPrograms::of_plain_problems(&problems);
        assert_come_through_intact(&Scratch::new(), &problems, &known);
    }
}

/// The last function of `code` that an MBPP problem's first test calls.
fn tested_function<'a>(problem: &Value, code: &'a str) -> Option<&'a str> {
    let test = problem["test_list"][0].as_str().unwrap().replace(' ', "");
    for line in code.lines().rev() {
        let Some(signature) = line.strip_prefix("def ") else {
            continue;
        };
        let name = signature.split(['(', ' ']).next().unwrap();
        if test.contains(&format!("{name}(")) {
            return Some(name);
        }
    }
    None
}

#[test]
#[ignore = "needs the reference data"]
fn mbpps_helpers_and_later_statements_come_through_a_cut_inside_a_line() {
    let mut instances = Vec::new();
    let mut known = KnownPrograms::default();
    for problem in reference_rows("problems/mbpp/mbpp.jsonl.gz") {
        let id = problem["task_id"].to_string();
        let prompt = format!("\"\"\"Problem {id}.\"\"\"\n");
        let code = problem["code"].as_str().unwrap().replace('\r', "");
        let (first_third, suffix) = code.split_at(code.floor_char_boundary(code.len() / 3));
        let prefix = format!("{prompt}{first_third}");

        known.add(&id, &prefix, suffix);
        instances.push(json!({
            "instance_id": id,
            "task_id": id,
            "prompt": prompt,
            "entry_point": tested_function(&problem, &code).unwrap_or("none"),
            "canonical_solution": code,
            "test": "",
            "clean_prompt": prefix,
            "buggy_prompt": prefix,
        }));
    }
    let scratch = Scratch::new();
    scratch.write_rows("set.jsonl", &instances);

    assert_come_through_intact(&scratch, "set.jsonl", &known);
}
