use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Place, Run, column, reference};

const BUILD: &str = "build fixeval --codenet net --out set";
const ACCEPTED: &str = "n = int(input())\nif n > 2:\n    n = 0\nprint(n)\n";
const REJECTED: &str =
    "# mine\r\nn = int(input())\r\n\r\nif n > 3:  # hm\r\n    n = 0\r\nprint(n)\r\n";
const PAGE: &str = "<span class=\"lang-en\"><p>Score : <var>100</var> points</p><h3>Problem Statement</h3>\
    <p>Print \"<var>n \\times 1</var>\" unless it is large, up to 10<sup>9</sup>.</p><h3>Input</h3><pre>n</pre><h3>Output</h3><p>It.</p>\
    <h3>Sample Input 1</h3><pre>3\n</pre><h3>Sample Output 1</h3><pre>0\n</pre>\
    <h3>Sample Input 2</h3><pre>2\n</pre><h3>Sample Output 2</h3><pre>2\n</pre></span>";

/// A CodeNet of one problem. Each entry is one user's: a name for the rejected submission, its status, and the programs.
fn codenet(pairs: &[(&str, &str, &[u8], &str)]) -> Place {
    let place = Place::new();
    let contest: String = (1..=6)
        .map(|task| format!("p0000{task},AtCoder Beginner Contest 200 - Task {task},AtCoder,500\n"))
        .collect();
    place.write(
        "net/metadata/problem_list.csv",
        format!("id,name,dataset,time_limit\n{contest}"),
    );
    place.write("net/problem_descriptions/p00001.html", PAGE);
    let mut table =
        "submission_id,problem_id,user_id,date,language,original_language,status,accuracy\n"
            .to_owned();
    for (user, (name, status, rejected, accepted)) in pairs.iter().enumerate() {
        table += &format!(
            "ok{user},p00001,u{user},20,Python,Python (3.8.2),Accepted,\n{name},p00001,u{user},10,Python,Python3,{status},\n"
        );
        place.write(&format!("net/data/p00001/Python/{name}.py"), rejected);
        place.write(&format!("net/data/p00001/Python/ok{user}.py"), accepted);
    }
    place.write("net/metadata/p00001.csv", table);
    place
}

fn one_pair() -> Place {
    codenet(&[("s1", "Wrong Answer", REJECTED.as_bytes(), ACCEPTED)])
}

fn reasons(place: &Place) -> BTreeMap<String, String> {
    let dropped = place.rows("set/dropped.jsonl");
    column(&dropped, "rejected_id")
        .into_iter()
        .map(String::from)
        .zip(column(&dropped, "reason").into_iter().map(String::from))
        .collect()
}

fn tar(place: &Place, arguments: &str) {
    Run::of(place.program("tar").args(arguments.split(' '))).expect(0, "");
}

#[test]
fn a_pair_becomes_an_instance_under_its_statement() {
    let place = one_pair();
    place.run(BUILD).expect(0, "1  instance from 1 problem\n");
    let (instance, evidence) = (
        &place.rows("set/instances.jsonl")[0],
        &place.rows("set/evidence.jsonl")[0],
    );
    let prompt = instance["prompt"].as_str().unwrap();
    assert!(
        prompt.contains("Print \"n \\times 1\" unless it is large, up to 10^9.")
            && !prompt.contains("Sample"),
        "{prompt}"
    );
    assert_eq!(
        instance["buggy_prompt"],
        format!("{prompt}n = int(input())\nif n > 3:")
    );
    assert_eq!(instance["canonical_solution"], ACCEPTED.trim_end());
    assert_eq!(
        (
            &evidence["rejected_id"],
            &evidence["accepted_id"],
            &evidence["distance"]
        ),
        (&json!("s1"), &json!("ok0"), &json!(1))
    );
    assert_eq!(
        evidence["change"],
        json!({"family": "submission", "from": "2", "to": "3"})
    );
    assert_eq!(
        evidence["failing_test"],
        json!({"test": "sample 1", "input": "3\n", "expected": "0\n", "actual": "3\n"})
    );
    assert_eq!(evidence["tests"], json!(["sample 1", "sample 2"]));
}

