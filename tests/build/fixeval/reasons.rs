//! Why pairs are dropped.

use std::collections::BTreeMap;
use std::fs;

use super::{ACCEPTED, BUILD, Pair, REJECTED, drop_reasons, with_codenet};
use crate::support::Exit;

/// A pair, and the reason for which the `paper` recipe drops it.
struct Case {
    reason: &'static str,
    pair: Pair,
}

/// [`ACCEPTED`] with one text replaced.
fn edited(from: &str, to: &str) -> String {
    ACCEPTED.replace(from, to)
}

fn one_case_for_each_reason() -> Vec<Case> {
    vec![
        Case {
            reason: "duplicate",
            pair: Pair::new("s00", format!("{REJECTED}# again")),
        },
        Case {
            reason: "judge_fault",
            pair: Pair::new("s01", edited("2", "4")).with_status("Judge Not Available"),
        },
        Case {
            reason: "runtime_error",
            pair: Pair::new("s02", edited("2", "m")).with_status("Runtime Error"),
        },
        Case {
            reason: "python2",
            pair: Pair::new("s03", REJECTED).with_accepted(edited("print(n)", "print n")),
        },
        Case {
            reason: "system_call",
            pair: Pair::new("s04", edited("print(n)", "exit(n)")),
        },
        Case {
            reason: "same_prefix",
            pair: Pair::new("s05", edited("= 0", "= 1")),
        },
        Case {
            reason: "distance",
            pair: Pair::new("s06", edited("2", "21111111111111111111"))
                .with_accepted(edited("2", "")),
        },
        Case {
            reason: "no_bug_in_prefix",
            pair: Pair::new("s07", format!("{ACCEPTED}print(1)\nprint(2)")),
        },
        Case {
            reason: "no_control_flow",
            pair: Pair::new("s08", "n = 1\nprint(n)")
                .with_accepted("n = int(input())\nprint(n % 3)"),
        },
        Case {
            reason: "renaming",
            pair: Pair::new("s09", "m = int(input())\nif m > 2:\n    m = 1\nprint(m)"),
        },
        Case {
            reason: "syntax_error",
            pair: Pair::new("s10", edited("2:", "3")),
        },
        Case {
            reason: "accepted_fails",
            pair: Pair::new("s11", REJECTED)
                .with_accepted(edited("= 0", "= __import__('no_such_module')")),
        },
        Case {
            reason: "rejected_passes",
            pair: Pair::new("s12", edited("> 2", ">= 3")),
        },
        Case {
            reason: "splice_syntax_error",
            pair: Pair::new("s13", "n = int(input())\nif n > 2: 0\nn = 0\nprint(n)"),
        },
        Case {
            reason: "splice_passes",
            pair: Pair::new("s14", edited("> 2", ">= 3").replace("= 0", "= 1")),
        },
        Case {
            reason: "accepted_fails",
            pair: Pair::new("s18", REJECTED)
                .with_status("Query Limit Exceeded")
                .with_accepted(edited("= 0", "= 7")),
        },
        Case {
            reason: "prefix_is_solution",
            pair: Pair::new("s15", "print(int(input()) % 4)\npass")
                .with_accepted("print(int(input()) % 3)\npass"),
        },
        Case {
            reason: "undecodable",
            pair: Pair::new("s16", "\u{0}"),
        },
        Case {
            reason: "undecodable",
            pair: Pair::new("latin", b"# \xe9"),
        },
        Case {
            reason: "missing_file",
            // The test removes this one's file.
            pair: Pair::new("s17", ""),
        },
    ]
}

#[test]
fn each_way_to_fail_has_its_reason() {
    // The first pair is kept, and is the one that the duplicate repeats.
    let mut pairs = vec![Pair::new("s", REJECTED)];
    let mut expected = BTreeMap::new();
    for Case { reason, pair } in one_case_for_each_reason() {
        expected.insert(pair.rejected_id.clone(), reason.to_owned());
        pairs.push(pair);
    }
    let scratch = with_codenet(&pairs);
    fs::remove_file(scratch.path("net/data/p00001/Python/s17.py")).unwrap();

    let warning = "1 accepted program fails for want of no_such_module (1)";
    scratch.run(BUILD).expect(Exit::Done, warning);
    assert_eq!(drop_reasons(&scratch), expected);

    scratch.run_ok(&format!("{BUILD} --recipe wide --max-distance 21"));
    let wide = drop_reasons(&scratch);
    for kept in ["s02", "s05", "s08"] {
        assert!(!wide.contains_key(kept), "{wide:?}");
    }
    assert_eq!(wide["s06"], "syntax_error");
}
