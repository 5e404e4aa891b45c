//! `bugsmith reproduce run` on the example project.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::{classpath, judged_samples, with_example};
use crate::support::mock_server::{MockServer, Reply};
use crate::support::{Exit, Run, Scratch, column, count_processes_in};

const REPRODUCE: &str = "reproduce run --report report.md --project project --out out";

/// The class with the bug.
const MAIN: &str = "project/src/main/java/org/example/durations/Durations.java";

/// The test class into which candidates are put.
const HOST: &str = "project/src/test/java/org/example/durations/DurationsTest.java";

/// The body of a test that reproduces the bug.
const REPRODUCES: &str = "assertEquals(5400, Durations.toSeconds(\"1h30m\"));";

/// Runs a script that must succeed, and returns what it printed.
fn shell(scratch: &Scratch, script: &str) -> String {
    scratch.run_program_ok("sh", &["-ec", script]).stdout
}

/// The name, size, mode and time of every file of the project.
fn project_fingerprint(scratch: &Scratch) -> String {
    shell(scratch, "find project -printf '%p %s %m %T@\\n'")
}

/// Copies the project to `fixed`, and mends the bug there.
fn add_fixed_project(scratch: &Scratch) {
    shell(scratch, "cp -r project fixed");
    let fixed_main = MAIN.replace("project", "fixed");
    scratch.replace_in(&fixed_main, "seconds = Long", "seconds += Long");
}

/// Replaces the samples by tests with these bodies.
fn write_tests(scratch: &Scratch, bodies: &[&str]) {
    let mut samples = Vec::new();
    for body in bodies {
        let test = format!("public void testIt() throws Exception {{\n{body}\n}}");
        samples.push(json!({"test": test}));
    }
    scratch.write_rows("samples.jsonl", &samples);
}

/// Runs the candidates of `samples.jsonl` with a version of JUnit.
fn run_samples(scratch: &Scratch, junit: &str, options: &str) -> Run {
    let classpath = classpath(junit);
    scratch.run(&format!(
        "{REPRODUCE} --samples samples.jsonl --classpath {classpath} {options}"
    ))
}

/// Runs the candidates of `samples.jsonl` through the user's own test command.
fn run_test_command(scratch: &Scratch, options: &str, test_command: &str) -> Run {
    let mut command = scratch.bugsmith(&format!(
        "{REPRODUCE} --samples samples.jsonl {options} --test-command"
    ));
    Run::of(command.arg(test_command))
}

/// The options that take candidates from `server`.
fn model_options(server: &MockServer) -> String {
    format!("--endpoint {} --model m", server.endpoint())
}

#[test]
fn bad_input_is_named_before_a_jdk_is_looked_for() {
    let scratch = with_example();
    let sample = json!({"n": 1, "test": ""});
    scratch.write_rows("twice.jsonl", &[sample.clone(), sample]);
    let server = MockServer::always_saying("");
    let bad_template = format!("{} --prompt-template report.md", model_options(&server));

    for (options, complaint) in [
        ("", "--endpoint"),
        ("--samples report.md", "report.md, line 1"),
        ("--samples twice.jsonl", "line 2: repeats sample 1"),
        (
            "--samples samples.jsonl --test-root ../..",
            "is not a folder in the project",
        ),
        (&bad_template, "has no {{content}}"),
    ] {
        scratch
            .run(&format!("{REPRODUCE} --java-home nowhere {options}"))
            .expect(Exit::BadInput, complaint);
    }
    scratch
        .run("reproduce run --report report.md --project . --samples samples.jsonl --out out")
        .expect(Exit::BadInput, "modules: project");

    assert!(!scratch.path("out").exists());
}

#[test]
fn a_missing_jdk_is_found_before_the_model_is_asked() {
    let scratch = with_example();
    let server = MockServer::always_saying("");
    let model = model_options(&server);

    scratch
        .run(&format!("{REPRODUCE} --java-home nowhere {model}"))
        .expect(Exit::Fault, "no usable JDK")
        .expect(Exit::Fault, "--java-home");

    assert!(server.requests().is_empty());
}

