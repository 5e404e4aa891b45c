//! What a card tells a referee, and what a reader can do with the Hub's folder.

use std::fs;

use serde_json::json;

use crate::support::codenet::{ACCEPTED, Pair, with_codenet};
use crate::support::{Exit, Run, Scratch, read_records};

const SAME_HASHES: &str = "Every file of rows has the hash";

/// Runs the block of Python in the card of the folder `hub`, from within that folder.
fn run_example(scratch: &Scratch) -> Run {
    let card = scratch.read("hub/README.md");
    let (_, rest) = card.split_once("```python\n").unwrap();
    let (example, _) = rest.split_once("```").unwrap();
    let mut command = scratch.program("python3");
    command
        .args(["-B", "-c", example])
        .current_dir(scratch.path("hub"));
    command
        .env("HF_HOME", scratch.path("hf"))
        .env("HF_HUB_OFFLINE", "1");
    Run::of(&mut command)
}

/// A set of twenty rows, whose one problem has a supplied test of a megabyte.
fn with_large_test() -> Scratch {
    let rejected = |number| ACCEPTED.replace("n > 2", &format!("n > {number}"));
    let pairs = Vec::from_iter((3..23).map(|it| Pair::new(&format!("s{it}"), rejected(it))));
    let scratch = with_codenet(&pairs);
    scratch.write(
        "tests/ABC200/A/in/large.txt",
        format!("7\n{}", "0123456789".repeat(99_000)),
    );
    scratch.write("tests/ABC200/A/out/large.txt", "0\n");
    scratch.run_ok("build fixeval --codenet net --tests tests --out set");
    scratch
}

#[test]
#[ignore = "needs datasets"]
fn the_example_on_the_card_runs_as_it_stands() {
    let split = Scratch::with_pairs();
    split.run_ok("subset set --split train=0.7,test=0.3 --out split");
    for (scratch, source) in [
        (Scratch::with_mutants(), "set"),
        (split, "split"),
        (with_large_test(), "set"),
    ] {
        scratch.run_ok(&format!("export {source} --format hub --out hub"));
        run_example(&scratch).expect_exit(Exit::Done);
    }
}

#[test]
fn a_card_has_its_own_name_a_version_a_citation_and_its_limitations() {
    let scratch = with_large_test();
    let hashes = &scratch.json("set/manifest.json")["outputs"];
    let start = |name: &str, digits| &hashes[name].as_str().unwrap()[..digits];
    let version = format!(
        "{}-{}",
        start("instances.jsonl", 12),
        start("tests.jsonl", 6)
    );

    scratch
        .run("export set --format hub --out hub")
        .expect(Exit::Done, "the licence of the supplied tests is not known");

    for card in [scratch.read("set/README.md"), scratch.read("hub/README.md")] {
        for text in [
            "\n# bugsmith-CodeNet-paper\n",
            &format!("Version `{version}`"),
            "@misc{bugsmith_codenet_paper,\n  title = {{bugsmith-CodeNet-paper}},",
            "**Contamination.**",
            "**Weak tests.**",
            "| Nothing | 0 (0.0%) |",
            "**their licence is unknown**",
        ] {
            assert!(card.contains(text), "{text}");
        }
    }
    assert!(
        scratch
            .read("hub/README.md")
            .starts_with("---\nlicense: unknown\n")
    );
    scratch.run_ok("export set --format hub --license cc-by-sa-4.0 --out hub");
    assert!(!scratch.read("hub/README.md").contains("unknown"));
}

#[test]
fn large_tests_are_exported_once_and_still_judge() {
    let scratch = with_large_test();

    scratch.run_ok("export set --format hub --out hub");

    let size = |path| fs::metadata(scratch.path(path)).unwrap().len();
    assert!(size("hub/data/test.parquet") + size("hub/tests.zip") < size("set/tests.jsonl"));
    let row = read_records(&scratch.path("hub/data/test.parquet")).remove(0);
    assert_eq!(row.get("tests"), None);
    scratch.write_rows("row.json", &[row]);
    let script = "import json, sys; sys.path.insert(0, 'hub'); from judge import passes; \
                  row = json.load(open('row.json')); \
                  print([passes(row, f'n = int(input()); print({it})') \
                         for it in ('n * (n < 3)', 'n % 3')])";
    scratch
        .run_program("python3", &["-S", "-B", "-c", script])
        .expect(Exit::Done, "[True, False]");
    scratch
        .run("verify hub")
        .expect(Exit::Done, "20  instances");
}

