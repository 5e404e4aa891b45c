//! Cards, exports and subsets of sets in Java, JavaScript and C++.

use serde_json::{Value, json};

use crate::support::{Exit, Run, Scratch, read_records};

/// Prints `judge.py`'s answer for each `[row, program]` in `cases.jsonl`.
const JUDGE_CASES: &str = "\
    import json, sys; sys.path.insert(0, 'hub'); from judge import passes; \
    print(json.dumps([passes(*json.loads(line)) for line in open('cases.jsonl')]))";

/// `-S` leaves the judge nothing but the standard library.
fn run_judge(scratch: &Scratch, cases: &[Value]) -> Run {
    scratch.write_rows("cases.jsonl", cases);
    scratch.run_program("python3", &["-S", "-B", "-c", JUDGE_CASES])
}

/// Each case is the verdict to expect, a row and a program.
#[track_caller]
fn assert_verdicts(scratch: &Scratch, cases: &[(bool, &Value, &str)]) {
    let asked = Vec::from_iter(cases.iter().map(|(_, row, program)| json!([row, program])));
    let run = run_judge(scratch, &asked).expect_exit(Exit::Done);
    let verdicts: Vec<bool> = serde_json::from_str(&run.stdout).unwrap();
    for ((expected, _, program), verdict) in cases.iter().zip(verdicts) {
        assert_eq!(verdict, *expected, "{program}");
    }
}

/// Builds `set` from one problem, exports it to `hub`, and returns the first row there.
fn export_function(
    scratch: &Scratch,
    language: &str,
    [prompt, solution, test]: [&str; 3],
) -> Value {
    let problem = json!({
        "task_id": "P/0",
        "language": language,
        "entry_point": "f",
        "prompt": prompt,
        "canonical_solution": solution,
        "test": test,
    });
    scratch.write_rows("inputs/problems.jsonl", &[problem]);
    scratch.run_ok("build humaneval --input inputs/problems.jsonl --out set");
    scratch.run_ok("export set --format hub --license mit --out hub");

    // The judge must compile and run with the flags that have proved the rows.
    let code = "import sys; sys.path.insert(0, 'hub'); import judge; \
                print(*(value for name, value in vars(judge).items() if name.endswith('_FLAGS')), sep='\\n')";
    let known = scratch
        .run_program_ok("python3", &["-B", "-c", code])
        .stdout;
    let manifest = scratch.json("set/manifest.json");
    for flags in manifest["toolchains"][language]["flags"]
        .as_object()
        .unwrap()
        .values()
    {
        let flags = flags.as_str().unwrap();
        assert!(
            flags.is_empty() || known.lines().any(|line| line == flags),
            "{flags}"
        );
        assert!(scratch.read("set/README.md").contains(flags));
    }
    for card in ["set/README.md", "hub/README.md"] {
        let card = scratch.read(card);
        assert!(card.contains(&format!("\ntags: [code, {language}]\n")));
        assert!(card.contains("## How the rows were proved"));
        assert!(!card.contains("on Python") && !card.contains("check(candidate)"));
    }
    read_records(&scratch.path("hub/data/test.parquet")).remove(0)
}

/// The clean program and the buggy one.
fn programs_of(row: &Value) -> [String; 2] {
    ["clean_prompt", "buggy_prompt"].map(|prefix| {
        [&row[prefix], &row["suffix"]]
            .map(|text| text.as_str().unwrap())
            .concat()
    })
}

/// A contest's row whose one test has the input 3 and the answer 6.
fn contest(language: &str) -> Value {
    json!({
        "task_id": "p0",
        "prompt": "",
        "canonical_solution": "",
        "entry_point": "",
        "test": format!("// bugsmith: {language}\n"),
        "time_limit_ms": 5000,
        "tests": [{"name": "a", "input": "3\n", "output": "6\n"}],
        "comparison": {"absolute_error": null, "relative_error": null, "any_case": false},
    })
}

/// The `row` with a solution that starts with this `import`.
fn assert_missing_library_is_named(scratch: &Scratch, row: &Value, import: &str, name: &str) {
    let mut row = row.clone();
    row["prompt"] = format!("{import}\n{}", row["prompt"].as_str().unwrap()).into();
    let program = [&row["prompt"], &row["canonical_solution"]]
        .map(|it| it.as_str().unwrap())
        .concat();
    let run = run_judge(scratch, &[json!([row, program])]);
    let message = format!("MissingError: P/0 needs the library {name}");
    assert!(run.stderr.contains(&message), "{}", run.stderr);
}

#[test]
#[ignore = "needs a JDK"]
fn the_judge_runs_java_as_we_do() {
    let scratch = Scratch::new();
    let row = export_function(
        &scratch,
        "java",
        [
            "public class Solution {\n    static int f(int n) {\n",
            "        int m = n + 1;\n        return m;\n    }\n}\n",
            "import java.util.Objects;\npublic class Check {\n    public static void main(String[] words) {\n        \
         assert Objects.equals(Solution.f(1), 2);\n    }\n}\n",
        ],
    );
    let [clean, buggy] = programs_of(&row);
    let exits = "class Solution { static int f(int n) { System.exit(0); return 2; } }";
    let own_main = "class Solution { static int f(int n) { return 0; } public static void main(String[] w) {} }";
    let deep = "public class Any { static int down(int n) { return n == 0 ? 0 : 1 + down(n - 1); }
        public static void main(String[] words) { assert false; down(500000);
        new Thread(() -> System.out.println(2 * new java.util.Scanner(System.in).nextInt())).start(); } }";

    assert_verdicts(
        &scratch,
        &[
            (true, &row, &clean),
            (false, &row, &buggy),
            (false, &row, exits),
            (false, &row, own_main),
            (true, &contest("java"), deep),
        ],
    );
    assert_missing_library_is_named(&scratch, &row, "import org.absent.Thing;", "org.absent");
}

