//! Pairs of contest programs.

use serde_json::{Value, json};

use super::in_each_language;
use crate::support::{Exit, Scratch, column};

const STATEMENT: &str = "<span class=\"lang-en\"><p>Score : 100 points</p>\
    <section><h3>Problem Statement</h3><p>Print \\underline{N}, or 0 if N is over 7. */</p></section>\
    <section><h3>Constraints</h3><ul><li><var>1 \\leq N \\leq 12</var></li><li><var>N</var> is an integer.</li></ul></section>\
    <section><h3>Input</h3><p>Input is given from Standard Input in the following format:</p><pre><var>N</var>\n</pre></section>\
    <section><h3>Sample Input 1</h3><pre>1\n</pre></section><section><h3>Sample Output 1</h3><pre>1\n</pre></section>\
    <section><h3>Sample Input 2</h3><pre>12\n</pre></section><section><h3>Sample Output 2</h3><pre>0\n</pre></section></span>";
const BUILD: &str = "build fixeval --codenet codenet --recipe plus";

/// The accepted program, written as people write it, with CodeNet's folder and ending for it.
fn accepted(language: &str) -> (&str, &str, &str) {
    match language {
        "java" => (
            "import java.util.*;\npublic class Main implements Runnable {\n  public static void main(String[] a) {\n    \
             new Thread(null, new Main(), \"\", 1 << 26).start();\n  }\n  public void run() {\n    Scanner in = new Scanner(System.in);\n    \
             int n = in.nextInt();\n    in.close();\n    if (n > 7) { // too large\n      n = 0;\n    }\n    System.out.println(n);\n  }\n}\n",
            "Java",
            "java",
        ),
        "javascript" => (
            "let text = ''\nprocess.stdin.on('data', (part) => { text += part })\nprocess.stdin.on('end', () => {\n  n = +text\n  \
             if (n > 7) {\n    n = 0\n  }\n  console.log(n)\n})\n",
            "JavaScript",
            "js",
        ),
        "cpp" => (
            "#include <cstdio>\nint main() {\n  int n;\n  scanf(\"%d\", &n);\n  if (n > 7) {\n    n = 0;\n  }\n  printf(\"%d\\n\", n);\n}\n",
            "C++",
            "cpp",
        ),
        _ => (
            "n = int(input())\nprint(0 if n > 7 else n)\n",
            "Python",
            "py",
        ),
    }
}

/// A CodeNet with a pair in this `language`, whose bug no sample shows, and a program in Python.
fn with_codenet(language: &str) -> Scratch {
    let scratch = Scratch::new();
    let mut metadata = "submission_id,user_id,date,language,original_language,status\n".to_owned();
    let wrong = accepted(language).0.replace("n > 7", "n >= 7");
    let submissions = [
        (language, "u1", "Wrong Answer"),
        (language, "u1", "Accepted"),
        ("python", "u2", "Accepted"),
    ];
    for (number, (language, user, status)) in submissions.into_iter().enumerate() {
        let (right, folder, ending) = accepted(language);
        let code = if status == "Accepted" { right } else { &wrong };
        scratch.write(
            &format!("codenet/data/p00001/{folder}/s{number}.{ending}"),
            code,
        );
        metadata += &format!("s{number},{user},{number},{folder},{folder} (3),{status}\n");
    }
    scratch.write("codenet/metadata/p00001.csv", metadata);
    scratch.write("codenet/problem_descriptions/p00001.html", STATEMENT);
    scratch
}

in_each_language!(a_generated_test_on_which_python_votes_proves_a_pair);
fn a_generated_test_on_which_python_votes_proves_a_pair(language: &str) {
    let scratch = with_codenet(language);
    scratch.run_ok(&format!(
        "{BUILD} --language {language} --min-users 2 --out set"
    ));

    let evidence = &scratch.rows("set/evidence.jsonl")[0];
    assert_eq!(evidence["failing_test"]["input"], "7\n");
    assert_eq!(evidence["change"]["kind"], "bound");
    let tests = scratch.rows("set/tests.jsonl");
    assert_eq!(tests.last().unwrap()["agreed"].as_array().unwrap().len(), 2);
    assert_eq!(
        scratch.json("set/manifest.json")["settings"]["voters"],
        json!(["python"])
    );
    scratch
        .run("rebuild set --inputs . --out again")
        .expect(Exit::Done, "Every file of rows has the hash");

    let id = &evidence["instance_id"];
    let samples = ["clean", "buggy"]
        .map(|mode| json!({"instance_id": id, "mode": mode, "completion": evidence["suffix"]}));
    scratch.write_rows("samples.jsonl", &samples);
    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");
    assert_eq!(
        column(&scratch.rows("scores/results.jsonl"), "verdict"),
        ["pass", "fail"]
    );
}

