//! The other commands on a repair set.

use serde_json::json;

use super::{BUGGY, BUILD, TUTORIAL_PROBLEMS, grades, id_of, score, with_both_mended, with_set};
use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Run, Scratch, column, parse_rows, problem};

#[test]
fn it_is_verified_compared_rebuilt_and_split() {
    let scratch = with_set();
    scratch.run_ok("build fixeval --sample --task repair --recipe wide --out pairs");
    scratch.run_ok(&format!("{BUILD} --out single"));

    for set in ["set", "pairs"] {
        scratch
            .run(&format!("verify {set}"))
            .expect(Exit::Done, "0  buggy programs that pass");
        scratch.run_ok(&format!("subset {set} --size 3 --out part"));
        for folder in [set, "part"] {
            let command = format!("rebuild {folder}/manifest.json --inputs . --out {set}-{folder}");
            scratch
                .run(&command)
                .expect(Exit::Done, "Every file of rows has the hash");
        }
        assert_eq!(scratch.json("part/manifest.json")["task"], "repair");
        let card = scratch.read(&format!("{set}/README.md"));
        assert!(card.contains("how a model repairs code") && card.contains("Instances with 1 bug"));
        assert!(!card.contains("prefix"), "{card}");
        std::fs::remove_dir_all(scratch.path("part")).unwrap();
    }
    scratch
        .run("diff single set")
        .expect(Exit::Findings, "bugs_per_program");
}

#[test]
fn verify_finds_a_program_that_passes_with_some_bugs_mended() {
    let solution = "    a = n + 1\n    b = n + 2\n    return a, b\n";
    let scratch = Scratch::of_problems(&[problem("T/0", solution, "candidate(0) == (1, 2)")]);
    scratch.run_ok(&format!("{BUILD} --bugs-per-program 2 --out set"));
    scratch
        .run("verify set")
        .expect(Exit::Done, "4 programs run");
    scratch.run_ok("export set --format hub --license mit --out hub");
    scratch
        .run("verify hub")
        .expect(Exit::Done, "4 programs run");

    scratch.replace_in("set/instances.jsonl", "(0) == (1, 2)", "(0)[0] == 1");
    scratch.run("verify set").expect(
        Exit::Findings,
        "gets the verdict pass with only the bugs on lines 4",
    );

    scratch.replace_in("set/evidence.jsonl", "\"line\": 4", "\"line\": 5");
    scratch.run("verify set").expect(
        Exit::Findings,
        "has `bugs` that do not make its buggy program",
    );
}

#[test]
fn an_exported_table_keeps_the_bugs_and_scores_as_the_folder_does() {
    let scratch = with_set();
    let results = score(
        &scratch,
        &id_of(&scratch, BUGGY),
        "solution",
        &[BUGGY.replace("-=", "+=")],
    );

    scratch.run_ok("export set --out set.parquet");
    scratch.run_ok("export set --format hub --license mit --out hub");
    scratch
        .run("verify hub")
        .expect(Exit::Done, "0  programs that are unproved");
    let bare = scratch.run_ok("verify set/instances.jsonl");
    assert!(!bare.stdout.contains("unproved"));

    assert!(!scratch.read("hub/README.md").contains("prefix"));
    for table in ["set.parquet", "hub/data/test.parquet"] {
        scratch.run_ok(&format!(
            "score samples.jsonl --dataset {table} -k 1 --out again"
        ));
        assert_eq!(scratch.rows("again/results.jsonl"), results);
    }
    scratch
        .run("score samples.jsonl --dataset set/instances.jsonl --out again")
        .expect(Exit::BadInput, "is a repair row without its `bugs`");
}

#[test]
fn shards_of_a_scoring_and_a_stream_give_the_same_measures() {
    let scratch = with_set();
    let mut samples = Vec::new();
    for row in scratch.rows("set/instances.jsonl") {
        let solution = row["buggy_prompt"].as_str().unwrap().replace("-=", "+=");
        samples.push(json!({"instance_id": row["instance_id"], "solution": solution}));
    }
    scratch.write_rows("samples.jsonl", &samples);

    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");
    scratch.run_in_shards("score samples.jsonl --dataset set -k 1", 2);
    let mut stream = scratch.bugsmith("score - --dataset set --stream");
    stream.stdin(std::fs::File::open(scratch.path("samples.jsonl")).unwrap());
    let streamed = parse_rows(&Run::of(&mut stream).stdout);

    assert_eq!(scratch.files("merged"), scratch.files("scores"));
    assert_eq!(streamed, scratch.rows("scores/results.jsonl"));
    assert!(grades(&streamed).contains(&"fail 1.00 0.50".to_owned()));
}

