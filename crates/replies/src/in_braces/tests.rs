use bugsmith_model::Finish;
use bugsmith_records::Language::{self, Cpp, Java, JavaScript};
use bugsmith_records::{ByMode, Problem, Tests};
use bugsmith_syntax::Syntax;

use crate::{InstanceToComplete, chat, removal, repair, trim};

const JAVA: &str =
    "import java.util.*;\nclass Solution {\n    int two() { return 2; }\n    int f(int a) {";
const SCRIPT: &str = "const two = () => 2\nconst f = (a) => {";
const CPP: &str = "#include <vector>\nint two() { return 2; }\nint f(int a) {";

fn instance(language: Language, prompt: &str, tests: Tests) -> InstanceToComplete {
    let problem = Problem {
        task_id: "t".to_owned(),
        language,
        prompt: format!("{prompt}\n"),
        canonical_solution: String::new(),
        buggy_solution: None,
        tests,
    };
    InstanceToComplete::new("t".to_owned(), problem.into(), ByMode::default())
}

fn of_function(language: Language, prompt: &str) -> InstanceToComplete {
    instance(
        language,
        prompt,
        Tests::function("f".to_owned(), String::new()),
    )
}

#[track_caller]
fn assert_same_code(language: Language, found: &str, expected: &str) {
    let words = |code| Vec::from_iter(language.code_tokens(code).into_iter().map(|it| it.text));
    assert_eq!(words(found), words(expected), "{found}");
}

#[test]
fn a_continuation_ends_with_the_helpers_that_it_needs() {
    for (language, prompt, written, kept) in [
        (
            Java,
            JAVA,
            " return g(); }\n int g() { return 1; }\n int h() { return",
            " return g(); } int g() { return 1; } }",
        ),
        (
            Java,
            JAVA,
            " return 1; }\n}\nclass Test { }",
            " return 1; } }",
        ),
        (Java, JAVA, " return 1; }", " return 1; } }"),
        (
            Java,
            JAVA,
            " if (a) { return \"}\"; }",
            " if (a) { return \"}\"; }",
        ),
        (
            JavaScript,
            SCRIPT,
            " return g() }\nconst g = () => 1\nf(1)\nconst f = 2",
            " return g() } const g = () => 1",
        ),
        (
            Cpp,
            CPP,
            " return 1; }\nint main() { f(1); }",
            " return 1; }",
        ),
    ] {
        let program = format!("{prompt}{written}");
        let trimmed = trim(
            &of_function(language, prompt),
            &program,
            prompt.len(),
            Finish::Stop,
        );
        assert_same_code(language, &trimmed, &format!("{prompt}{kept}"));
    }
}

#[test]
fn a_reply_may_have_the_program_the_function_the_body_or_the_rest() {
    let prefix = format!("{JAVA}\n        a++;");
    let expected = format!("{JAVA} a++; return a; }} }}");
    for code in [
        "public class Solution {\n  int f(int a) { a++; return a; }\n  public static void main(String[] x) { f(1); }\n}",
        "int f(int a) { a++; return a; }",
        "a++;\nreturn a;",
        "return a;\n}",
    ] {
        let reply = format!("Sure:\n```java\n{code}\n```\nUse it so:\n```java\ns.f(1);\n```");
        assert_same_code(
            Java,
            &chat::program(&of_function(Java, JAVA), &prefix, &reply, Finish::Stop),
            &expected,
        );
    }
}

#[test]
fn a_reply_brings_its_imports_and_helpers_but_not_its_trials() {
    let reply = "```cpp\n#include <set>\nint g() { return two(); }\nint f(int a) { return g(); }\nint main() { f(1); }\n```";
    let expected = "#include <set>\n#include <vector>\nint two() { return 2; } int g() { return two(); } int f(int a) { return g(); }";
    assert_same_code(
        Cpp,
        &chat::program(&of_function(Cpp, CPP), CPP, reply, Finish::Stop),
        expected,
    );

    let reply = "Here it is.\nfunction f(a) {\n  return a\n}\nconst shown = f(1)\nconsole.log(shown)\nThat is all.";
    let program = chat::program(
        &of_function(JavaScript, SCRIPT),
        SCRIPT,
        reply,
        Finish::Stop,
    );
    assert_same_code(
        JavaScript,
        &program,
        "const two = () => 2 function f(a) { return a }",
    );
}

#[test]
fn a_repair_may_be_a_helper_or_a_diff_after_a_quote() {
    let buggy = format!("{CPP}\n    return a - two();\n}}");
    let repaired = |reply| repair::program(&of_function(Cpp, CPP), &buggy, reply, Finish::Stop);
    assert_eq!(
        repaired("```cpp\nint two() { return -2; }\n```"),
        buggy.replace("return 2", "return -2")
    );
    let reply = "```cpp\nint f(int a) {\n    return a - two();\n}\n```\n```diff\n-    return a - two();\n+    return a + two();\n```";
    assert_eq!(repaired(reply), buggy.replace("a - two", "a + two"));
    assert_eq!(repaired("I see no bug."), "");
}

#[test]
fn removal_keeps_a_contest_program_up_to_its_input() {
    let contest = instance(Cpp, "/*\nRead cin.\n*/", Tests::Stdio);
    let start = "/*\nRead cin.\n*/\nint main() {\n  int a; cin >> a;";
    assert_eq!(
        removal::without_code(&contest, &format!("{start}\n  a++;")),
        start
    );
}
