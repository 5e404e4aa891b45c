//! The README's example, through every command that takes a data set.

use serde_json::{Value, json};

use super::{check_patches, functions, with_example, with_project};
use crate::support::mock_server::{MockServer, Reply};
use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Scratch, column};

const README: &str = include_str!("../../README.md");

fn built_example(options: &str) -> Scratch {
    let scratch = with_example();
    scratch.run_ok(&format!("build repo project --out set {options}"));
    scratch
}

#[test]
#[ignore = "needs pytest and git"]
fn the_example_prints_what_the_readme_shows_and_its_rows_are_its_files() {
    let scratch = with_example();
    let built = scratch.run_ok("build repo project --out set");
    let (funnel, _) = built.stdout.split_once("\nWrote").unwrap();
    assert!(README.contains(funnel), "{funnel}");

    let instances = scratch.rows("set/instances.jsonl");
    for (row, evidence) in instances.iter().zip(scratch.rows("set/evidence.jsonl")) {
        let file = scratch.read(&format!("project/{}", evidence["path"].as_str().unwrap()));
        let text = |field: &str| row[field].as_str().unwrap();
        let program = text("clean_prompt").to_owned() + evidence["suffix"].as_str().unwrap();
        assert!(file.starts_with(&program));
        assert_eq!(
            program,
            [text("prompt"), text("canonical_solution")].concat()
        );
        assert!(text("prompt").ends_with("\"\"\"\n"));
    }

    scratch.run_ok("export set --format swe-smith --out tasks.jsonl");
    check_patches(&scratch, "project");
    scratch
        .run("export set --format hub --out hub")
        .expect(Exit::BadInput, "needs its project to be judged");
}

#[test]
#[ignore = "needs pytest"]
fn shards_subsets_and_rebuilds_give_the_same_bytes() {
    let scratch = built_example("--recipe plus --max-per-problem 3");
    scratch.run_in_shards("build repo project --recipe plus --max-per-problem 3", 2);
    assert_eq!(scratch.files("merged"), scratch.files("set"));

    // The example's fixture comes to a probe, which must not spoil the next test's.
    assert_eq!(
        scratch.json("set/manifest.json")["funnel"]["prefixes"]["unknown"],
        0
    );

    scratch.run_ok("subset set --size 2 --alive --min-tests 2 --out small");
    scratch
        .run("verify small")
        .expect(Exit::Done, "2  instances");
    scratch.run_ok("rebuild set --inputs project --out from-folder");
    scratch.replace_in("project/src/shop/prices.py", "5000", "6000");
    scratch
        .run("rebuild set --inputs project --out changed")
        .expect(Exit::Findings, "shop is missing or has changed");
    scratch.run_ok("rebuild small --inputs small --out from-snapshot");
}

#[test]
#[ignore = "needs pytest"]
fn a_prefix_that_has_returned_the_wrong_value_is_dead() {
    let module = "class A:\n    def size(self, n):\n        if n < 0:\n            \
                  return n * 2\n        total = n + 1\n        return total\n\n    \
                  def other(self):\n        pass\n";
    let tests = "from one import A\ndef test_a(): assert A().size(-3) == -6\n\
                 def test_b(): assert A().size(3) == 4\n";
    let scratch = with_project(&[("one.py", module), ("test_one.py", tests)]);
    scratch.run_ok("build repo project --probe-prefixes --out set");

    let mut found = Vec::new();
    for row in scratch.rows("set/evidence.jsonl") {
        found.push(json!([
            row["change"]["from"],
            row["cut_line"],
            row["dead_prefix"]
        ]));
    }
    let expected = json!([
        ["<", 3, false],
        ["<", 4, true],
        ["<", 5, true],
        ["*", 4, true],
        ["*", 5, true],
        ["+", 5, false]
    ]);
    assert_eq!(json!(found), expected);
}

#[test]
#[ignore = "needs pytest"]
fn verify_finds_a_mutant_that_passes_and_a_test_that_does_not_fail() {
    let scratch = built_example("--source src/shop/prices.py --max-per-problem 1");
    let mut instances = scratch.rows("set/instances.jsonl");
    instances[0]["buggy_prompt"] = instances[0]["clean_prompt"].clone();
    scratch.write_rows("set/instances.jsonl", &instances);
    let mut evidence = scratch.rows("set/evidence.jsonl");
    evidence[1]["failing_test"]["tests"] = json!(["tests/test_shop.py::test_absent"]);
    scratch.write_rows("set/evidence.jsonl", &evidence);

    let ids = column(&instances, "instance_id");
    scratch
        .run("verify set")
        .expect(Exit::Findings, &format!("{} passes every test", ids[0]))
        .expect(
            Exit::Findings,
            &format!("{} does not fail 1 of the tests", ids[1]),
        );
}

