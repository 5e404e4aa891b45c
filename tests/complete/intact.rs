//! A right answer from the model must become the same program in the sample.

use std::collections::HashMap;

use bugsmith_records::{Dataset, RecordReader, Row};
use serde_json::{Value, json};

use super::complete;
use crate::support::mock_server::Mock;
use crate::support::{Place, reference};

/// Has a model that knows `programs` complete their prefixes, as text and in chat. Returns the ids of those harmed.
fn harmed(
    place: &Place,
    dataset: &str,
    programs: &HashMap<String, (String, String)>,
) -> Vec<String> {
    // Two instances may share a prefix and differ after it.
    let by_prefix: HashMap<_, _> = programs
        .values()
        .map(|(prefix, whole)| (prefix.trim_end().to_owned(), whole.clone()))
        .collect();
    let known = by_prefix.clone();
    let mock = Mock::new(
        move |asked| match asked.prompt().split_once("```python\n") {
            Some((_, quoted)) => asked.say(&format!(
                "Here:\n```python\n{}\n```\nDone.",
                known[quoted.strip_suffix("\n```").unwrap()]
            )),
            None => asked.say(
                known
                    .get(asked.prompt())
                    .map_or("", |whole| &whole[asked.prompt().len()..]),
            ),
        },
    );
    let mut harmed = Vec::new();
    for api in ["completions", "chat"] {
        complete(
            place,
            &mock,
            &format!("--dataset {dataset} --mode clean --api {api} --out {api}"),
        )
        .expect(0, "");
        let rows = place.rows(api);
        assert_eq!(rows.len(), programs.len());
        for row in rows {
            let id = row["instance_id"].as_str().unwrap();
            let whole = &by_prefix[programs[id].0.trim_end()];
            if row["solution"].as_str().unwrap().trim() != whole.trim()
                || row["prefix_kept"] != true
            {
                harmed.push(format!("{api} {id}"));
            }
        }
    }
    harmed
}

fn programs_of(dataset: &str) -> HashMap<String, (String, String)> {
    let program = |row: Row| {
        let (suffix, instance) = (row.suffix().unwrap(), row.instance);
        (
            instance.instance_id,
            (
                instance.clean_prompt.clone(),
                instance.clean_prompt + &suffix,
            ),
        )
    };
    Dataset::open(dataset.as_ref())
        .unwrap()
        .rows()
        .unwrap()
        .map(Result::unwrap)
        .map(program)
        .collect()
}

#[test]
fn contest_programs_come_through_intact() {
    let place = Place::new();
    place.ok("build fixeval --sample --out set");
    assert_eq!(
        harmed(
            &place,
            "set",
            &programs_of(place.path("set").to_str().unwrap())
        ),
        [""; 0]
    );
    let limits = place
        .rows("completions")
        .into_iter()
        .map(|row| row["settings"]["max_tokens"].clone());
    assert_eq!(limits.take(1).collect::<Vec<_>>(), [128]);
}

#[test]
#[ignore = "needs the reference data"]
fn reference_solutions_come_through_intact() {
    let published = reference("humaneval/humaneval_large_instances.jsonl.gz");
    assert_eq!(
        harmed(&Place::new(), &published, &programs_of(&published)),
        [""; 0]
    );

    for plain in [
        "humaneval/HumanEval.jsonl.gz",
        "problems/mbpp/sanitized-mbpp.json.gz",
    ]
    .map(reference)
    {
        let problems = bugsmith_mutate::read_problems(plain.as_ref())
            .unwrap()
            .0
            .into_iter();
        let programs = problems.map(|row| {
            (
                row.task_id,
                (row.prompt.clone(), row.prompt + &row.canonical_solution),
            )
        });
        assert_eq!(harmed(&Place::new(), &plain, &programs.collect()), [""; 0]);
    }
}

#[test]
#[ignore = "needs the reference data"]
fn mbpps_helpers_and_later_statements_come_through_a_cut_inside_a_line() {
    let (place, mut rows, mut programs) = (Place::new(), Vec::new(), HashMap::new());
    for record in RecordReader::open(reference("problems/mbpp/mbpp.jsonl.gz").as_ref()).unwrap() {
        let row: Value = record.unwrap().parse().unwrap();
        let (id, code) = (
            row["task_id"].to_string(),
            row["code"].as_str().unwrap().replace('\r', ""),
        );
        let functions = code
            .lines()
            .filter_map(|line| line.strip_prefix("def ")?.split(['(', ' ']).next());
        let tested = |name: &&str| {
            row["test_list"][0]
                .as_str()
                .unwrap()
                .replace(' ', "")
                .contains(&format!("{name}("))
        };
        let entry_point = functions.rev().find(tested).unwrap_or("none");
        let prompt = format!("\"\"\"Problem {id}.\"\"\"\n");
        let prefix = format!(
            "{prompt}{}",
            &code[..code.floor_char_boundary(code.len() / 3)]
        );
        rows.push(json!({
            "instance_id": id, "task_id": id, "prompt": prompt, "entry_point": entry_point, "canonical_solution": code,
            "test": "", "clean_prompt": prefix, "buggy_prompt": prefix,
        }));
        programs.insert(id, (prefix, prompt + &code));
    }
    place.write_rows("set.jsonl", &rows);
    assert_eq!(harmed(&place, "set.jsonl", &programs), [""; 0]);
}
