//! Pairs on which two runs could disagree. The problem's time limit is half a second.

use super::{ACCEPTED, BUILD, Pair, REJECTED, drop_reasons, with_codenet};
use crate::support::column;

/// [`ACCEPTED`], with a loop of so many steps in its first half.
fn looping(steps: &str) -> String {
    ACCEPTED.replace(
        "if n > 2",
        &format!("for _ in range({steps}): pass\nif n > 2"),
    )
}

#[test]
fn only_a_program_far_past_its_limit_is_wrong_for_being_slow() {
    let scratch = with_codenet(&[
        Pair::new("within", looping("10**6")).with_accepted(looping("1")),
        Pair::new("close", looping("10**7")).with_accepted(looping("1")),
        Pair::new("far", looping("10**9")).with_accepted(looping("1")),
        Pair::new("slow_fix", looping("1+n/2")).with_accepted(looping("10**7")),
    ]);

    scratch.run_ok(&format!("{BUILD} --recipe wide"));

    let reasons = drop_reasons(&scratch);
    assert_eq!(reasons["within"], "rejected_passes");
    assert_eq!(reasons["close"], "too_close_to_call");
    assert_eq!(reasons["slow_fix"], "too_close_to_call");
    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(column(&evidence, "rejected_id"), ["far"]);
    assert_eq!(column(&evidence, "verdict"), ["timeout"]);
}

#[test]
fn a_pair_that_reads_the_clock_is_dropped() {
    let with_clock = |program: &str| format!("import time; time.time()\n{program}\npass\n");
    let pair = Pair::new("s1", with_clock(REJECTED)).with_accepted(with_clock(ACCEPTED));
    let scratch = with_codenet(&[pair]);

    scratch.run_ok(BUILD);

    let dropped = scratch.rows("set/dropped.jsonl");
    assert_eq!(column(&dropped, "reason"), ["unrepeatable"]);
    assert_eq!(
        dropped[0]["failing_test"]["message"],
        "the accepted program: it uses time.time, which differs in every run"
    );
}

#[test]
fn a_suffix_that_is_only_a_comment_is_no_task() {
    let accepted = "print(int(input()) % 3)\n# done\n'''Notes.'''\n";
    let pair = Pair::new("s1", accepted.replace('3', "4")).with_accepted(accepted);
    let scratch = with_codenet(&[pair]);

    scratch.run_ok(&format!("{BUILD} --no-rule prefix_is_solution"));

    assert_eq!(drop_reasons(&scratch)["s1"], "last_line");
}
