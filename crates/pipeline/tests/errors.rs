//! An error keeps its blame and its advice on the way up.

use std::path::Path;

use bugsmith_pipeline::Error;

fn unprotected() -> bugsmith_jail::Error {
    bugsmith_jail::Error::Unprotected("landlock".to_owned())
}

fn bad_file() -> bugsmith_files::Error {
    bugsmith_files::Error::input(Path::new("a.jsonl"), "is empty")
}

#[test]
fn a_fault_of_the_sandbox_keeps_its_advice_in_every_stage() {
    let plain = Error::from(unprotected());
    assert_eq!(plain.blame().exit_code(), 3);
    assert!(plain.advice().unwrap().contains("--allow-weak-sandbox"));

    assert_eq!(
        Error::from(bugsmith_judge::Error::from(unprotected())),
        plain
    );
    let in_repro = bugsmith_repro::Error::from(unprotected());
    assert_eq!(Error::from(in_repro), plain);
}

#[test]
fn a_bad_file_is_bad_input_in_every_stage() {
    let plain = Error::from(bad_file());
    assert_eq!(plain.blame().exit_code(), 2);

    assert_eq!(Error::from(bugsmith_judge::Error::from(bad_file())), plain);
    let in_repro = bugsmith_repro::Error::from(bad_file());
    assert_eq!(Error::from(in_repro), plain);
}
