//! `bugsmith diff`.

use serde_json::json;

use super::{built, json_of};
use crate::support::{Place, column, problem};

#[test]
fn diff_goes_by_content_and_names_settings_and_reasons() {
    let place = built();
    place
        .run("diff set set/instances.jsonl")
        .expect(0, "0 changed, 0 removed, 0 added, 7 the same");
    place.ok("build humaneval --input problems.jsonl --out published --recipe published");
    let run = place
        .run("diff published set")
        .expect(1, "repeated_operator: \"first\" → \"own\"");
    run.expect(
        1,
        "buggyT/sum/0: buggy_prompt\n    - total = n - 1 + 2\n    + total = n + 1 - 2",
    )
    .expect(1, "2 changed, 0 removed");

    let mut problems = place.rows("problems.jsonl");
    problems.reverse();
    place.write_rows("problems.jsonl", &problems);
    place.ok("build humaneval --input problems.jsonl --out other");
    place
        .run("diff set other")
        .expect(0, "7 the same (7 of them under another id)");
    problems[1]["test"] = json!("def check(candidate): pass");
    problems.push(problem(
        "T/new",
        "    n += 1\n    return n\n",
        "candidate(1) == 2",
    ));
    place.write_rows("problems.jsonl", &problems);
    place.ok("build humaneval --input problems.jsonl --out other");
    let difference = json_of(place.run("diff set other --json").expect(1, ""));
    assert_eq!(
        column(difference["removed"].as_array().unwrap(), "reason"),
        ["survived"; 3]
    );
    assert_eq!(
        column(difference["added"].as_array().unwrap(), "buggy_line"),
        ["n -= 1"]
    );
}

#[test]
fn contest_tests_are_compared_only_where_both_sides_have_them() {
    let place = Place::new();
    place.ok("build fixeval --sample --out pairs");
    place.write("bare.jsonl", place.read("pairs/instances.jsonl"));
    place
        .run("diff pairs bare.jsonl")
        .expect(0, "0 changed")
        .expect(0, "tests are not compared");
    place.ok("build fixeval --sample --out other");
    place.write(
        "other/tests.jsonl",
        place
            .read("other/tests.jsonl")
            .replace("\"input\": \"", "\"input\": \"0"),
    );
    assert!(
        !place
            .run("diff pairs other")
            .expect(1, ": test\n")
            .stderr
            .contains("not compared")
    );
}
