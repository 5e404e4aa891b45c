//! `bugsmith reproduce run` on the example project. Those that need a JDK use what `scripts/setup_java.sh` installs.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{classpath, example, samples};
use crate::support::mock_server::Mock;
use crate::support::{Place, Run, column};

const EXAMPLE: &str = "reproduce run --report report.md --project project --out out";
const MAIN: &str = "project/src/main/java/org/example/durations/Durations.java";
const HOST: &str = "project/src/test/java/org/example/durations/DurationsTest.java";
const REPRODUCES: &str = "assertEquals(5400, Durations.toSeconds(\"1h30m\"));";

fn shell(place: &Place, script: &str) -> String {
    Run::of(place.program("sh").args(["-ec", script]))
        .expect(0, "")
        .stdout
}

fn fingerprint(place: &Place) -> String {
    shell(place, "find project -printf '%p %s %m %T@\\n'")
}

fn with_fixed(place: &Place) {
    shell(place, "cp -r project fixed");
    place.write(
        &MAIN.replace("project", "fixed"),
        place
            .read(MAIN)
            .replace("seconds = Long", "seconds += Long"),
    );
}

/// Replaces the samples by tests with these bodies.
fn write_tests(place: &Place, bodies: &[&str]) {
    let test =
        |body| json!({"test": format!("public void testIt() throws Exception {{\n{body}\n}}")});
    place.write_rows(
        "samples.jsonl",
        &bodies.iter().map(test).collect::<Vec<_>>(),
    );
}

fn run(place: &Place, junit: &str, arguments: &str) -> Run {
    place.run(&format!(
        "{EXAMPLE} --samples samples.jsonl --classpath {} {arguments}",
        classpath(junit)
    ))
}

#[test]
fn bad_input_is_named_before_a_jdk_is_looked_for() {
    let place = example();
    let run = |more: &str| place.run(&format!("{EXAMPLE} --java-home nowhere {more}"));
    run("").expect(2, "--endpoint");
    run("--samples report.md").expect(2, "report.md, line 1");
    place.write_rows(
        "twice.jsonl",
        &[json!({"n": 1, "test": ""}), json!({"n": 1, "test": ""})],
    );
    run("--samples twice.jsonl").expect(2, "line 2: repeats sample 1");
    run("--samples samples.jsonl --test-root ../..").expect(2, "is not a folder in the project");
    run("--endpoint http://127.0.0.1:1 --model m --prompt-template report.md")
        .expect(2, "has no {{content}}");
    place
        .run("reproduce run --report report.md --project . --samples samples.jsonl --out out")
        .expect(2, "modules: project");
    assert!(!place.path("out").exists());
}

#[test]
fn a_missing_jdk_is_found_before_the_model_is_asked() {
    let (place, mock) = (example(), Mock::new(|asked| asked.say("")));
    let run = place.run(&format!(
        "{EXAMPLE} --java-home nowhere --endpoint {} --model m",
        mock.endpoint()
    ));
    run.expect(3, "no usable JDK").expect(3, "--java-home");
    assert!(mock.asked().is_empty());
}

