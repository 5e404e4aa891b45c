//! Which problem is task A, when the problem list is not as CodeNet has it.

use super::{BUILD, drop_reasons, with_one_pair};
use crate::support::Scratch;
use crate::support::reference_file;

/// What a build made of `p00001`.
#[derive(Debug, PartialEq)]
enum Taken {
    ForTaskA,
    ForAnother,
    ForAnotherWithWarning,
}

/// `names` are those of the problems from `p00000` on, and an empty one is a deleted row.
fn take(names: &[&str], score: u32) -> Taken {
    let scratch = with_one_pair();
    let mut list = String::from("id,name,dataset,time_limit\n");
    for (number, name) in names
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty())
    {
        list += &format!("p{number:05},{name},AtCoder,500\n");
    }
    scratch.write("net/metadata/problem_list.csv", list);
    let page = "net/problem_descriptions/p00001.html";
    scratch.replace_in(page, "<var>100</var>", &score.to_string());

    let has_warning = scratch
        .run_ok(BUILD)
        .stderr
        .contains("p00001 is not taken for task A");
    match (drop_reasons(&scratch).is_empty(), has_warning) {
        (true, false) => Taken::ForTaskA,
        (false, false) => Taken::ForAnother,
        (false, true) => Taken::ForAnotherWithWarning,
        (true, true) => panic!("warned of a problem that was taken"),
    }
}

#[test]
fn a_deleted_row_does_not_make_task_b_the_first() {
    for contest in [
        "AtCoder Beginner Contest 200",
        "AtCoder Grand Contest 040",
        "Cup",
    ] {
        let rows = ["B", "C"].map(|title| format!("{contest} - {title}"));
        let names = ["", &rows[0], &rows[1]];
        assert_eq!(take(&names, 200), Taken::ForAnotherWithWarning, "{contest}");
        assert_eq!(take(&names, 100), Taken::ForTaskA, "{contest}");
    }
}

#[test]
fn a_mistyped_name_does_not_make_task_b_the_first() {
    assert_eq!(
        take(&["Cup – A", "Cup - B", "Cup - C"], 200),
        Taken::ForAnother
    );
    assert_eq!(
        take(&["Cup - A", "Cup – B", "Cup - C"], 200),
        Taken::ForAnother
    );
    assert_eq!(
        take(&["Cup: A", "Cup - B", "Cup - C"], 200),
        Taken::ForAnotherWithWarning
    );
    assert_eq!(
        take(&["Cup - A", "Cap - B", "Cup - C"], 200),
        Taken::ForAnotherWithWarning
    );
}

#[test]
fn a_contest_that_opens_with_a_beginner_contests_task_c_has_no_task_a() {
    let names = [
        "",
        "Cup - C",
        "Cup - D",
        "Junior - A",
        "Junior - B",
        "Junior - C",
        "Junior - D",
    ];
    assert_eq!(take(&names, 300), Taken::ForAnother);
}

#[test]
#[ignore = "needs the reference data"]
fn the_real_list_is_read_without_doubts_and_its_four_tasks_c_are_found() {
    let scratch = Scratch::new();
    let twins = ["p03063", "p03196", "p03223", "p03583"];
    let first_tasks = ["p03067", "p03192", "p02546", "p02540", "p03523"];
    let mut rows = Vec::new();
    for id in twins.iter().chain(&first_tasks) {
        rows.push(serde_json::json!({
            "problem_id": id, "buggy_submission_id": 1, "fixed_submission_id": 2,
            "buggy_code": "", "fixed_code": "",
        }));
    }
    scratch.write_rows("pairs.jsonl", &rows);
    let codenet = reference_file("fixeval/codenet_subset.tar.gz");

    let run = scratch.run_ok(&format!(
        "build fixeval --codenet {codenet} --pairs pairs.jsonl --out set"
    ));

    assert!(!run.stderr.contains("task A"), "{}", run.stderr);
    for row in scratch.rows("set/dropped.jsonl") {
        let is_twin = twins.contains(&row["task_id"].as_str().unwrap());
        assert_eq!(row["reason"] == "not_first_task", is_twin, "{row}");
    }
}