#[test]
fn the_report_has_each_measure_by_model_kind_and_number_of_bugs() {
    let scratch = Scratch::new();
    scratch.write("problems.jsonl", TUTORIAL_PROBLEMS);
    scratch.run_ok(&format!(
        "{BUILD} --bugs flip,keyword --bugs-per-program 1,2 --out set"
    ));
    let mended = with_both_mended(BUGGY);
    let one_bug = mended.replace("+=", "-=");
    let without_return = mended.replace("return ", "");
    let two_bugs = one_bug.replace("return ", "");
    let mut samples = Vec::new();
    for (buggy, solution) in [(&one_bug, &mended), (&two_bugs, &without_return)] {
        for (model, solution) in [("a<b>", solution), ("idle", buggy)] {
            samples.push(json!({"instance_id": id_of(&scratch, buggy), "model": model, "solution": solution}));
        }
    }
    scratch.write_rows("samples.jsonl", &samples);
    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");

    scratch.run_ok("report scores --out report");

    let report = scratch.read("report/report.md");
    let mut rows = Vec::new();
    for line in report
        .lines()
        .filter(|line| line.starts_with("| a") || line.starts_with("| idle"))
    {
        let cells = line
            .split('|')
            .skip(3)
            .map(|cell| cell.split('(').next().unwrap().trim());
        rows.push(Vec::from_iter(cells).join(" ").trim().to_owned());
    }
    assert!(report.starts_with("# Repairing code\n"));
    assert_eq!(
        rows[2..12],
        [
            "1 2 100.0 75.0 100.0",
            "1 2 0.0 0.0 0.0",
            "flip 1 2 50.0 100.0 100.0 100.0",
            "keyword 1 1 0.0 100.0 0.0 100.0",
            "flip 1 2 0.0 0.0 0.0 0.0",
            "keyword 1 1 0.0 0.0 0.0 0.0",
            "1 1 1 100.0 100.0 100.0 100.0",
            "2 1 1 0.0 100.0 50.0 100.0",
            "1 1 1 0.0 0.0 0.0 0.0",
            "2 1 1 0.0 0.0 0.0 0.0",
        ]
    );
    assert!(!scratch.read("report/index.html").contains("a<b>"));
}

#[test]
fn the_review_page_shows_whole_programs_and_each_bug_of_a_combination() {
    let scratch = with_set();
    scratch.run_ok("build fixeval --sample --task repair --out pairs");
    let id = id_of(&scratch, BUGGY);
    let mut evidence = scratch.rows("set/evidence.jsonl");
    evidence.retain(|row| row["instance_id"] == id);
    let key = column(&evidence, "key")[0];
    let bug_key = column(evidence[0]["bugs"].as_array().unwrap(), "key")[0];
    let server = ReviewServer::start(&scratch, "one");
    let of_pairs = ReviewServer::start_on(&scratch, "pairs", "one");

    let page = server.record_page(key);
    server.decide(bug_key, "exclude");

    assert!(server.keys("family=combination").contains(&key.to_owned()));
    assert!(page.contains("2 bugs") && page.contains(bug_key) && page.contains("Line 6"));
    assert!(
        server
            .record_page(key)
            .contains("leaves out each combination that has an excluded bug")
    );
    let pair = of_pairs.record_page(column(&scratch.rows("pairs/evidence.jsonl"), "key")[0]);
    for page in [
        page,
        pair,
        server.page("/records"),
        of_pairs.page("/records"),
        of_pairs.page("/"),
    ] {
        for word in ["prefix", "✂", "inline_cut", "Cut"] {
            assert!(!page.contains(word), "{word}: {page}");
        }
    }
}

#[test]
fn a_blind_audit_does_not_show_that_a_combination_went_with_an_excluded_bug() {
    let scratch = with_set();
    let audit = "show=kept&family=combination&sample=2&seed=3";
    let one = ReviewServer::start(&scratch, "one");
    let sample = one.keys(audit);
    one.decide(&format!("{}?{audit}", sample[1]), "keep");
    let mut evidence = scratch.rows("set/evidence.jsonl");
    evidence.retain(|row| row["key"] == sample[0]);
    one.decide(evidence[0]["bugs"][0]["key"].as_str().unwrap(), "exclude");
    let two = ReviewServer::start(&scratch, "two");
    let pages = [
        format!("/records?{audit}"),
        format!("/records/{}?{audit}", sample[0]),
    ];

    scratch.run_ok(&format!("{BUILD} --bugs-per-program 1,2 --out set"));

    assert!(two.record_page(&sample[0]).contains("excluded_bug"));
    assert_eq!(two.keys(audit), sample);
    for page in pages.map(|address| two.page(&address)) {
        for sign in ["excluded_bug", "tag dropped", "Object"] {
            assert!(!page.contains(sign), "{sign}: {page}");
        }
    }
    let saved = two.decide(&format!("{}?{audit}", sample[0]), "keep");
    assert_eq!(saved["is_in_vain"], false);
}