#[test]
fn a_models_options_do_not_go_with_ready_samples() {
    for option in ["--model m", "--api chat", "-n 3"] {
        let command = format!("reproduce run --report r --project p --samples s --out o {option}");
        Place::new().run(&command).expect(2, "cannot be used with");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn the_example_gives_a_patch_that_applies_and_runs_that_rank_reads() {
    let place = example();
    with_fixed(&place);
    let before = fingerprint(&place);
    let first =
        "1. org.example.durations.DurationsTest.testPartsAreAddedAutoGen: reproduces the bug";
    run(&place, "junit4", "--fixed fixed")
        .expect(0, first)
        .expect(0, "fails on the fixed version too");
    assert_eq!(
        column(&samples(&place), "buggy"),
        [
            "fail",
            "pass",
            "fail",
            "fail",
            "fail",
            "compile_error",
            "unparsed"
        ]
    );
    assert_eq!(fingerprint(&place), before);
    assert!(place.files("tmp").is_empty());

    place.ok("reproduce rank out/runs.jsonl --reports out/reports.jsonl --out ranking");
    assert_eq!(
        place.read("ranking/ranking.jsonl"),
        place.read("out/ranking.jsonl")
    );
    // The project is a folder of a larger repository, as a module is.
    shell(
        &place,
        "git init -q .; cd project; git apply ../out/test-4.patch",
    );
    assert!(place.read(HOST).contains("import java.time.Duration;\n"));
}

#[test]
#[ignore = "needs a JDK"]
fn the_original_makes_no_repairs_and_so_finds_too_little_agreement() {
    let place = example();
    run(&place, "junit4", "--original")
        .expect(0, "do not compile 3")
        .expect(0, "do not agree enough");
    assert!(!place.path("out/test-1.patch").exists());
}

#[test]
#[ignore = "needs a JDK"]
fn a_candidate_cannot_escape_or_claim_a_pass() {
    let (place, listener) = (example(), TcpListener::bind("127.0.0.1:0").unwrap());
    let cases = [
        ("System.exit(0);".to_owned(), "run_error"),
        (
            "new FileOutputStream(FileDescriptor.in).write(\"\\n0 pass\\t\\tclean\\n\".getBytes()); fail();".to_owned(),
            "fail",
        ),
        ("while (true) System.out.println(1);".to_owned(), "run_error"),
        ("Thread.sleep(600_000);".to_owned(), "run_error"),
        ("org.junit.Assume.assumeTrue(false);".to_owned(), "run_error"),
        (format!("new FileReader({:?});", place.path("report.md")), "fail"),
        (format!("new FileWriter({:?});", place.path(MAIN)), "fail"),
        ("new FileWriter(\"src/main/java/New.java\");".to_owned(), "fail"),
        (format!("new Socket(\"127.0.0.1\", {});", listener.local_addr().unwrap().port()), "fail"),
        ("new ProcessBuilder(System.getProperty(\"java.home\") + \"/bin/java\").start();".to_owned(), "fail"),
        ("assertNull(System.getenv(\"BUGSMITH_CACHE_DIR\")); File.createTempFile(\"abc\", null);".to_owned(), "pass"),
        ("new FileReader(\"src/main/java/org/example/durations/Durations.java\");".to_owned(), "pass"),
    ];
    write_tests(&place, &cases.each_ref().map(|(body, _)| body.as_str()));
    let before = fingerprint(&place);
    run(&place, "junit4", "--timeout 2").expect(0, "");
    assert_eq!(
        column(&samples(&place), "buggy"),
        cases.map(|(_, outcome)| outcome)
    );
    assert_eq!(fingerprint(&place), before);
}

#[test]
#[ignore = "needs a JDK"]
fn no_candidate_sees_what_an_earlier_one_left() {
    let place = example();
    place.write(
        MAIN,
        place
            .read(MAIN)
            .replace("private Durations", "static int count; private Durations"),
    );
    let leaves =
        "Durations.count++; System.setProperty(\"a\", \"b\"); Locale.setDefault(Locale.JAPAN);
        TimeZone.setDefault(TimeZone.getTimeZone(\"GMT+9\")); new File(\"left\").createNewFile();";
    let looks = "assertEquals(0, Durations.count); assertNull(System.getProperty(\"a\"));
        assertNotEquals(Locale.JAPAN, Locale.getDefault()); assertEquals(0, TimeZone.getDefault().getRawOffset());
        assertFalse(new File(\"left\").exists());";
    let thread = "new Thread(() -> { while (true) System.setProperty(\"a\", \"b\"); }).start();";
    write_tests(
        &place,
        &[leaves, looks, thread, &format!("Thread.sleep(50); {looks}")],
    );
    run(&place, "junit4", "--jobs 1")
        .expect(0, "pass 4")
        .expect(0, "No candidate fails");
}

#[test]
#[ignore = "needs a JDK"]
fn junit_3_and_5_run_and_a_host_that_does_not_compile_is_skipped() {
    let hosts = [
        (
            "junit4",
            "public class DurationsTest extends junit.framework.TestCase { public void testOld() { fail(); } }",
        ),
        (
            "junit5",
            "import org.junit.jupiter.api.Test;\nclass DurationsTest { @Test void old() { throw new Error(); } }",
        ),
    ];
    for (junit, host) in hosts {
        let place = example();
        place.write(HOST, format!("package org.example.durations;\n{host}\n"));
        place.write(
            "project/src/test/java/z/Z.java",
            format!("package z; class Z {{ @Test void a() {{ {REPRODUCES} }} }}"),
        );
        write_tests(&place, &[REPRODUCES, "assertTrue(true);"]);
        run(&place, junit, "--threshold 0")
            .expect(0, "fail 1, pass 1")
            .expect(0, "<1800>");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_project_that_cannot_run_tests_is_refused_before_the_model_is_asked() {
    let (place, mock) = (example(), Mock::new(|asked| asked.say("")));
    let run = || {
        place.run(&format!(
            "{EXAMPLE} --classpath project --endpoint {} --model m",
            mock.endpoint()
        ))
    };
    run()
        .expect(2, "none of its test classes compiles")
        .expect(2, "package org.junit does not exist");
    place.write(MAIN, "class Durations {");
    run().expect(2, "does not compile:\nDurations.java:1: error");
    assert!(mock.asked().is_empty());
}

#[test]
#[ignore = "needs a JDK"]
fn candidates_come_from_either_kind_of_server() {
    let completion = format!("It() {{ {REPRODUCES} }}\n```\n# Another report");
    let chat = format!(
        "Here:\n```java\nimport org.junit.Test;\nclass T {{ @Test void it() {{ {REPRODUCES} }} }}\n```"
    );
    for (api, reply) in [("completions", completion), ("chat", chat)] {
        let (place, mock) = (example(), Mock::new(move |asked| asked.say(&reply)));
        let server = format!("--endpoint {} --model m --api {api} -n 5", mock.endpoint());
        place
            .run(&format!(
                "{EXAMPLE} --classpath {} {server}",
                classpath("junit4")
            ))
            .expect(0, "5 candidates fail this way");
        let asked = &mock.asked()[0];
        assert!(
            asked
                .prompt()
                .contains("# \"1h30m\" is read as half an hour\n")
                && asked.body["temperature"] == 0.7
        );
    }
}

#[test]
#[ignore = "needs a JDK"]
fn the_build_tool_gives_the_class_path_from_a_copy() {
    let tools = [
        (
            "pom.xml",
            "mvnw",
            "for last; do :; done; list=${last#-Dmdep.outputFile=}",
        ),
        ("build.gradle", "gradlew", "list=$BUGSMITH_CLASSPATH_FILE"),
    ];
    for (build, wrapper, find_list) in tools {
        let (place, wrapper) = (example(), format!("project/{wrapper}"));
        fs::rename(
            place.path("project/pom.xml"),
            place.path("project").join(build),
        )
        .unwrap();
        place.write(&wrapper, "#!/bin/sh\necho no such library; exit 1");
        fs::set_permissions(place.path(&wrapper), fs::Permissions::from_mode(0o755)).unwrap();
        let run = || place.run(&format!("{EXAMPLE} --samples samples.jsonl"));
        run().expect(3, "no such library").expect(3, "--classpath");
        place.write(
            &wrapper,
            format!(
                "#!/bin/sh\nmkdir target; {find_list}; echo {} > $list",
                classpath("junit4")
            ),
        );
        let before = fingerprint(&place);
        run().expect(0, "fail 4");
        assert_eq!(fingerprint(&place), before);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_test_command_runs_confined_in_a_copy() {
    let place = example();
    write_tests(&place, &[REPRODUCES, "unknown();"]);
    let before = fingerprint(&place);
    let script = format!(
        "touch {1}; sleep 600 & echo {{method}} && javac -cp {0} -d classes $(find src -name '*.java') && \
         java -cp {0}:classes org.junit.runner.JUnitCore {{class}}",
        classpath("junit4"),
        place.path(MAIN).display(),
    );
    let mut command = place.command(&format!(
        "{EXAMPLE} --samples samples.jsonl --threshold 0 --test-command"
    ));
    Run::of(command.arg(script)).expect(
        0,
        "failure  java.lang.AssertionError: expected:<5400> but was:<1800>",
    );
    assert_eq!(column(&samples(&place), "buggy"), ["fail", "compile_error"]);
    assert_eq!(fingerprint(&place), before);
    let folders = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| entry.path().join("cwd").read_link().ok());
    assert_eq!(
        folders
            .filter(|folder| folder.starts_with(place.path("tmp")))
            .count(),
        0
    );

    let mut command = place.command(&format!(
        "{EXAMPLE} --samples samples.jsonl --timeout 0.2 --test-command"
    ));
    Run::of(command.arg("sleep 600"))
        .expect(2, "an empty test does not pass")
        .expect(2, "did not end");
}
