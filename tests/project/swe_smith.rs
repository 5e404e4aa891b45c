//! The export for SWE-smith, as its own package takes it.

use serde_json::json;

use super::with_case;
use crate::support::Exit;

const GRADE: &str = include_str!("grade_with_swesmith.py");

#[test]
#[ignore = "needs pytest, git and a Python with swesmith"]
fn swe_smith_resolves_each_row_by_the_fix_alone_although_an_id_has_a_space() {
    let scratch = with_case("spaces_in_ids");
    scratch.write(
        "project/hidden.py",
        "def half(n):\n    result = n / 2\n    return result\n",
    );
    let unreadable = "import hidden, pytest\n@pytest.mark.parametrize('text', ['a b'])\n\
                      def test_half(text): assert hidden.half(4) == 2\n";
    scratch.write("project/test_hidden.py", unreadable);
    scratch.run_ok("build repo project --recipe wide --out set");

    scratch
        .run("export set --format swe-smith --image-name me/words --out tasks.jsonl")
        .expect(Exit::Done, "no row, since SWE-smith could not read the id");

    let tasks = scratch.rows("tasks.jsonl");
    let python = std::env::var("BUGSMITH_SWESMITH_PYTHON").unwrap();
    scratch
        .run_program(&python, &["-c", GRADE, "project", "tasks.jsonl"])
        .expect(Exit::Done, &format!("{} rows are resolved", tasks.len()));

    let task = tasks.last().unwrap();
    assert_eq!(task["image_name"], "me/words");
    assert_eq!(
        task["PASS_TO_PASS"],
        json!(["test_lib.py::test_words[one-1]"])
    );
    let statement = "\
1 test fails on a bug in this project's code.

    test_lib.py::test_double
        AssertionError, at line 7: def test_double(): assert double(2) == 4

The first of them is:

    def test_double(): assert double(2) == 4

Mend the code, and leave the tests as they are.
";
    let flip = tasks.iter().find(|it| {
        it["patch"]
            .as_str()
            .unwrap()
            .contains("+    result = n - n")
    });
    assert_eq!(flip.unwrap()["problem_statement"], statement);

    scratch
        .run("export set --image-name me/words --out table.csv")
        .expect(Exit::BadInput, "only --format swe-smith");
}
