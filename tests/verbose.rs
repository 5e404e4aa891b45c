//! `--verbose` tells of each program that is run, and changes nothing else.

use serde_json::json;

use crate::support::{Run, Scratch};

const BUILD: &str = "build humaneval --input problems.jsonl";

/// The lines of standard error that hold `text`. There must be at least one.
#[track_caller]
fn lines_with<'a>(run: &'a Run, text: &str) -> Vec<&'a str> {
    let lines: Vec<&str> = run
        .stderr
        .lines()
        .filter(|line| line.contains(text))
        .collect();
    assert!(!lines.is_empty(), "no {text:?} in:\n{}", run.stderr);
    lines
}

#[test]
fn a_build_names_each_program_with_its_limits_its_time_and_the_cache() {
    let scratch = Scratch::with_problems();
    let endless = r#"mutant{task_id="T/loop" line=4 family=flip from="-=" to="+="}"#;

    let cold = scratch.run_ok(&format!("--verbose {BUILD} --out set"));
    let warm = scratch.run_ok(&format!("{BUILD} --out set --verbose"));

    let [line, second_look] = lines_with(&cold, endless)[..] else {
        panic!("the mutant did not run twice:\n{}", cold.stderr);
    };
    assert!(second_look.contains(":generous: "), "{second_look}");
    for part in [
        "max_cpu=",
        "max_steps=10000",
        "max_memory=512MiB",
        "verdict=timeout",
        " wall=",
    ] {
        assert!(line.contains(part), "no {part} in {line}");
    }
    assert!(line.ends_with("cached=false"), "{line}");
    assert!(lines_with(&cold, r#"reference{task_id="T/sum"}"#)[0].contains("verdict=pass"));

    assert!(!warm.stderr.contains("cached=false"), "{}", warm.stderr);
    assert_eq!(
        lines_with(&warm, "cached=true").len(),
        lines_with(&cold, "cached=").len()
    );
}

#[test]
fn the_files_and_the_result_are_the_same_without_it() {
    let scratch = Scratch::with_problems();

    let quiet = scratch.run_ok(&format!("{BUILD} --out set"));
    let quiet_files = scratch.files("set");
    let verbose = scratch.run_ok(&format!("--verbose {BUILD} --out set --no-cache"));

    assert_eq!(scratch.files("set"), quiet_files);
    assert_eq!(verbose.stdout, quiet.stdout);
    assert!(!quiet.stderr.contains("cached="), "{}", quiet.stderr);
}

#[test]
fn pairs_samples_and_verified_rows_are_named_too() {
    let scratch = Scratch::new();

    let build = scratch.run_ok("--verbose build fixeval --sample --out set");
    let id = &scratch.rows("set/instances.jsonl")[0]["instance_id"];
    let sample = json!({"instance_id": id, "mode": "buggy", "completion": ""});
    scratch.write_rows("samples.jsonl", &[sample]);
    let score = scratch.run_ok("--verbose score samples.jsonl --dataset set --out scores");
    let verify = scratch.run_ok("--verbose verify set");

    assert!(lines_with(&build, "}:rejected: ran")[0].contains("pair{task_id=\"p9000"));
    assert_eq!(
        lines_with(&score, &format!("sample{{line=1 id={id}}}")).len(),
        1
    );
    assert!(lines_with(&verify, &format!("instance{{id={id}}}:clean"))[0].contains("verdict=pass"));
}

#[test]
fn a_problems_id_cannot_drive_the_terminal() {
    let solution = "    n += 1\n    return n\n";
    let scratch = Scratch::of_problem("T\u{1b}[2J\n", solution, "candidate(1) == 2");

    let run = scratch.run_ok(&format!("--verbose {BUILD} --out set"));

    assert_eq!(lines_with(&run, r#"task_id="T\u{1b}[2J\n""#).len(), 2);
    assert!(!run.stderr.contains('\u{1b}'));
}

#[test]
fn after_slurm_it_is_an_option_of_sbatch() {
    let scratch = Scratch::with_problems();
    let rest = format!("--shards 2 --dry-run --time 5 -- {BUILD} --out set");

    let ours = scratch.run_ok(&format!("--verbose slurm {rest}"));
    let theirs = scratch.run_ok(&format!("slurm --verbose {rest}"));

    assert!(ours.stdout.contains(".log --time 5 "), "{}", ours.stdout);
    assert!(
        theirs.stdout.contains(".log --verbose --time 5 "),
        "{}",
        theirs.stdout
    );
}
