//! Packages beside the project, which are installed with `-e`.

use super::{functions, set_aside, with_case, with_environment};
use crate::support::{Exit, Scratch, without_namespaces};

const BUILD: &str = "build repo project/packages/app --python env/bin/python --out set";

/// The monorepo without numpy, and with tests that look for what they must not read.
fn with_monorepo() -> (Scratch, String) {
    let scratch = with_case("monorepo");
    let app =
        "from monocore import double\ndef norm(xs):\n    a = xs[0] + 3\n    return double(a)\n";
    scratch.write("project/packages/app/src/monoapp/__init__.py", app);
    scratch.write("project/packages/core/notes.txt", "private");
    let mut prying = String::new();
    for (name, path) in [
        ("notes", "core/notes.txt"),
        ("answer", "app/src/monoapp/__init__.py"),
    ] {
        let file = scratch.path(&format!("project/packages/{path}"));
        prying += &format!("def test_{name}(): open({file:?})\n");
    }
    scratch.write("project/packages/app/tests/test_prying.py", prying);

    let packages = with_environment(&scratch, "python3");
    let own = scratch.path("project/packages/app/src");
    scratch.write(&format!("{packages}/_monoapp.pth"), own.to_str().unwrap());
    (scratch, packages)
}

fn assert_only_the_sibling_is_seen(scratch: &Scratch) {
    scratch.run(BUILD).expect(Exit::Done, "1  kept");

    assert_eq!(
        functions(&scratch.rows("set/evidence.jsonl")),
        ["norm"].into()
    );
    let set_aside = set_aside(scratch);
    assert_eq!(set_aside.len(), 2, "{set_aside:?}");
    assert!(
        set_aside
            .iter()
            .all(|test| test.starts_with("tests/test_prying.py"))
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_sibling_on_the_path_is_imported_and_a_change_in_it_is_seen() {
    let (scratch, packages) = with_monorepo();
    let sibling = scratch.path("project/packages/core/src");
    scratch.write(
        &format!("{packages}/_monocore.pth"),
        sibling.to_str().unwrap(),
    );
    let metadata = format!("{packages}/monocore-0.1.dist-info");
    scratch.write(
        &format!("{metadata}/METADATA"),
        "Name: monocore\nVersion: 0.1\n",
    );
    scratch.write(
        &format!("{metadata}/RECORD"),
        "monocore-0.1.dist-info/METADATA,,\n",
    );

    without_namespaces(|| assert_only_the_sibling_is_seen(&scratch));
    assert_only_the_sibling_is_seen(&scratch);
    assert_eq!(
        scratch.json("set/manifest.json")["packages"]["monocore"]["version"],
        "0.1"
    );

    scratch.replace_in("project/packages/core/src/monocore/__init__.py", "2", "30");
    scratch
        .run(BUILD)
        .expect(Exit::BadInput, "test_norm: AssertionError");
}

#[test]
#[ignore = "needs pytest"]
fn a_sibling_behind_an_import_hook_is_imported() {
    let (scratch, packages) = with_monorepo();
    let place = scratch.path("project/packages/core/src/monocore");
    let hook = format!(
        "import importlib.util, sys\nMAPPING = {{'monocore': '{}'}}\nclass Finder:\n    \
         def find_spec(name, path=None, target=None):\n        if name in MAPPING:\n            \
         return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')\n\
         def install(): sys.meta_path.append(Finder)\n",
        place.display()
    );
    scratch.write(&format!("{packages}/core_finder.py"), hook);
    scratch.write(
        &format!("{packages}/core.pth"),
        "import core_finder; core_finder.install()",
    );

    assert_only_the_sibling_is_seen(&scratch);
}