#[test]
fn the_pairs_of_one_accepted_program_share_one_run_of_it() {
    let accepted = ACCEPTED.replace(
        "n = 0",
        "__import__('time').sleep(0.3) or print(open('/dev/urandom', 'rb').read(16))",
    );
    let rejected =
        ["3", "4", "5", "6"].map(|limit| (format!("s{limit}"), ACCEPTED.replace('2', limit)));
    let place = codenet(
        &rejected
            .each_ref()
            .map(|(id, code)| (&**id, "Wrong Answer", code.as_bytes(), &*accepted)),
    );
    place.ok(&format!("{BUILD} --no-cache --jobs 4"));
    let dropped = place.rows("set/dropped.jsonl");
    assert!(
        dropped[0]["failing_test"]["actual"]
            .as_str()
            .unwrap()
            .starts_with('b'),
        "{dropped:?}"
    );
    assert_eq!(
        dropped
            .iter()
            .filter(|row| row["failing_test"] == dropped[0]["failing_test"])
            .count(),
        4
    );
}

#[test]
fn a_problem_whose_programs_come_near_the_time_limit_is_named() {
    let slow = ACCEPTED.replace(
        "n = 0",
        "while __import__('time').process_time() < 0.3: n = 0",
    );
    let note = "p00001 took over half their time limit";
    codenet(&[("s1", "Wrong Answer", REJECTED.as_bytes(), &slow)])
        .run(BUILD)
        .expect(0, note);
    assert!(!one_pair().run(BUILD).stderr.contains("time limit"));
}

#[test]
fn an_exclusion_whose_prefixes_stay_in_under_another_key_is_named() {
    let other = REJECTED.replace("n = 0", "n = 00");
    let place = codenet(&[
        ("s1", "Wrong Answer", REJECTED.as_bytes(), ACCEPTED),
        ("s2", "Runtime Error", other.as_bytes(), ACCEPTED),
    ]);
    place.ok(BUILD);
    let [kept, twin] = ["evidence", "dropped"]
        .map(|file| place.rows(&format!("set/{file}.jsonl"))[0]["key"].clone());
    let (exclude, keep) = (
        json!({"key": twin, "decision": "exclude"}),
        json!({"key": kept, "decision": "keep"}),
    );
    place.write_rows("set/decisions.jsonl", std::slice::from_ref(&exclude));
    let warning = format!("has the same prefixes as {}", kept.as_str().unwrap());
    for options in ["", "--no-rule runtime_error"] {
        place.run(&format!("{BUILD} {options}")).expect(0, &warning);
    }
    place.write_rows("set/decisions.jsonl", &[exclude, keep]);
    assert!(!place.ok(BUILD).stderr.contains("same prefixes"));
}

#[test]
fn each_way_to_fail_has_its_reason() {
    let with = |from: &str, to: &str| ACCEPTED.replace(from, to);
    let cases = [
        (
            "duplicate",
            "Wrong Answer",
            format!("{REJECTED}# again"),
            ACCEPTED.to_owned(),
        ),
        (
            "judge_fault",
            "Judge Not Available",
            with("2", "4"),
            ACCEPTED.into(),
        ),
        (
            "runtime_error",
            "Runtime Error",
            with("2", "m"),
            ACCEPTED.into(),
        ),
        (
            "python2",
            "Wrong Answer",
            REJECTED.into(),
            with("print(n)", "print n"),
        ),
        (
            "system_call",
            "Wrong Answer",
            with("print(n)", "exit(n)"),
            ACCEPTED.into(),
        ),
        (
            "same_prefix",
            "Wrong Answer",
            with("= 0", "= 1"),
            ACCEPTED.into(),
        ),
        (
            "distance",
            "Wrong Answer",
            with("2", "21111111111111111111"),
            with("2", ""),
        ),
        (
            "no_bug_in_prefix",
            "Wrong Answer",
            format!("{ACCEPTED}print(1)\nprint(2)"),
            ACCEPTED.into(),
        ),
        (
            "no_control_flow",
            "Wrong Answer",
            "n = 1\nprint(n)".into(),
            "n = int(input())\nprint(n % 3)".into(),
        ),
        (
            "renaming",
            "Wrong Answer",
            "m = int(input())\nif m > 2:\n    m = 1\nprint(m)".into(),
            ACCEPTED.into(),
        ),
        (
            "syntax_error",
            "Wrong Answer",
            with("2:", "3"),
            ACCEPTED.into(),
        ),
        (
            "accepted_fails",
            "Wrong Answer",
            REJECTED.into(),
            with("= 0", "= __import__('no_such_module')"),
        ),
        (
            "rejected_passes",
            "Wrong Answer",
            with("> 2", ">= 3"),
            ACCEPTED.into(),
        ),
        (
            "splice_syntax_error",
            "Wrong Answer",
            "n = int(input())\nif n > 2: 0\nn = 0\nprint(n)".into(),
            ACCEPTED.into(),
        ),
        (
            "splice_passes",
            "Wrong Answer",
            with("> 2", ">= 3").replace("= 0", "= 1"),
            ACCEPTED.into(),
        ),
        (
            "prefix_is_solution",
            "Wrong Answer",
            "print(int(input()) % 4)\npass".into(),
            "print(int(input()) % 3)\npass".into(),
        ),
        (
            "undecodable",
            "Wrong Answer",
            "\u{0}".into(),
            ACCEPTED.into(),
        ),
        (
            "missing_file",
            "Wrong Answer",
            String::new(),
            ACCEPTED.into(),
        ),
    ];
    let names: Vec<_> = (0..cases.len())
        .map(|index| format!("s{index:02}"))
        .collect();
    let mut pairs = vec![
        ("s", "Wrong Answer", REJECTED.as_bytes(), ACCEPTED),
        ("latin", "Wrong Answer", b"# \xe9", ACCEPTED),
    ];
    pairs.extend(
        cases
            .iter()
            .zip(&names)
            .map(|((_, status, rejected, accepted), name)| {
                (&**name, *status, rejected.as_bytes(), &**accepted)
            }),
    );
    let place = codenet(&pairs);
    fs::remove_file(place.path("net/data/p00001/Python/s17.py")).unwrap();
    place
        .run(BUILD)
        .expect(0, "1 accepted program fails for want of no_such_module (1)");
    let expected = names
        .iter()
        .cloned()
        .zip(cases.iter().map(|case| case.0.to_owned()));
    assert_eq!(
        reasons(&place),
        expected
            .chain([("latin".into(), "undecodable".into())])
            .collect()
    );

    place.ok(&format!("{BUILD} --recipe wide --max-distance 21"));
    let wide = reasons(&place);
    for kept in ["s02", "s05", "s08"] {
        assert!(!wide.contains_key(kept), "{wide:?}");
    }
    assert_eq!(wide["s06"], "syntax_error");
}

