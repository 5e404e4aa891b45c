//! What a data set holds of its project.

use super::{DOUBLE, TEST_DOUBLE, with_project};
use crate::support::{Exit, Scratch};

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

/// What lies about in a developer's folder, and is no part of the project.
const PRIVATE: [&str; 9] = [
    ".env.local",
    ".pypirc",
    ".netrc",
    ".aws/credentials",
    "id_rsa",
    ".coverage",
    ".idea/workspace.xml",
    "build/lib/one.py",
    "one.py.orig",
];

fn with_private_files() -> Scratch {
    let scratch = with_project(&[
        ("one.py", DOUBLE),
        ("tests/test_one.py", TEST_DOUBLE),
        ("tests/data/.hidden", ""),
        ("tests/server.pem", "-----BEGIN PRIVATE KEY-----"),
    ]);
    for name in PRIVATE {
        scratch.write(&format!("project/{name}"), DOUBLE);
    }
    scratch
}

/// Builds with these `options`, and lists the snapshot's files.
fn files_in_snapshot(scratch: &Scratch, options: &str) -> Vec<String> {
    scratch.run_ok(&format!("build repo project --out set {options}"));
    let listing = scratch.run_program("tar", &["tvf", "set/snapshot.tar"]);
    let mut names = Vec::new();
    for line in listing.stdout.lines().filter(|line| line.starts_with('-')) {
        names.push(line.rsplit(' ').next().unwrap().to_owned());
    }
    names
}

#[test]
#[ignore = "needs pytest"]
fn outside_a_checkout_only_the_hidden_files_of_tests_go_in_and_a_credential_only_by_name() {
    let scratch = with_private_files();
    let project = ["one.py", "tests/data/.hidden", "tests/test_one.py"];

    assert_eq!(files_in_snapshot(&scratch, ""), project);
    assert!(!scratch.read("set/manifest.json").contains("id_rsa"));

    let with_key = files_in_snapshot(&scratch, "--include tests/server.pem");
    assert_eq!(with_key.len(), project.len() + 1);
    assert!(with_key.contains(&"tests/server.pem".to_owned()));
}

#[test]
#[ignore = "needs pytest and git"]
fn a_checkout_gives_what_git_tracks_but_for_credentials_and_copies() {
    let scratch = with_private_files();
    scratch.write("project/notes.txt", "");
    let git = "cd project && git init && git add one.py tests .pypirc build";
    scratch.run_program_ok("sh", &["-c", git]);

    assert_eq!(
        files_in_snapshot(&scratch, ""),
        ["one.py", "tests/data/.hidden", "tests/test_one.py"]
    );

    scratch.write("project/two.py", DOUBLE);
    scratch
        .run("build repo project --out set")
        .expect(Exit::Done, "since git does not track them: two.py");
}

#[test]
#[ignore = "needs pytest"]
fn a_damaged_snapshot_is_bad_input() {
    let scratch = with_project(&[("one.py", DOUBLE), ("test_one.py", TEST_DOUBLE)]);
    scratch.run_ok("build repo project --out set");
    let id = &scratch.rows("set/instances.jsonl")[0]["instance_id"];
    let sample = serde_json::json!({"instance_id": id, "mode": "clean", "completion": ""});
    scratch.write_rows("samples.jsonl", &[sample]);
    let whole = scratch.read("set/snapshot.tar");

    for damaged in [
        &whole.replace("== 4", "== 5"),
        &whole[..520],
        &whole[..1024],
        "",
    ] {
        scratch.write("set/snapshot.tar", damaged);
        scratch
            .run("score samples.jsonl --dataset set --out scores")
            .expect(Exit::BadInput, "snapshot.tar");
        scratch
            .run("export set --format swe-smith --out tasks.jsonl")
            .expect(Exit::BadInput, "snapshot.tar");
        // To find damage is this command's job.
        scratch
            .run("verify set")
            .expect(Exit::Findings, "snapshot.tar has SHA-256");
    }
}

#[test]
#[ignore = "needs pytest and git"]
fn built_files_are_taken_although_git_ignores_them() {
    let built = [
        "pkg/_fast.abi3.so",
        "pkg/locale/de/LC_MESSAGES/pkg.mo",
        "pkg/version.py",
    ];
    let unneeded = [
        "pkg/local_settings.py",
        "pkg/one.abi3.so",
        "build/lib/pkg/_fast.abi3.so",
    ];
    let scratch = with_project(&[
        ("pkg/__init__.py", ""),
        ("pkg/one.py", DOUBLE),
        ("test_one.py", &TEST_DOUBLE.replace("one", "pkg.one")),
        (
            ".gitignore",
            "*.so\nlocale\nversion.py\nlocal_settings.py\n",
        ),
    ]);
    for path in [built, unneeded].concat() {
        scratch.write(&format!("project/{path}"), "");
    }

    for set_up in ["true", "cd project && git init -q && git add ."] {
        scratch.run_program_ok("sh", &["-c", set_up]);
        scratch.run("build repo project --out set").expect(
            Exit::Done,
            &format!("as built files: {}\n", built.join(", ")),
        );
        let listed = scratch
            .run_program("tar", &["tf", "set/snapshot.tar"])
            .stdout;
        assert!(built.iter().all(|path| listed.contains(path)), "{listed}");
        assert!(
            !unneeded.iter().any(|path| listed.contains(path)),
            "{listed}"
        );
    }
}
