//! What a data set holds of its project.

use super::{DOUBLE, TEST_DOUBLE, with_project};
use crate::support::Exit;

#[test]
#[ignore = "needs pytest"]
fn the_snapshot_has_what_git_would_and_the_card_warns_of_it() {
    let scratch = with_project(&[
        ("one.py", DOUBLE),
        ("test_one.py", TEST_DOUBLE),
        ("LICENSE", "Some terms."),
        (".gitignore", "*.key\n/made\n"),
        ("secret.key", ""),
        ("made/table.csv", ""),
        (".git/config", ""),
        (".env", "TOKEN=1"),
        ("venv/pyvenv.cfg", ""),
    ]);
    std::os::unix::fs::symlink("../cache", scratch.path("project/outside")).unwrap();
    let build = "build repo project --include made --out project/sets/first";

    scratch
        .run(build)
        .expect(Exit::Done, "link outside leads out");
    let first = scratch.files("project/sets/first");
    scratch.run_ok(build);

    assert_eq!(scratch.files("project/sets/first"), first);
    let listed = scratch.run_program("tar", &["tf", "project/sets/first/snapshot.tar"]);
    assert_eq!(
        listed.stdout,
        ".gitignore\nLICENSE\nmade\nmade/table.csv\none.py\ntest_one.py\n"
    );
    let card = &first["README.md"];
    assert!(card.contains("holds a copy of the project's sources and tests"));
    assert!(card.contains("under its licence: `LICENSE`"));
    let machine_path = scratch.path("").to_string_lossy().into_owned();
    assert!(first.values().all(|text| !text.contains(&machine_path)));
}
