//! A splice must fail for its bug: `wide` drops a pair whose halves are at odds, and `plus` mends
//! it.

use super::{BUILD, Pair, drop_reasons, with_codenet};
use crate::support::Scratch;

/// The statement's samples turn 3 into 0, and 2 into 2.
struct Case {
    rejected: &'static str,
    accepted: &'static str,
    /// Why `wide` drops the pair.
    reason: &'static str,
    /// In `plus`: how the buggy prefix ends, and the suffix.
    prefix_end: &'static str,
    suffix: &'static str,
}

const CASES: [Case; 5] = [
    Case {
        rejected: "n = int(input())\nprint(n - 4 if n > 2 else n)",
        accepted: "n = int(input())\nprint(n - 3 if n > 2 else n)",
        reason: "last_line",
        prefix_end: "print(n - 4",
        suffix: " if n > 2 else n)",
    },
    // A line is missing.
    Case {
        rejected: "n = int(input())\nm = n\nk = m\nprint(k)",
        accepted: "n = int(input())\nm = n\nm %= 3\nk = m\nprint(k)",
        reason: "no_bug_in_prefix",
        prefix_end: "m = n\nk = m",
        suffix: "\nprint(k)",
    },
    // The two indent differently.
    Case {
        rejected: "n = int(input())\nif n > 2:\n  m = 1\n  n = m\nm = n\nprint(m)",
        accepted: "n = int(input())\nif n > 2:\n    m = 0\n    n = m\nm = n\nprint(m)",
        reason: "splice_syntax_error",
        prefix_end: "\n  m = 1",
        suffix: "\n  n = m\nm = n\nprint(m)",
    },
    // A harmless line more makes the half cut lose `n += 1`.
    Case {
        rejected: "k = 0\nn = int(input()) - 1\nn += 1\nn %= 4\nprint(n)",
        accepted: "n = int(input()) - 1\nn += 1\nn %= 3\nprint(n)",
        reason: "misaligned_cut",
        prefix_end: "n %= 4",
        suffix: "\nprint(n)",
    },
    // The author renamed a variable as well.
    Case {
        rejected: "n = int(input())\nr = n % 4\nk = r\nprint(k)",
        accepted: "n = int(input())\nrest = n % 3\nk = rest\nprint(k)",
        reason: "misaligned_names",
        prefix_end: "r = n % 4",
        suffix: "\nk = r\nprint(k)",
    },
];

fn with_pair(rejected: &str, accepted: &str) -> Scratch {
    with_codenet(&[Pair::new("s1", rejected).with_accepted(accepted)])
}

#[test]
fn plus_keeps_the_bugs_that_wide_cannot_cut() {
    for case in CASES {
        let scratch = with_pair(case.rejected, case.accepted);
        scratch.run_ok(&format!("{BUILD} --recipe wide"));
        assert_eq!(
            drop_reasons(&scratch)["s1"],
            case.reason,
            "{}",
            case.rejected
        );
        let key = scratch.rows("set/dropped.jsonl")[0]["key"].clone();

        scratch.run_ok(&format!("{BUILD} --recipe plus"));

        let instance = &scratch.rows("set/instances.jsonl")[0];
        let buggy = instance["buggy_prompt"].as_str().unwrap();
        assert!(buggy.ends_with(case.prefix_end), "{buggy}");
        let evidence = &scratch.rows("set/evidence.jsonl")[0];
        assert_eq!(evidence["suffix"], case.suffix);
        assert_eq!(evidence["verdict"], "fail");
        assert_eq!(evidence["key"], key);
        scratch.run_ok("verify set");
    }
}

#[test]
fn a_prefix_that_could_go_on_as_right_code_is_not_buggy() {
    for (wrong, right) in [("n", "n % 3"), ("n + 3", "(n + 3) % 3")] {
        let program = |answer| format!("n = int(input())\nprint({answer})");
        let scratch = with_pair(&program(wrong), &program(right));

        scratch.run_ok(&format!("{BUILD} --recipe plus"));

        assert_eq!(drop_reasons(&scratch)["s1"], "last_line", "{wrong}");
    }
}

#[test]
fn a_name_that_only_the_fix_needs_is_no_bug_of_the_prefix() {
    let scratch = with_pair(
        "import re\nn = int(input())\nm = n % 4\nprint(m)",
        "import math\nn = int(input())\nm = int(math.fmod(n, 3))\nprint(m)",
    );

    scratch.run_ok(&format!("{BUILD} --recipe wide"));

    assert_eq!(drop_reasons(&scratch)["s1"], "misaligned_names");
}

#[test]
fn a_name_that_the_author_forgot_to_define_is_a_bug() {
    let scratch = with_pair(
        "import re\nn = int(input())\nm = math.floor(n % 3)\nprint(m)",
        "import math\nn = int(input())\nm = math.floor(n % 3)\nprint(m)",
    );

    scratch.run_ok(&format!("{BUILD} --recipe wide"));

    assert_eq!(scratch.rows("set/evidence.jsonl")[0]["verdict"], "error");
}

#[test]
fn only_plus_has_the_constraints_that_a_statement_leans_on() {
    let scratch = super::with_one_pair();
    let constraints = "<h3>Constraints</h3><p>n is 2 or 3.</p><h3>Input</h3>";
    scratch.replace_in(
        "net/problem_descriptions/p00001.html",
        "<h3>Input</h3>",
        constraints,
    );

    for (recipe, has_them) in [("wide", false), ("plus", true)] {
        scratch.run_ok(&format!("{BUILD} --recipe {recipe}"));
        let prompt = scratch.rows("set/instances.jsonl")[0]["prompt"].clone();
        assert_eq!(
            prompt
                .as_str()
                .unwrap()
                .contains("Constraints:\nn is 2 or 3."),
            has_them
        );
    }
}