#[test]
fn the_hubs_folder_is_verified_and_rebuilt() {
    let scratch = Scratch::new();
    scratch.run_ok("build fixeval --sample --recipe plus --out set");
    scratch.run_ok("subset set --split train=0.7,test=0.3 --out split");
    scratch.run_ok("export split --format hub --out hub");
    let rows = scratch.rows("set/instances.jsonl").len();
    fs::create_dir(scratch.path("nothing")).unwrap();

    scratch
        .run("verify hub")
        .expect(Exit::Done, &format!("{rows}  instances"));
    scratch
        .run("rebuild hub --inputs nothing --out again")
        .expect(Exit::Done, SAME_HASHES);
    for part in ["train", "test"] {
        scratch.run_ok(&format!("diff split/{part} again/{part}"));
    }

    fs::copy(
        scratch.path("hub/data/test.parquet"),
        scratch.path("hub/data/train.parquet"),
    )
    .unwrap();
    for command in ["verify hub", "rebuild hub --inputs nothing --out again"] {
        scratch
            .run(command)
            .expect(Exit::Findings, "data/train.parquet has SHA-256");
    }
    scratch.write("hub/data/train.parquet", "PAR1 torn");
    scratch
        .run("verify hub")
        .expect(Exit::Findings, "the rows were not checked");
}

#[test]
fn a_fresh_clone_takes_the_export_and_keeps_its_own_files() {
    let scratch = Scratch::with_mutants();
    scratch.write("hub/.git/HEAD", "ref: refs/heads/main\n");
    scratch.write("hub/.gitattributes", "*.parquet filter=lfs\n");

    for _ in 0..2 {
        scratch.run_ok("export set --format hub --out hub");
    }

    assert_eq!(scratch.read("hub/.git/HEAD"), "ref: refs/heads/main\n");
    assert_eq!(scratch.read("hub/.gitattributes"), "*.parquet filter=lfs\n");
    scratch.run_ok("verify hub");
}

#[test]
fn a_licence_is_one_that_the_hub_takes() {
    let scratch = Scratch::with_mutants();
    scratch.write("terms.txt", "Be kind.\n");
    let export =
        |options: &str| scratch.run(&format!("export set --format hub --out hub {options}"));

    for (options, message) in [
        ("--license apache2", "it has apache-2.0, and"),
        ("--license other", "needs --license-name and --license-file"),
        (
            "--license mit --license-name ours",
            "are for --license other",
        ),
        (
            "--license other --license-name Ours: --license-file terms.txt",
            "only lower-case",
        ),
        (
            "--license other --license-name ours --license-file lost.txt",
            "lost.txt",
        ),
    ] {
        export(options).expect(Exit::BadInput, message);
    }
    export("").expect_exit(Exit::Done);
    scratch.write("hub/LICENSE", "Mine.\n");
    export("--license other --license-name ours --license-file terms.txt")
        .expect(Exit::BadInput, "would be replaced");
    assert_eq!(scratch.read("hub/LICENSE"), "Mine.\n");

    fs::remove_file(scratch.path("hub/LICENSE")).unwrap();
    export("--license other --license-name ours-1.0 --license-file terms.txt")
        .expect_exit(Exit::Done);

    let start = "---\nlicense: other\nlicense_name: \"ours-1.0\"\nlicense_link: LICENSE\n";
    assert!(scratch.read("hub/README.md").starts_with(start));
    assert_eq!(scratch.read("hub/LICENSE"), "Be kind.\n");
}

#[test]
fn errata_need_no_build_and_diff_gives_their_text() {
    let scratch = Scratch::with_pairs();
    let evidence = scratch.rows("set/evidence.jsonl");
    let decisions = [
        json!({"key": evidence[1]["key"], "decision": "exclude", "reason": "<b>typo</b>"}),
        json!({"key": evidence[2]["key"], "decision": "keep"}),
        json!({"key": "0".repeat(32), "decision": "keep"}),
    ];
    scratch.write_rows("found.jsonl", &decisions);

    scratch
        .run("subset set --decisions found.jsonl --out corrected")
        .expect(Exit::Done, "1 decision matches no row");

    let mut rest = evidence.clone();
    let excluded = rest.remove(1);
    assert_eq!(scratch.rows("corrected/evidence.jsonl"), rest);
    assert!(scratch.read("corrected/README.md").contains("## Errata"));
    assert!(scratch.read("corrected/README.md").contains(r"\<b"));
    let id = excluded["instance_id"].as_str().unwrap();
    scratch
        .run("diff set corrected")
        .expect(Exit::Findings, "leaves out 1 instance of version")
        .expect(Exit::Findings, &format!("- `{id}`: "))
        .expect(Exit::Findings, "typo");

    fs::remove_file(scratch.path("found.jsonl")).unwrap();
    scratch
        .run("rebuild corrected --inputs . --out again")
        .expect(Exit::Done, SAME_HASHES);
}

#[test]
fn a_contestants_typo_is_no_missing_package() {
    let importing = |module| format!("import {module}\n{ACCEPTED}");
    let scratch = with_codenet(&[
        Pair::new("typo", importing("fracions")).with_accepted(importing("fractions")),
        Pair::new("lacking", importing("math")).with_accepted(importing("not_here")),
    ]);

    scratch.run_ok("build fixeval --codenet net --recipe wide --out set");

    assert_eq!(
        scratch.json("set/manifest.json")["packages"],
        json!({"not_here": null})
    );
    assert!(!scratch.read("set/README.md").contains("fracions"));
}
