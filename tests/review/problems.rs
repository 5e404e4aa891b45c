//! The pages of problems, and what builds and subsets do with the decisions made there.

use serde_json::json;

use super::{
    BUILD_WITH_TESTS, DECISIONS, MARKUP, assert_shows, hidden_pair, with_generated_tests,
    with_markup,
};
use crate::support::review_server::ReviewServer;
use crate::support::{BUILD_MUTANTS, Exit, Scratch, column, problem};

/// The ids in the list of problems.
fn listed(server: &ReviewServer, query: &str) -> Vec<String> {
    let page = server.page(&format!("/problems?{query}"));
    let mut ids = Vec::new();
    for cell in page.split("<td class=\"problem\">").skip(1) {
        let (link, _) = cell.split_once("</a>").unwrap();
        let (_, id) = link.split_once('>').unwrap();
        ids.push(id.replace("&#x2f;", "/"));
    }
    ids
}

/// Excludes the generated test that proves the pair `hidden`, and returns its name.
fn exclude_the_deciding_test(scratch: &Scratch) -> String {
    let name = hidden_pair(scratch).unwrap()["failing_test"]["test"].clone();
    let name = name.as_str().unwrap();
    let server = ReviewServer::start(scratch, "one");
    let page = server.page(&format!("/problems/p00001?test={}", name.replace(' ', "+")));
    let (_, from_key) = page.split_once("data-subject=\"").unwrap();

    let address = format!("/problems/p00001?key={}", &from_key[..32]);
    let asked = json!({"decision": "exclude", "reason": "700 is not large"});
    assert_eq!(server.post_to(&address, &asked).status, 200);
    name.to_owned()
}

#[test]
fn a_build_stores_the_constraints_and_who_gave_each_answer() {
    let scratch = with_generated_tests();

    let problem = scratch.rows("set/problems.jsonl").remove(0);
    assert_eq!(problem["constraints"], r"1 \leq N \leq 9999");
    let tests = scratch.rows("set/tests.jsonl");
    let (samples, generated) = tests.split_at(2);
    assert!(samples.iter().all(|test| test["agreed"].is_null()));
    assert!(generated.len() > 10);
    for test in generated {
        let mut agreed = test["agreed"].as_array().unwrap().clone();
        agreed.sort_by_key(ToString::to_string);
        assert_eq!(json!(agreed), json!([["ok0"], ["ok1"], ["ok2"]]));
    }
}

#[test]
fn an_excluded_test_leaves_the_next_build_and_the_others_keep_their_names() {
    let scratch = with_generated_tests();
    let mut tests = scratch.rows("set/tests.jsonl");
    let sample = json!({
        "instance_id": hidden_pair(&scratch).unwrap()["instance_id"],
        "completion": "",
        "mode": "clean",
    });
    let name = exclude_the_deciding_test(&scratch);

    let run = scratch.run_ok(BUILD_WITH_TESTS);

    assert_shows(&run.stdout, "decisions: 1 generated test excluded\n");
    tests.retain(|test| test["name"] != name);
    assert_eq!(scratch.rows("set/tests.jsonl"), tests);
    assert_eq!(hidden_pair(&scratch), None);
    assert_eq!(scratch.rows("set/evidence.jsonl").len(), 1);
    scratch.run_ok("verify set");
    scratch.run_ok("rebuild set --inputs net --out again");

    let sharded = format!("build fixeval --codenet net --recipe plus --decisions {DECISIONS}");
    scratch.run_in_shards(&sharded, 2);
    assert_eq!(
        scratch.json("merged/manifest.json")["funnel"],
        scratch.json("set/manifest.json")["funnel"]
    );

    scratch.write_rows("samples.jsonl", &[sample]);
    scratch
        .run("score samples.jsonl --dataset set --out scores")
        .expect(Exit::BadInput, "--skip-excluded");
}

#[test]
fn errata_leave_no_row_that_would_be_scored_on_an_excluded_test() {
    let scratch = with_generated_tests();
    exclude_the_deciding_test(&scratch);

    scratch
        .run(&format!(
            "subset set --decisions {DECISIONS} --out corrected"
        ))
        .expect(
            Exit::BadInput,
            "all rows of 1 problem with an excluded test",
        );
}

#[test]
fn an_excluded_problem_loses_all_its_rows_in_a_build_and_in_errata() {
    let scratch = Scratch::with_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let its_keys = server.keys("show=kept&problem=T/sum");
    server.decide(&its_keys[0], "keep");

    let asked = json!({"decision": "exclude", "reason": "two readings"});
    assert_eq!(server.post_to("/problems/T/sum", &asked).status, 200);

    assert_eq!(server.keys("review=pending"), its_keys);
    assert_eq!(listed(&server, "show=decided"), ["T/sum"]);
    assert!(!server.page("/").contains("Nothing in this build matches"));

    let errata = scratch.run_ok(&format!(
        "subset set --decisions {DECISIONS} --out corrected"
    ));
    assert!(!errata.stderr.contains("matches no row"));
    scratch
        .run(BUILD_MUTANTS)
        .expect(Exit::Done, "1 whole problem excluded");
    for folder in ["corrected", "set"] {
        let rows = scratch.rows(&format!("{folder}/instances.jsonl"));
        assert_eq!(column(&rows, "task_id"), ["T/loop"; 3]);
    }
    assert_shows(&scratch.read("corrected/README.md"), "two readings");
    assert!(server.keys("review=pending").is_empty());
}

#[test]
fn the_weakest_problems_come_first_and_those_without_instances_last() {
    let solution = "    a = n + 1\n    b = n + 2\n    return a, b\n";
    let scratch = Scratch::of_problems(&[
        problem("T/1", solution, "candidate(1) == (2, 3)"),
        problem("T/2", solution, "candidate(1)"),
        problem("T/10", solution, "candidate(1)[0] == 2"),
    ]);
    scratch.run_ok(BUILD_MUTANTS);
    let server = ReviewServer::start(&scratch, "one");

    assert_eq!(listed(&server, ""), ["T/10", "T/1", "T/2"]);
    assert_eq!(listed(&server, "order=problem"), ["T/1", "T/2", "T/10"]);
    assert_eq!(listed(&server, "show=kept&q=t/1"), ["T/10", "T/1"]);
    assert_shows(
        &server.page("/problems/T/10"),
        "1 of the 2 mutants that ran",
    );
    for (path, status) in [
        ("/problems/T/3", 404),
        ("/problems?page=x", 400),
        ("/problems/T/1?tset=1", 400),
    ] {
        assert_eq!(server.get(path).status, status, "{path}");
    }
    let to_no_test = server.post_to("/problems/T/1?key=0", &json!({"decision": "exclude"}));
    assert_eq!(to_no_test.status, 404);
}

#[test]
fn a_problem_with_markup_in_its_id_has_a_page_that_shows_it_as_text() {
    let scratch = with_markup();
    let server = ReviewServer::start(&scratch, "one");
    let list = server.page("/problems");
    let (_, from_link) = list.split_once("<td class=\"problem\"><a href=\"").unwrap();
    let (link, _) = from_link.split_once('"').unwrap();

    let page = server.page(&link.replace("&#x2f;", "/"));

    assert_shows(&page, "&lt;img id=injected");
    assert!(!page.contains(MARKUP) && !list.contains(MARKUP));
}