#[test]
#[ignore = "needs pytest"]
fn a_reviewers_decision_outlasts_a_change_elsewhere_in_the_file() {
    let scratch = built_example("");
    let evidence = scratch.rows("set/evidence.jsonl");
    let key = evidence.last().unwrap()["key"].as_str().unwrap();
    let page = ReviewServer::start(&scratch, "reviewer").record_page(key);
    assert!(page.contains("test_shipping[100-5-550]"));

    let decision = json!({"key": key, "decision": "exclude"});
    scratch.write_rows("set/decisions.jsonl", &[decision]);
    scratch.replace_in("project/src/shop/prices.py", "goods cost", "things cost");
    let rebuilt = scratch.run("build repo project --out set");
    rebuilt.expect(Exit::Done, "-1  excluded");
}

#[test]
#[ignore = "needs pytest"]
fn a_sample_gets_the_verdict_of_the_projects_own_tests() {
    let scratch = built_example("");
    let instance = scratch.rows("set/instances.jsonl").remove(0);
    assert_eq!(functions([&instance]), ["Basket.add"].into());
    let evidence = scratch.rows("set/evidence.jsonl").remove(0);
    let suffix = evidence["suffix"].as_str().unwrap();

    let helper = format!("{suffix}\n        self.more()\n\n    def more(self):\n        pass");
    let cases = [
        ("clean", suffix, "pass"),
        ("clean", &helper, "pass"),
        ("buggy", suffix, "error"),
        ("clean", "\n            pass", "fail"),
        ("clean", "\n  )", "syntax_error"),
        (
            "clean",
            "\n            pass\n        while True: pass",
            "timeout",
        ),
        (
            "clean",
            "\n            pass\n        __import__('os')._exit(0)",
            "early_exit",
        ),
        (
            "clean",
            "\n            pass\n        __import__('pytest').skip()",
            "early_exit",
        ),
        (
            "clean",
            "\n            pass\n        __import__('os').fork()",
            "error",
        ),
    ];
    let id = &instance["instance_id"];
    let mut samples = Vec::new();
    for (mode, completion, _) in cases {
        samples.push(json!({"instance_id": id, "mode": mode, "completion": completion}));
    }
    let whole_file = scratch.read("project/src/shop/basket.py");
    samples.push(json!({"instance_id": id, "mode": "clean", "solution": whole_file}));
    scratch.write_rows("samples.jsonl", &samples);

    scratch.run_ok("score samples.jsonl --dataset set --timeout 1 --out scores");
    let mut expected = cases.map(|(_, _, verdict)| verdict).to_vec();
    expected.push("pass");
    assert_eq!(
        column(&scratch.rows("scores/results.jsonl"), "verdict"),
        expected
    );
    scratch.run_ok("report scores --out report");
}

#[test]
fn slurm_puts_its_options_before_those_of_pytest_and_sees_a_change_in_a_source() {
    let scratch = with_example();
    let dry_run = "slurm --shards 2 --dry-run -- build repo project --out set -- -k total";
    let first = scratch.run_ok(dry_run).stdout;
    assert!(
        first.contains("$SLURM_ARRAY_TASK_ID\" -- -k total\n"),
        "{first}"
    );

    assert_eq!(scratch.run_ok(dry_run).stdout, first);
    scratch.replace_in("project/src/shop/prices.py", "5000", "6000");
    assert_ne!(scratch.run_ok(dry_run).stdout, first);
}

const CONTEXT_BYTES: usize = 1500;

/// A project whose one tested method stands below far more than a model's context holds.
fn with_long_file() -> Scratch {
    let mut module = "import math\n\nclass A:\n".to_owned();
    for number in 0..200 {
        module += &format!("    def filler_{number}(self):\n        return {number}\n\n");
    }
    module += "    def size(self, n):\n        n += 1\n        return n\n\n    \
               def last(self):\n        return 1\n";
    let tests = "from one import A\ndef test_a(): assert A().size(3) == 4 * A().last()\n";
    let scratch = with_project(&[("one.py", &module), ("test_one.py", tests)]);
    scratch.run_ok("build repo project --out set");
    scratch
}

#[test]
#[ignore = "needs pytest"]
fn a_long_file_is_completed_within_the_context_and_judged_whole() {
    let scratch = with_long_file();
    let text_reply = "\n        return n + self.filler_0()\n    size = None";
    let chat_reply = "```python\ndef size(self, n):\n    return n + 1 + self.filler_0()\n```";

    for (api, reply) in [("completions", text_reply), ("chat", chat_reply)] {
        let server = MockServer::new(move |request| {
            if request.body.to_string().len() > CONTEXT_BYTES {
                return Reply::Error(400, "this is over the maximum context length".into());
            }
            request.reply_with(reply)
        });
        let endpoint = server.endpoint();
        scratch.run_ok(&format!(
            "complete --dataset set --endpoint {endpoint} --model m --api {api} --mode clean \
             --method naive -n 1 --out {api}.jsonl"
        ));
        scratch.run_ok(&format!("score {api}.jsonl --dataset set --out {api}"));

        let result: Value = scratch.rows(&format!("{api}/results.jsonl")).remove(0);
        assert_eq!(result["verdict"], "pass", "{api}");
        assert!(result["unseen_lines"].as_u64().unwrap() > 500);
        let shown = server.requests().pop().unwrap().body.to_string();
        assert!(shown.contains("import math\\nclass A:\\n") && shown.contains("filler_199"));
    }
}
