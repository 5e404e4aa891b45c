//! `bugsmith rebuild`, and what a manifest records for it.

use std::fs;

use serde_json::json;

use super::with_plus_set;
use crate::support::codenet::{ACCEPTED, Pair, with_codenet};
use crate::support::{Exit, Scratch};

const SAME: &str = "Every file of rows has the hash in the manifest";

fn rename(scratch: &Scratch, from: &str, to: &str) {
    fs::rename(scratch.path(from), scratch.path(to)).unwrap();
}

/// Makes the interpreter `env/bin/python`, which has the module `helper` from a package.
fn install_helper(scratch: &Scratch) {
    scratch.run_program_ok("python3", &["-m", "venv", "--without-pip", "env"]);
    let version = scratch.files("env/lib").into_keys().next().unwrap();
    let site = format!("env/lib/{version}/site-packages");
    scratch.write(&format!("{site}/helper.py"), "");
    scratch.write(
        &format!("{site}/the_helper-1.5.dist-info/METADATA"),
        "Name: the-helper\nVersion: 1.5\n",
    );
    scratch.write(
        &format!("{site}/the_helper-1.5.dist-info/RECORD"),
        "helper.py,,\n",
    );
}

#[test]
fn inputs_and_the_decisions_of_that_time_are_found_under_any_name() {
    let scratch = with_plus_set();
    let evidence = scratch.rows("set/evidence.jsonl");
    let decisions = [evidence.first(), evidence.last()]
        .map(|row| json!({"key": row.unwrap()["key"], "decision": "exclude"}));
    scratch.write_rows("set/decisions.jsonl", &decisions[..1]);
    scratch.run_ok(
        "build humaneval --input inputs/problems.jsonl --recipe plus \
         --max-per-problem 9 --seed 4 --out set",
    );
    scratch.write_rows("set/decisions.jsonl", &decisions);
    scratch.write("inputs/deeper/problems.jsonl", "another file");
    rename(&scratch, "inputs/problems.jsonl", "inputs/deeper/renamed");

    scratch
        .run("rebuild set/manifest.json --inputs inputs --out again")
        .expect(Exit::Done, SAME);
    assert_eq!(
        scratch.read("again/evidence.jsonl"),
        scratch.read("set/evidence.jsonl")
    );

    fs::remove_file(scratch.path("inputs/deeper/renamed")).unwrap();
    rename(&scratch, "set/manifest.json", "alone.json");
    scratch
        .run("rebuild alone.json --inputs inputs --out new")
        .expect(
            Exit::Findings,
            "The inputs differ:\n  inputs/deeper/problems.jsonl has SHA-256",
        )
        .expect(Exit::Findings, "decisions.jsonl is missing");
    assert!(!scratch.path("new").exists());
}

#[test]
fn a_part_of_a_split_is_rebuilt_from_its_parent_or_from_the_first_inputs() {
    let scratch = with_plus_set();
    scratch.run_ok("subset set --alive --out alive");
    scratch
        .run_ok("subset alive --size 30 --balance family --split a=0.5,b=0.5 --seed 2 --out split");

    let with_parent = scratch
        .run("rebuild split/b --inputs . --out one")
        .expect(Exit::Done, SAME);
    assert!(!with_parent.stderr.contains("made first"));
    scratch
        .run("rebuild split/b --inputs inputs --out two")
        .expect(Exit::Done, "set, is not among the inputs");

    assert_eq!(scratch.files("one"), scratch.files("split/b"));
    assert_eq!(scratch.files("two"), scratch.files("split/b"));
    scratch
        .run("rebuild split/b --inputs . --out split/b")
        .expect(Exit::BadInput, "holds the manifest");
}