#[test]
fn an_archive_in_any_order_and_a_resaved_table_give_the_same_rows() {
    let place = one_pair();
    place.ok(BUILD);
    let rows = |options: &str| {
        place.ok(&format!("build fixeval --out other {options}"));
        assert_eq!(
            place.read("other/evidence.jsonl"),
            place.read("set/evidence.jsonl")
        );
        assert_eq!(
            place.read("other/instances.jsonl"),
            place.read("set/instances.jsonl")
        );
    };
    tar(
        &place,
        "czf first.tar.gz net/data net/metadata net/problem_descriptions",
    );
    tar(
        &place,
        "cPf second.tar --transform s,^net,../../escape, net/problem_descriptions net/metadata net/data",
    );
    rows("--codenet first.tar.gz --jobs 1");
    rows("--codenet second.tar --jobs 9 --no-cache");
    for table in ["net/metadata/p00001.csv", "net/metadata/problem_list.csv"] {
        place.write(
            table,
            format!(
                "\u{feff}{}",
                place
                    .read(table)
                    .replace(',', ";")
                    .replace('\n', "\r\n;;;\r\n\r\n")
            ),
        );
    }
    rows("--codenet net");
}

#[test]
fn a_cut_off_archive_or_table_is_named() {
    let place = one_pair();
    tar(&place, "czf whole.tar.gz net");
    tar(
        &place,
        "cf whole.tar net/metadata/problem_list.csv net/problem_descriptions",
    );
    for (name, whole, length) in [
        ("cut.tar.gz", "whole.tar.gz", 400),
        ("cut.tar", "whole.tar", 1024),
    ] {
        place.write(name, &fs::read(place.path(whole)).unwrap()[..length]);
        place
            .run(&format!("build fixeval --codenet {name}"))
            .expect(2, &format!("{name}: the archive is cut off"));
    }
    place.write(
        "net/metadata/p00001.csv",
        place
            .read("net/metadata/p00001.csv")
            .strip_suffix(" Answer,\n")
            .unwrap(),
    );
    place
        .run(BUILD)
        .expect(2, "p00001.csv, line 3: the row is cut off");
}

#[test]
fn a_problem_without_tests_is_dropped_and_judge_tests_are_found_by_rule() {
    let place = one_pair();
    place.write(
        "net/problem_descriptions/p00001.html",
        PAGE.split("<h3>Sample").next().unwrap(),
    );
    place.ok(BUILD);
    assert_eq!(reasons(&place)["s1"], "no_tests");
    place.write("judge/abc300/A/in/big.txt", "3\n");
    place
        .run(&format!("{BUILD} --tests judge"))
        .expect(0, "no problem has judge tests");
    place.write("judge/abc200/A/in/big.txt", "3\n");
    place.write("judge/abc200/A/out/big.txt", "0\n");
    place
        .run(&format!("{BUILD} --tests judge"))
        .expect(0, "1  instance ");
    assert_eq!(
        place.rows("set/tests.jsonl"),
        [json!({"task_id": "p00001", "name": "big.txt", "input": "3\n", "output": "0\n"})]
    );
}