#[test]
fn a_models_options_do_not_go_with_ready_samples() {
    for option in ["--model m", "--api chat", "-n 3"] {
        let command = format!("reproduce run --report r --project p --samples s --out o {option}");
        Scratch::new()
            .run(&command)
            .expect(Exit::BadInput, "cannot be used with");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn the_example_gives_a_patch_that_applies_and_runs_that_rank_reads() {
    let scratch = with_example();
    add_fixed_project(&scratch);
    let before = project_fingerprint(&scratch);

    let first =
        "1. org.example.durations.DurationsTest.testPartsAreAddedAutoGen: reproduces the bug";
    run_samples(&scratch, "junit4", "--fixed fixed")
        .expect(Exit::Done, first)
        .expect(Exit::Done, "fails on the fixed version too");

    assert_eq!(
        column(&judged_samples(&scratch), "buggy"),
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
    assert_eq!(project_fingerprint(&scratch), before);
    assert!(scratch.files("tmp").is_empty());

    scratch.run_ok("reproduce rank out/runs.jsonl --reports out/reports.jsonl --out ranking");
    assert_eq!(
        scratch.read("ranking/ranking.jsonl"),
        scratch.read("out/ranking.jsonl")
    );

    // The project is a folder of a larger repository, as a module is.
    let apply_patch = "git init -q .; cd project; git apply ../out/test-4.patch";
    shell(&scratch, apply_patch);
    assert!(scratch.read(HOST).contains("import java.time.Duration;\n"));
}

#[test]
#[ignore = "needs a JDK"]
fn the_original_makes_no_repairs_and_so_finds_too_little_agreement() {
    let scratch = with_example();

    run_samples(&scratch, "junit4", "--original")
        .expect(Exit::Done, "do not compile 3")
        .expect(Exit::Done, "do not agree enough");

    assert!(!scratch.path("out/test-1.patch").exists());
}

#[test]
#[ignore = "needs a JDK"]
fn a_candidate_cannot_escape_or_claim_a_pass() {
    let scratch = with_example();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();

    let forges_a_report = "new FileOutputStream(FileDescriptor.in)\
        .write(\"\\n0 pass\\t\\tclean\\n\".getBytes()); fail();";
    let reads_outside = format!("new FileReader({:?});", scratch.path("report.md"));
    let writes_the_project = format!("new FileWriter({:?});", scratch.path(MAIN));
    let writes_a_source = "new FileWriter(\"src/main/java/New.java\");";
    let connects = format!("new Socket(\"127.0.0.1\", {port});");
    let starts_a_process =
        "new ProcessBuilder(System.getProperty(\"java.home\") + \"/bin/java\").start();";
    let has_its_own_environment =
        "assertNull(System.getenv(\"BUGSMITH_CACHE_DIR\")); File.createTempFile(\"abc\", null);";
    let reads_a_source = "new FileReader(\"src/main/java/org/example/durations/Durations.java\");";
    let cases = [
        ("System.exit(0);", "run_error"),
        (forges_a_report, "fail"),
        ("while (true) System.out.println(1);", "run_error"),
        ("Thread.sleep(600_000);", "run_error"),
        ("org.junit.Assume.assumeTrue(false);", "run_error"),
        (&reads_outside, "fail"),
        (&writes_the_project, "fail"),
        (writes_a_source, "fail"),
        (&connects, "fail"),
        (starts_a_process, "fail"),
        (has_its_own_environment, "pass"),
        (reads_a_source, "pass"),
    ];
    write_tests(&scratch, &cases.map(|(body, _)| body));
    let before = project_fingerprint(&scratch);

    run_samples(&scratch, "junit4", "--timeout 2").expect_exit(Exit::Done);

    assert_eq!(
        column(&judged_samples(&scratch), "buggy"),
        cases.map(|(_, outcome)| outcome)
    );
    assert_eq!(project_fingerprint(&scratch), before);
}

#[test]
#[ignore = "needs a JDK"]
fn no_candidate_sees_what_an_earlier_one_left() {
    let scratch = with_example();
    let with_counter = "static int count; private Durations";
    scratch.replace_in(MAIN, "private Durations", with_counter);

    let leaves_traces = r#"
        Durations.count++;
        System.setProperty("a", "b");
        Locale.setDefault(Locale.JAPAN);
        TimeZone.setDefault(TimeZone.getTimeZone("GMT+9"));
        new File("left").createNewFile();"#;
    let finds_no_traces = r#"
        assertEquals(0, Durations.count);
        assertNull(System.getProperty("a"));
        assertNotEquals(Locale.JAPAN, Locale.getDefault());
        assertEquals(0, TimeZone.getDefault().getRawOffset());
        assertFalse(new File("left").exists());"#;
    let leaves_a_thread =
        "new Thread(() -> { while (true) System.setProperty(\"a\", \"b\"); }).start();";
    let waits_and_finds_no_traces = format!("Thread.sleep(50); {finds_no_traces}");
    let bodies = [
        leaves_traces,
        finds_no_traces,
        leaves_a_thread,
        &waits_and_finds_no_traces,
    ];
    write_tests(&scratch, &bodies);

    run_samples(&scratch, "junit4", "--jobs 1")
        .expect(Exit::Done, "pass 4")
        .expect(Exit::Done, "No candidate fails");
}

#[test]
#[ignore = "needs a JDK"]
fn junit_3_and_5_run_and_a_host_that_does_not_compile_is_skipped() {
    let junit_3_host = "public class DurationsTest extends junit.framework.TestCase \
        { public void testOld() { fail(); } }";
    let junit_5_host = "import org.junit.jupiter.api.Test;\n\
        class DurationsTest { @Test void old() { throw new Error(); } }";
    // This class is the most like the candidates, but it lacks its imports.
    let broken_host = format!("package z; class Z {{ @Test void a() {{ {REPRODUCES} }} }}");

    for (junit, host) in [("junit4", junit_3_host), ("junit5", junit_5_host)] {
        let scratch = with_example();
        scratch.write(HOST, format!("package org.example.durations;\n{host}\n"));
        scratch.write("project/src/test/java/z/Z.java", &broken_host);
        write_tests(&scratch, &[REPRODUCES, "assertTrue(true);"]);

        run_samples(&scratch, junit, "--threshold 0")
            .expect(Exit::Done, "fail 1, pass 1")
            .expect(Exit::Done, "<1800>");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_project_that_cannot_run_tests_is_refused_before_the_model_is_asked() {
    let scratch = with_example();
    let server = MockServer::always_saying("");
    let without_junit = format!("{REPRODUCE} --classpath project {}", model_options(&server));

    scratch
        .run(&without_junit)
        .expect(Exit::BadInput, "none of its test classes compiles")
        .expect(Exit::BadInput, "package org.junit does not exist");

    scratch.write(MAIN, "class Durations {");
    scratch
        .run(&without_junit)
        .expect(Exit::BadInput, "does not compile:\nDurations.java:1: error");

    assert!(server.requests().is_empty());
}

#[test]
#[ignore = "needs a JDK"]
fn candidates_come_from_either_kind_of_server() {
    let completion = format!("It() {{ {REPRODUCES} }}\n```\n# Another report");
    let chat = format!(
        "Here:\n\
         ```java\n\
         import org.junit.Test;\n\
         class T {{ @Test void it() {{ {REPRODUCES} }} }}\n\
         ```"
    );
    let classpath = classpath("junit4");

    for (api, reply) in [("completions", completion), ("chat", chat)] {
        let scratch = with_example();
        let server = MockServer::always_saying(&reply);
        let model = model_options(&server);

        let command = format!("{REPRODUCE} --classpath {classpath} {model} --api {api} -n 5");
        scratch
            .run(&command)
            .expect(Exit::Done, "5 candidates fail this way");

        let request = &server.requests()[0];
        let title = "# \"1h30m\" is read as half an hour\n";
        assert!(request.prompt().contains(title));
        assert_eq!(request.body["temperature"], 0.7);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_servers_warning_is_printed_and_stays_out_of_the_manifest() {
    let scratch = with_example();
    let has_failed = AtomicBool::new(false);
    let server = MockServer::new(move |request| {
        if has_failed.swap(true, Ordering::Relaxed) {
            request.reply_with("It() {}")
        } else {
            Reply::Error(503, "busy".into())
        }
    });
    let model = model_options(&server);
    let classpath = classpath("junit4");

    let run = scratch.run(&format!("{REPRODUCE} --classpath {classpath} {model} -n 1"));

    assert!(run.stderr.contains("trying again"), "{}", run.stderr);
    assert_eq!(scratch.json("out/manifest.json").get("warnings"), None);
}

#[test]
#[ignore = "needs a JDK"]
fn the_build_tool_gives_the_class_path_from_a_copy() {
    struct BuildTool {
        build_file: &'static str,
        wrapper: &'static str,
        /// Shell code that sets `list` to the file in which the tool is to write the class path.
        find_list: &'static str,
    }
    let maven = BuildTool {
        build_file: "project/pom.xml",
        wrapper: "project/mvnw",
        find_list: "for last; do :; done; list=${last#-Dmdep.outputFile=}",
    };
    let gradle = BuildTool {
        build_file: "project/build.gradle",
        wrapper: "project/gradlew",
        find_list: "list=$BUGSMITH_CLASSPATH_FILE",
    };
    let command = format!("{REPRODUCE} --samples samples.jsonl");

    for tool in [maven, gradle] {
        let scratch = with_example();
        let build_file = scratch.path(tool.build_file);
        fs::rename(scratch.path("project/pom.xml"), build_file).unwrap();

        scratch.write(tool.wrapper, "#!/bin/sh\necho no such library; exit 1");
        let executable = fs::Permissions::from_mode(0o755);
        fs::set_permissions(scratch.path(tool.wrapper), executable).unwrap();
        scratch
            .run(&command)
            .expect(Exit::Fault, "no such library")
            .expect(Exit::Fault, "--classpath");

        let working_wrapper = format!(
            "#!/bin/sh\nmkdir target; {}; echo {} > $list",
            tool.find_list,
            classpath("junit4")
        );
        scratch.write(tool.wrapper, working_wrapper);
        let before = project_fingerprint(&scratch);
        scratch.run(&command).expect(Exit::Done, "fail 4");
        assert_eq!(project_fingerprint(&scratch), before);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_test_command_runs_confined_in_a_copy() {
    let scratch = with_example();
    write_tests(&scratch, &[REPRODUCES, "unknown();"]);
    let before = project_fingerprint(&scratch);
    // The command also tries to touch the real project, and to leave a process behind.
    let test_command = format!(
        "touch {main}; sleep 600 & echo {{method}} && \
         javac -cp {junit} -d classes $(find src -name '*.java') && \
         java -cp {junit}:classes org.junit.runner.JUnitCore {{class}}",
        main = scratch.path(MAIN).display(),
        junit = classpath("junit4"),
    );

    let failure = "failure  java.lang.AssertionError: expected:<5400> but was:<1800>";
    run_test_command(&scratch, "--threshold 0", &test_command).expect(Exit::Done, failure);

    let samples = judged_samples(&scratch);
    assert_eq!(column(&samples, "buggy"), ["fail", "compile_error"]);
    assert_eq!(project_fingerprint(&scratch), before);
    assert_eq!(count_processes_in(&scratch.path("tmp")), 0);
}

#[test]
#[ignore = "needs a JDK"]
fn a_test_command_that_never_ends_is_refused() {
    run_test_command(&with_example(), "--timeout 0.2", "sleep 600")
        .expect(Exit::BadInput, "an empty test does not pass")
        .expect(Exit::BadInput, "did not end");
}