#[test]
#[ignore = "needs a JDK"]
fn fixevals_tokens_make_java() {
    let scratch = with_codenet("python");
    let tokens = |bound: &str| {
        let code = format!(
            "class Main {{ public static void main ( String [ ] a ) {{ int n = new java . util . Scanner ( System . in ) . nextInt ( ) ; \
             if ( n > {bound} ) {{ n = 0 ; }} System . out . println ( n ) ; }} }}"
        );
        Vec::from_iter(code.split(' ').map(str::to_owned))
    };
    let pair = json!({
        "src_id": "p00001_s8", "src": tokens("70"), "src_verdict": "Wrong Answer",
        "tgt_id": "p00001_s9", "tgt": tokens("7"), "lang": "java",
    });
    scratch.write_rows("pairs.jsonl", &[pair]);
    let build = "build fixeval --codenet codenet --pairs pairs.jsonl --recipe wide --out set";

    scratch.run(build).expect(
        Exit::BadInput,
        "holds no active pair in Python; see --language",
    );
    scratch.run_ok(&format!("{build} --language java"));

    let row = &scratch.rows("set/instances.jsonl")[0];
    assert!(
        row["buggy_prompt"]
            .as_str()
            .unwrap()
            .ends_with("\n        if (n > 70) {")
    );
}

#[test]
#[ignore = "needs node"]
fn pairs_without_statements_take_their_tests_from_a_file() {
    let scratch = Scratch::new();
    let program = |sum: &str| {
        format!(
            "const n = +require('fs').readFileSync('/dev/stdin', 'utf8')\nconst m = {sum}\nconsole.log(m)\nprocess.exit(0)"
        )
    };
    let pair = |id: u32, problem: &str, fixed: &str| json!({"id": id, "problem_id": problem, "language": 2, "buggy_code": program("n - 1"), "fixed_code": program(fixed)});
    scratch.write_rows(
        "pairs.jsonl",
        &[
            pair(1, "next", "n + 1"),
            pair(2, "larger", "n + 1"),
            pair(3, "larger", "n + 2"),
        ],
    );
    let tests = |problem: &str| -> Value {
        json!({"problem_id": problem, "time_limit": "3s", "tests": [{"input": "1", "output": "2"}]})
    };
    scratch.write_rows("tests.jsonl", &[tests("next"), tests("larger")]);

    scratch.run_ok("build fixeval --language javascript --no-statements --pairs pairs.jsonl --tests tests.jsonl --recipe wide --out set");

    assert_eq!(
        column(&scratch.rows("set/instances.jsonl"), "task_id"),
        ["next"]
    );
    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["several_answers", "accepted_fails"]
    );
    assert_eq!(scratch.rows("set/problems.jsonl")[0]["time_limit_ms"], 3000);
    scratch
        .run("rebuild set --inputs . --out again")
        .expect(Exit::Done, "Every file of rows has the hash");
}

#[test]
#[ignore = "needs node"]
fn codenets_programs_vote_for_listed_pairs_too() {
    let scratch = with_codenet("python");
    let right = accepted("javascript").0;
    let pair = json!({
        "id": 1, "problem_id": "p00001", "language": "javascript",
        "buggy_code": right.replace("n > 7", "n >= 7"), "fixed_code": right,
    });
    scratch.write_rows("pairs.jsonl", &[pair]);

    scratch.run_ok(&format!(
        "{BUILD} --pairs pairs.jsonl --language javascript --min-users 2 --out set"
    ));

    assert_eq!(
        scratch.rows("set/evidence.jsonl")[0]["failing_test"]["input"],
        "7\n"
    );
    scratch
        .run("rebuild set --inputs . --out again")
        .expect(Exit::Done, "Every file of rows has the hash");
}
