//! RunBugRun's current release: its SQLite database, and rows that were exported from it.

use rusqlite::{Connection, params};
use serde_json::json;

use super::{ACCEPTED, REJECTED, drop_reasons, with_one_pair};
use crate::support::{Exit, Scratch, column, reference_file, reference_rows};

const BUILD: &str = "build fixeval --codenet net/problem_descriptions --out set --pairs";

const SCHEMA: &str = "
    CREATE TABLE bugs (id INTEGER PRIMARY KEY, buggy_code TEXT, fixed_code TEXT, problem_id TEXT,
        user_id TEXT, buggy_submission_id, fixed_submission_id, language INTEGER,
        runtime_errors JSON, split INTEGER DEFAULT 1, active BOOLEAN DEFAULT 1);
    CREATE TABLE tests (id INTEGER PRIMARY KEY, problem_id TEXT, test_id INTEGER, input TEXT,
        output TEXT, origin INTEGER, active BOOLEAN DEFAULT 1);
    CREATE TABLE problems (problem_id TEXT, text TEXT, similar_problems JSON);";
const ADD_BUG: &str = "
    INSERT INTO bugs (problem_id, user_id, buggy_submission_id, fixed_submission_id, buggy_code,
        fixed_code, language, runtime_errors, active)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";

fn new_database(scratch: &Scratch) -> Connection {
    let database = Connection::open(scratch.path("runbugrun.db")).unwrap();
    database.execute_batch(SCHEMA).unwrap();
    database
}

