//! Real projects, from their source distributions.

use super::check_patches;
use crate::support::Scratch;

/// Builds with these `options`, and has plain pytest check the export of a subset.
fn check_project(name: &str, version: &str, options: &str) -> Scratch {
    let scratch = Scratch::new();
    let requirement = format!("{name}=={version}");
    let download = [
        "-m",
        "pip",
        "download",
        "--no-deps",
        "--no-binary",
        name,
        &requirement,
    ];
    scratch.run_program_ok("python3", &download);
    let project = format!("{name}-{version}");
    let archive = format!("{project}.tar.gz");
    scratch.run_program_ok("tar", &["xf", &archive]);

    scratch.run_ok(&format!("build repo {project} --out set {options}"));
    // A mutant that breaks the import ends in an error, and has no row to check.
    scratch.run_ok("subset set --size 4 --verdict fail --out small");
    scratch.run_ok("verify small");
    scratch.run_ok("export small --format swe-smith --out tasks.jsonl");
    check_patches(&scratch, &project);
    scratch
}

#[test]
#[ignore = "needs pytest, git and PyPI"]
fn plain_pytest_agrees_on_toolz_where_mutants_act_at_import() {
    // This module builds a table of signatures when toolz is imported.
    let options = "--source toolz/_signatures.py --recipe wide --max-per-problem 1";
    let scratch = check_project("toolz", "1.2.0", options);

    let rows = scratch.read("small/instances.jsonl");
    assert!(rows.contains(r#"\"runs_at_import\":true"#));
}

#[test]
#[ignore = "needs pytest, git and PyPI"]
fn plain_pytest_agrees_on_inflection() {
    check_project("inflection", "0.5.1", "--recipe wide --max-per-problem 1");
}