#[test]
#[ignore = "needs node"]
fn the_judge_runs_javascript_as_we_do() {
    let scratch = Scratch::new();
    let row = export_function(
        &scratch,
        "javascript",
        [
            "const f = (n) => {\n",
            "  const m = n + 1\n  return m\n}\n",
            "console.assert(Math.abs(f(1)) === 2)\n",
        ],
    );
    let [clean, buggy] = programs_of(&row);
    let mut hasty = row.clone();
    hasty["time_limit_ms"] = 100.into();
    let seeded =
        "const f = () => (Math.random() === ((48271 * 16807) % 2147483647) / 2147483647 ? 2 : 0)";
    let doubles = "console.log(2 * require('fs').readFileSync('/dev/stdin', 'utf8'))";

    assert_verdicts(
        &scratch,
        &[
            (true, &row, &clean),
            (false, &row, &buggy),
            (true, &row, seeded),
            (true, &row, "const f = () => '}'.replace(/}/, '2')"),
            (false, &row, "const f = () => process.exit(0)"),
            (false, &row, "return () => {}"),
            (false, &row, "const f = () => 0; console.assert = () => {}"),
            (false, &row, "const f = () => 0; Math.abs = () => 2"),
            (false, &row, "const f = require('absent')"),
            (false, &hasty, "const f = () => { for (;;); }"),
            (true, &contest("javascript"), doubles),
            (
                false,
                &contest("javascript"),
                "console.log(6); process.exit(1)",
            ),
        ],
    );
    assert_missing_library_is_named(&scratch, &row, "require('absent');", "absent");

    let without_path = format!("import os; os.environ['PATH'] = 'nowhere'; {JUDGE_CASES}");
    let run = scratch.run_program("python3", &["-B", "-c", &without_path]);
    assert!(run.stderr.contains("MissingError: node is not on the PATH"));
}

#[test]
#[ignore = "needs g++"]
fn the_judge_runs_cpp_as_we_do() {
    let scratch = Scratch::new();
    let row = export_function(
        &scratch,
        "cpp",
        [
            "int f(int n) {\n",
            "    int m = std::max(n, 0) + 1;\n    return m;\n}\n",
            "int main() {\n    assert(f(1) == 2);\n}\n",
        ],
    );
    let [clean, buggy] = programs_of(&row);
    let with_main = |body: &str| {
        format!(
            "#include <cstdio>\nint main() {{ int n; scanf(\"%d\", &n); {body} printf(\"%d\", 2 * n); }}"
        )
    };
    let large_stack = with_main("volatile char all[100 << 20]; all[n] = 1;");
    let overflows = with_main("volatile int most = 2147483647; most = most + n;");
    let slow_unless_optimised = with_main("for (long long i = 0; i < 1LL << 50; i++);");
    let mut hasty = contest("cpp");
    hasty["time_limit_ms"] = 100.into();

    assert_verdicts(
        &scratch,
        &[
            (true, &row, &clean),
            (false, &row, &buggy),
            (false, &row, "int f(int n) { exit(0); }"),
            (false, &row, "#define f(n) 2"),
            (true, &contest("cpp"), &large_stack),
            (false, &contest("cpp"), &overflows),
            (true, &hasty, &slow_unless_optimised),
        ],
    );
    assert_missing_library_is_named(&scratch, &row, "#include <absent.h>", "absent.h");
}

#[test]
#[ignore = "needs node"]
fn pairs_keep_their_language_in_a_subset_and_on_the_hub() {
    let scratch = Scratch::new();
    let program = |factor: u32| {
        format!(
            "const text = require('fs').readFileSync('/dev/stdin', 'utf8');\nconst m = {factor} * text;\n\
             const answer = String(m);\nconsole.log(answer);\n"
        )
    };
    let pair = json!({
        "id": 1,
        "problem_id": "double",
        "language": "javascript",
        "buggy_code": program(3),
        "fixed_code": program(2),
    });
    let tests = json!([{"input": "3\n", "output": "6\n"}, {"input": "4\n", "output": "8\n"}]);
    scratch.write_rows("inputs/pairs.jsonl", &[pair]);
    scratch.write_rows(
        "inputs/tests.jsonl",
        &[json!({"problem_id": "double", "tests": tests})],
    );
    scratch.run_ok(
        "build fixeval --language javascript --recipe wide --no-statements \
         --pairs inputs/pairs.jsonl --tests inputs/tests.jsonl --out set",
    );

    scratch.run_ok("subset set --size 1 --out part");
    scratch.run_ok("export part --format hub --out hub");

    for card in ["set/README.md", "part/README.md", "hub/README.md"] {
        let card = scratch.read(card);
        for text in [
            "# bugsmith-pairs-javascript-wide\n",
            " on node ",
            "**No statements.**",
        ] {
            assert!(card.contains(text), "{text}");
        }
        assert!(!card.contains("CodeNet") && !card.contains("docstring"));
    }
    assert!(
        scratch
            .read("hub/README.md")
            .starts_with("---\nlicense: unknown\n")
    );
    let row = read_records(&scratch.path("hub/data/test.parquet")).remove(0);
    assert_eq!(row["test"], "// bugsmith: javascript\n");
    let [clean, buggy] = programs_of(&row);
    assert_verdicts(&scratch, &[(true, &row, &clean), (false, &row, &buggy)]);
    scratch.run_ok("verify hub");
    scratch.run_ok("rebuild hub --inputs inputs --out again");
}
