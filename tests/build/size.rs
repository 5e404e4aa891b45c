//! Long solutions, within 2 GiB of address space.

use std::fs;

use crate::support::{Exit, Scratch};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

fn with_solution(solution: &str, answer: usize) -> Scratch {
    Scratch::of_problem("T/long", solution, &format!("candidate(0) == {answer}"))
}

fn with_lines(count: usize) -> Scratch {
    with_solution(&("    n = n + 1\n".repeat(count) + "    return n\n"), count)
}

fn megabytes_written(scratch: &Scratch) -> u64 {
    let mut bytes = 0;
    for file in fs::read_dir(scratch.path("set")).unwrap() {
        bytes += file.unwrap().metadata().unwrap().len();
    }
    bytes / 1_000_000
}

#[test]
fn a_long_solution_is_refused_before_anything_runs() {
    let scratch = with_lines(400);

    let run = scratch
        .run_capped(&format!("--verbose {BUILD}"))
        .expect(Exit::BadInput, "\"T/long\" is too large: its 400 sites")
        .expect(Exit::BadInput, "--max-per-problem N, or raise --size-limit");

    assert!(!run.stderr.contains("verdict="));
    assert!(!scratch.path("set").exists());
}

#[test]
fn the_limit_that_a_refusal_names_is_enough_and_is_kept_to() {
    let scratch = with_lines(60);
    let refusal = scratch
        .run(&format!("{BUILD} --size-limit 1"))
        .expect_exit(Exit::BadInput);
    let (_, rest) = refusal.stderr.split_once("a size limit of ").unwrap();
    let needed: u64 = rest.split(' ').next().unwrap().parse().unwrap();

    scratch.run_ok(&format!("{BUILD} --size-limit {needed}"));

    assert!((needed / 2..=needed).contains(&megabytes_written(&scratch)));
}

#[test]
fn under_a_cap_the_runs_and_the_files_follow_the_rows() {
    let scratch = with_lines(400);

    let run = scratch
        .run_capped(&format!("--verbose {BUILD} --max-per-problem 3"))
        .expect(Exit::Done, "3  instances");

    assert_eq!(run.stderr.matches("mutant{").count(), 3);
    assert_eq!(megabytes_written(&scratch), 0);
}

#[test]
fn a_capped_mutant_that_survives_makes_room_for_another() {
    let solution = "    n = n + 0\n".repeat(30) + "    n += 1\n    n += 1\n    return n\n";
    let scratch = with_solution(&solution, 2);

    scratch
        .run(&format!("{BUILD} --max-per-problem 2"))
        .expect(Exit::Done, "2  kept");
}

#[test]
fn thousands_of_terms_are_refused_or_cost_little() {
    let scratch = with_solution(&format!("    return n{}\n", " + 1".repeat(5000)), 5000);

    scratch
        .run_capped(BUILD)
        .expect(Exit::BadInput, "its 5,000 sites need a size limit");

    scratch
        .run_capped(&format!("{BUILD} --max-per-problem 1"))
        .expect_exit(Exit::Done);
    assert!(megabytes_written(&scratch) < 5);
}