/// The id, the language, the errors and the activity of four rows, of which one gives an instance.
const BUGS: [(u32, u32, Option<&str>, bool); 4] = [
    (1, 5, Some("[]"), true),
    (2, 5, Some(r#"[{"exception": "NameError"}]"#), true),
    (3, 1, None, true),
    (4, 5, None, false),
];

#[test]
fn a_database_gives_its_active_python_pairs_and_their_tests() {
    let scratch = with_one_pair();
    let database = new_database(&scratch);
    // Only the database's test shows this bug.
    let rejected = ACCEPTED.replace("n > 2", "n == 3");
    for (id, language, errors, active) in BUGS {
        let row = params![
            "p00001", "u1", id, "s9", rejected, ACCEPTED, language, errors, active
        ];
        database.execute(ADD_BUG, row).unwrap();
    }
    let tests = "INSERT INTO tests (problem_id, test_id, input, output, origin, active) VALUES
        ('p00001', 7, '8', '0', 4, 1), ('p00001', 8, '9', 'wrong', 4, 0),
        ('p00001', 9, '10', '0', 3, 1), ('p00001', 10, '11', NULL, 1, 1),
        ('p00002', 1, '1', '5', 1, 1)";
    database.execute_batch(tests).unwrap();

    scratch
        .run(&format!("{BUILD} runbugrun.db"))
        .expect(Exit::Done, "left out 1 pair in other languages")
        .expect(
            Exit::Done,
            "left out 1 pair that RunBugRun marks as not active",
        )
        .expect(Exit::Done, "left out 1 test of the database");

    let evidence = &scratch.rows("set/evidence.jsonl")[0];
    assert_eq!(evidence["rejected_id"], "s000000001");
    assert_eq!(evidence["failing_test"]["test"], "runbugrun 7");
    assert_eq!(
        evidence["tests"],
        json!(["sample 1", "sample 2", "runbugrun 7", "alphacode 9"])
    );
    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["runtime_error"]
    );
}

#[test]
fn an_export_of_its_rows_is_read_alike() {
    let scratch = with_one_pair();
    let rows = BUGS.map(|(id, language, errors, active)| {
        json!({
            "problem_id": "p00001", "buggy_submission_id": id, "fixed_submission_id": 9,
            "buggy_code": REJECTED, "fixed_code": ACCEPTED,
            "language": language, "runtime_errors": errors, "active": u8::from(active),
        })
    });
    scratch.write_rows("bugs.jsonl", &rows);

    scratch
        .run(&format!("{BUILD} bugs.jsonl"))
        .expect(Exit::Done, "left out 1 pair in other languages");

    assert_eq!(
        column(&scratch.rows("set/evidence.jsonl"), "rejected_id"),
        ["1"]
    );
    assert_eq!(
        drop_reasons(&scratch),
        [("2".into(), "runtime_error".into())].into()
    );
}

#[test]
fn a_databases_hash_covers_its_write_ahead_log() {
    let scratch = with_one_pair();
    let database = new_database(&scratch);
    database.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    let add_bug_and_build = |id: u32| {
        let row = params!["p00001", "u1", id, "s9", REJECTED, ACCEPTED, 5, "[]", true];
        database.execute(ADD_BUG, row).unwrap();
        scratch.run_ok(&format!("{BUILD} runbugrun.db"));
        scratch.json("set/manifest.json")["inputs"].clone()
    };
    let main_file = || std::fs::read(scratch.path("runbugrun.db")).unwrap();

    let first_inputs = add_bug_and_build(1);
    let first_file = main_file();
    let second_inputs = add_bug_and_build(2);

    assert_eq!(main_file(), first_file);
    assert_ne!(second_inputs, first_inputs);
    // Closing writes the log into the file, which is then the same input.
    drop(database);
    scratch.run_ok("rebuild set --inputs . --out again");
}

#[test]
fn an_endless_view_is_refused() {
    let scratch = with_one_pair();
    scratch.copy_case("files/endless_view.db");

    scratch
        .run_capped(&format!("{BUILD} endless_view.db"))
        .expect(Exit::BadInput, "`bugs` is a view");
}

#[test]
fn what_is_not_that_database_is_named() {
    let scratch = with_one_pair();
    let build = format!("{BUILD} runbugrun.db");
    let database = new_database(&scratch);
    scratch
        .run(&build)
        .expect(Exit::BadInput, "holds no active pair in Python");

    database
        .execute_batch("ALTER TABLE bugs DROP COLUMN fixed_code")
        .unwrap();
    scratch.run(&build).expect(
        Exit::BadInput,
        "RunBugRun's database: no such column: fixed_code",
    );

    let bytes = std::fs::read(scratch.path("runbugrun.db")).unwrap();
    scratch.write("runbugrun.db", &bytes[..5000]);
    scratch.run(&build).expect(Exit::BadInput, "malformed");

    scratch.write("runbugrun.db", "LRZI\0\x06");
    scratch
        .run(&build)
        .expect(Exit::BadInput, "restore it first");
}

#[test]
#[ignore = "needs the reference data"]
fn a_database_of_the_real_pairs_gives_the_instances_of_their_file() {
    let scratch = Scratch::new();
    let name = "fixeval/runbugrun_python_valid.jsonl.gz";
    let database = new_database(&scratch);
    database.execute_batch("BEGIN").unwrap();
    for row in reference_rows(name) {
        let cells = params![
            row["problem_id"].as_str(),
            row["user_id"].as_str(),
            row["buggy_submission_id"].as_i64(),
            row["fixed_submission_id"].as_i64(),
            row["buggy_code"].as_str(),
            row["fixed_code"].as_str(),
            5,
            row["errors"].to_string(),
            true,
        ];
        database.execute(ADD_BUG, cells).unwrap();
    }
    database.execute_batch("COMMIT").unwrap();

    // CodeNet's dates are known for the database's ids alone, so the rule that needs them is off.
    let codenet = reference_file("fixeval/codenet_subset.tar.gz");
    let build = format!("build fixeval --codenet {codenet} --no-rule not_last_rejection");
    scratch.run_ok(&format!("{build} --pairs runbugrun.db --out database"));
    scratch.run_ok(&format!(
        "{build} --pairs {} --out file",
        reference_file(name)
    ));

    let instances = scratch.rows("database/instances.jsonl");
    assert_eq!(instances.len(), 59);
    assert_eq!(instances, scratch.rows("file/instances.jsonl"));
}