#[test]
fn a_missing_package_is_recorded_and_is_named_as_the_cause_of_other_rows() {
    let accepted = format!("import os, helper\n{ACCEPTED}n = 1\n");
    let scratch =
        with_codenet(&[Pair::new("s1", accepted.replace("> 2", "> 3")).with_accepted(accepted)]);
    install_helper(&scratch);
    let build = "build fixeval --codenet net --recipe wide";

    scratch.run_ok(&format!("{build} --python env/bin/python --out with"));
    // The second build's runs all come from the cache.
    for _ in 0..2 {
        scratch.run_ok(&format!("{build} --out without"));
        let manifest = scratch.json("without/manifest.json");
        assert_eq!(manifest["packages"], json!({"helper": null}));
        assert!(
            manifest["warnings"]
                .to_string()
                .contains("for want of helper (1)")
        );
    }
    let packages = json!({"helper": {"name": "the-helper", "version": "1.5"}});
    assert_eq!(scratch.json("with/manifest.json")["packages"], packages);
    scratch.run_ok("export with --format hub --out hub");
    assert!(
        scratch
            .read("hub/README.md")
            .contains("need these packages: `the-helper==1.5`.")
    );

    rename(&scratch, "net", "renamed");
    scratch
        .run("rebuild with --inputs . --python env/bin/python --out again")
        .expect(Exit::Done, SAME);
    scratch
        .run("rebuild with --inputs . --out again")
        .expect(
            Exit::Findings,
            "The interpreter differs:\n  helper is missing, and was 1.5\n",
        )
        .expect(Exit::Findings, "dropped as accepted_fails: 1, not 0")
        .expect(Exit::Findings, "rows that are gone (1): buggyp00001/");
}

#[test]
fn every_input_of_a_build_of_pairs_gets_its_role_back() {
    let scratch = with_codenet(&[]);
    let pair = json!({
        "id": 1, "buggy_submission_id": 1, "fixed_submission_id": 2,
        "problem_id": "p00001", "language": "python",
        "buggy_code": ACCEPTED.replace("> 2", "> 3"), "fixed_code": ACCEPTED,
    });
    scratch.write_rows("pairs.jsonl", &[pair]);
    scratch.write("judge/ABC200/A/in/big", "7");
    scratch.write("judge/ABC200/A/out/big", "0");
    rename(&scratch, "net/metadata/problem_list.csv", "list.csv");
    scratch.run_program_ok("tar", &["czf", "net.tgz", "net"]);
    scratch.write("decisions", "");
    scratch
        .run(
            "build fixeval --codenet net.tgz --pairs pairs.jsonl --problem-list list.csv \
             --tests judge \
              --decisions decisions --max-test-bytes 50 --max-distance 9 --out set",
        )
        .expect(Exit::Done, "1  instance from");

    scratch
        .run("rebuild set --inputs . --out again")
        .expect(Exit::Done, SAME);
    assert_eq!(scratch.files("again"), scratch.files("set"));

    scratch.write("judge/ABC200/A/in/big", "8");
    scratch
        .run("rebuild set --inputs . --out again")
        .expect(Exit::Findings, "The inputs differ:\n  judge has SHA-256");
}

#[test]
fn a_builds_warnings_are_in_its_manifest_and_a_later_releases_settings_are_refused() {
    let scratch = Scratch::with_mutants();
    let warnings = scratch.json("set/manifest.json")["warnings"].to_string();
    assert!(warnings.contains("T/broken yields nothing"), "{warnings}");

    scratch.replace_in("set/manifest.json", "\"seed\"", "\"later\": 1, \"seed\"");
    scratch
        .run("rebuild set --inputs . --out again")
        .expect(Exit::BadInput, "unknown field `later`");
}

#[test]
fn rules_of_a_later_release_are_refused() {
    let scratch = Scratch::with_mutants();
    let mut manifest = scratch.json("set/manifest.json");
    manifest["settings"]["revision"] = 99.into();
    scratch.write("set/manifest.json", manifest.to_string());

    scratch
        .run("rebuild set --inputs . --out again")
        .expect(Exit::BadInput, "revision 99 of the rules is not known");
}