#[test]
fn files_of_pairs_are_recognised_and_need_only_statements() {
    let place = one_pair();
    let tokens = |limit: &str| {
        format!(
            "n = int ( input ( ) ) NEW_LINE if n > {limit} : NEW_LINE INDENT n = 0 NEW_LINE DEDENT print ( n ) NEW_LINE"
        )
        .split(' ')
        .map(String::from)
        .collect::<Vec<_>>()
    };
    let tokenised = json!([{"src_id": "p00001_s1", "tgt_id": "p00001_ok0", "src": tokens("4"), "tgt": tokens("2"), "src_verdict": "Wrong Answer"}]);
    place.write("tokens", tokenised.to_string());
    let row = json!({"problem_id": "p00001", "buggy_submission_id": 1, "fixed_submission_id": 2, "buggy_code": REJECTED, "fixed_code": ACCEPTED});
    place.write(
        "rows",
        [
            row.to_string().as_bytes(),
            b"\n",
            &row.to_string()
                .replace("mine", "@")
                .bytes()
                .map(|byte| if byte == b'@' { 0xe9 } else { byte })
                .collect::<Vec<_>>(),
        ]
        .concat(),
    );
    let changed_to = |options: &str, note: &str| {
        place
            .run(&format!("build fixeval --out set {options}"))
            .expect(0, note);
        place.rows("set/evidence.jsonl")[0]["change"]["to"].clone()
    };
    assert_eq!(
        changed_to(
            "--pairs rows --codenet net/problem_descriptions",
            "2 pairs have no dates"
        ),
        "3"
    );
    assert_eq!(reasons(&place)["1"], "undecodable");
    assert_eq!(
        changed_to(
            "--pairs tokens --codenet net/problem_descriptions",
            "not_last_rejection"
        ),
        "4"
    );
    assert_eq!(
        changed_to("--pairs tokens --codenet net", ""),
        "3",
        "CodeNet's own text comes first"
    );
    place.write(
        "tokens",
        tokenised.to_string().replace("Wrong Answer", "WA"),
    );
    place
        .run("build fixeval --codenet net/problem_descriptions --pairs tokens")
        .expect(0, "line 1: \"WA\" is not one of");
    place.write("rows", row.to_string().replace("fixed_code", "code"));
    place
        .run("build fixeval --codenet net --pairs rows")
        .expect(2, "rows, line 1: missing field `fixed_code`");
    place
        .run("build fixeval --codenet net/problem_descriptions")
        .expect(2, "statements alone need --pairs");
}

#[test]
fn the_sample_builds_offline_and_says_that_it_is_made_up() {
    let place = Place::new();
    place
        .run("build fixeval --sample --out set")
        .expect(0, "made up");
    assert!(
        place.rows("set/instances.jsonl").len() > 1
            && place.read("set/README.md").contains("made up")
    );
}

#[test]
#[ignore = "needs the reference data"]
fn the_real_corpus_yields_what_is_expected_in_each_layout() {
    let place = Place::new();
    let (codenet, tests) = (
        reference("fixeval/codenet_subset.tar.gz"),
        reference("fixeval/atcoder_test_cases.tar.gz"),
    );
    let instances = |options: &str| {
        place.ok(&format!(
            "build fixeval --codenet {codenet} --tests {tests} --out set {options}"
        ));
        place.rows("set/instances.jsonl")
    };
    assert!((50..=100).contains(&instances("").len()));
    let wide = instances("--recipe wide");
    assert!(wide.len() > 500);
    // RunBugRun gives some rejections several partners, where dates give one. So it has these rows and a few more.
    let listed = instances(&format!(
        "--recipe wide --pairs {}",
        reference("fixeval/runbugrun_python_valid.jsonl.gz")
    ));
    let is_listed = |row: &&Value| {
        listed.iter().any(|other| {
            ["clean_prompt", "buggy_prompt"]
                .iter()
                .all(|side| other[side] == row[side])
        })
    };
    assert_eq!(wide.iter().filter(is_listed).count(), wide.len());
    assert!(
        instances(&format!(
            "--recipe wide --pairs {}",
            reference("fixeval/fixeval_python_test.jsonl.gz")
        ))
        .len()
            > 500
    );
}
