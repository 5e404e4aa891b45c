//! `bugsmith build humaneval` on the published problem sets.

use std::io::Read;

use serde_json::Value;

use crate::support::{Exit, Scratch, count_distinct, reference_file};

/// The text of buggy-HumanEval as its authors published it.
fn published_instances() -> String {
    let path = reference_file("humaneval/humaneval_large_instances.jsonl.gz");
    let mut reader = bugsmith_files::open_text(path.as_ref()).unwrap();
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    text
}

#[test]
#[ignore = "needs the reference data"]
fn the_published_file_is_rebuilt_and_the_paper_recipe_mends_29_rows() {
    let scratch = Scratch::new();
    let humaneval = reference_file("humaneval/HumanEval.jsonl.gz");
    let build = format!("build humaneval --input {humaneval}");
    let theirs = published_instances();

    scratch
        .run(&format!("{build} --recipe published --out published"))
        .expect(Exit::Done, "matches the published file");
    // A failing `assert_eq!` would print megabytes, here and below.
    assert!(scratch.read("published/instances.jsonl") == theirs);

    let one = scratch.run_ok(&format!("--verbose {build} --out one --jobs 1 --no-cache"));
    // A generous run that waits for its limit would take longer than all the rest of this build.
    let mut generous = one
        .stderr
        .lines()
        .filter(|line| line.contains(":generous: "));
    assert!(
        generous.all(|line| line.contains("ms wall=")),
        "{}",
        one.stderr
    );
    scratch.run_ok(&format!("{build} --out many --jobs 64 --no-cache"));
    assert!(scratch.files("one") == scratch.files("many"));

    let ours = scratch.read("one/instances.jsonl");
    let mut equal_but_for_ids = 0;
    for (ours, theirs) in ours.lines().zip(theirs.lines()) {
        let [ours, theirs] = [ours, theirs].map(|line| line.rsplit_once("instance_id").unwrap().0);
        equal_but_for_ids += usize::from(ours == theirs);
    }
    assert_eq!(equal_but_for_ids, 1867);
    let instances = scratch.rows("one/instances.jsonl");
    assert_eq!(count_distinct(&instances, "buggy_prompt"), 1896);
}

/// Builds a file of the reference data, which may warn of time-outs alone, and returns the funnel.
fn build_funnel(scratch: &Scratch, file: &str, options: &str) -> Value {
    let input = reference_file(file);
    let run = scratch.run_ok(&format!(
        "build humaneval --input {input} --out set {options}"
    ));

    let note = " kept for a time-out; `bugsmith verify` runs them with no limit on steps";
    let is_expected = |line: &str| line.ends_with(note) || line.starts_with("running: ");
    let other_warning = run.stderr.lines().find(|line| !is_expected(line));
    assert_eq!(other_warning, None, "{file}");
    scratch.json("set/manifest.json")["funnel"].clone()
}

#[test]
#[ignore = "needs the reference data"]
fn every_real_reference_passes() {
    let scratch = Scratch::new();

    for (file, problems) in [
        ("mbpp/mbpp.jsonl.gz", 974),
        ("mbpp/sanitized-mbpp.json.gz", 427),
        ("evalplus/HumanEvalPlus-Mini.jsonl.gz", 164),
        ("humanevalpack/python.jsonl.gz", 164),
    ] {
        let funnel = build_funnel(&scratch, &format!("problems/{file}"), "--bugs while_to_if");
        assert_eq!(funnel["problems_read"], problems);
    }
}

#[test]
#[ignore = "needs the reference data"]
fn wide_covers_most_of_humaneval() {
    let funnel = build_funnel(
        &Scratch::new(),
        "humaneval/HumanEval.jsonl.gz",
        "--recipe wide --bugs flip,boundary,operator",
    );

    assert_eq!(funnel["problems"], 146);
    assert_eq!(funnel["instances"], 3347);
}
