//! Other people's text stays text, and a killed command leaves no litter.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Exit, Run, Scratch, problem, wait_until};

/// It clears the screen in two ways, and sets the window's title.
const CODES: &str = "\u{1b}[2J\u{9b}2J\u{1b}]0;x\u{7}";

#[track_caller]
fn assert_plain(text: &str) {
    let is_code = |character: char| character.is_control() && character != '\n';
    assert!(!text.contains(is_code), "{text:?}");
}

#[track_caller]
fn assert_shows_codes_as_text(run: &Run) {
    let output = format!("{}{}", run.stdout, run.stderr);
    assert_plain(&output);
    assert!(output.contains("[2J"), "{output}");
}

#[test]
fn escape_codes_in_ids_and_exceptions_do_not_reach_the_terminal() {
    let raising = format!("    n += 1\n    raise ValueError('{CODES}')\n");
    let problems = [
        problem(CODES, "    n += 1\n    return n\n", "candidate(1) == 2"),
        problem("T/raises", &raising, "candidate(1) == 2"),
    ];
    let scratch = Scratch::of_problems(&problems);

    let build = scratch.run_ok("--verbose build humaneval --input problems.jsonl --out set");
    assert_shows_codes_as_text(&build);

    scratch.replace_in("set/instances.jsonl", "== 2", "== 3");
    assert_shows_codes_as_text(&scratch.run("verify set").expect_exit(Exit::Findings));
    for mistake in ["verify", "verify set --jobs"] {
        let mut command = scratch.bugsmith(mistake);
        let run = Run::of(command.arg(CODES)).expect_exit(Exit::BadInput);
        assert_shows_codes_as_text(&run);
    }
}

#[test]
fn escape_codes_in_a_models_name_leave_the_report_valid() {
    let scratch = Scratch::with_mutants();
    let samples = ["clean", "buggy"].map(|mode| {
        json!({
            "instance_id": "buggyT/sum/122a11cb-619b745bbc93", "mode": mode, "completion": "",
            "model": format!("{CODES}\u{ffff}"), "method": CODES,
        })
    });
    scratch.write_rows("samples.jsonl", &samples);

    assert_shows_codes_as_text(&scratch.run_ok("score samples.jsonl --dataset set --out scores"));
    assert_shows_codes_as_text(&scratch.run_ok("report scores --out report"));

    let mut figures = 0;
    for (name, text) in scratch.files("report") {
        assert_plain(&text);
        if name.ends_with(".svg") {
            roxmltree::Document::parse(&text).unwrap();
            figures += 1;
        }
    }
    assert!(figures > 0);
}

#[test]
fn a_files_name_stays_inside_the_cards_code_span() {
    let scratch = Scratch::with_problems();
    let name = "a`<img src=x>\n\n# b.jsonl";
    scratch.write(name, scratch.read("problems.jsonl"));

    let mut command = scratch.bugsmith("build humaneval --out set --input");
    Run::of(command.arg(name)).expect_exit(Exit::Done);

    let card = scratch.read("set/README.md");
    assert!(card.contains("- Input: `` a`<img src=x>  # b.jsonl ``, SHA-256"));
}

#[test]
fn a_killed_export_leaves_nothing_behind() {
    let scratch = Scratch::new();
    // The export waits for its rows for as long as the pipe is open.
    let mut command = scratch.bugsmith("export /dev/stdin --format csv --out out/table.csv");
    let mut export = command.stdin(Stdio::piped()).spawn().unwrap();
    let open_files = format!("/proc/{}/fd", export.id());
    wait_until("the export to open its file", || {
        let mut files = fs::read_dir(&open_files).unwrap().flatten();
        files.any(|file| {
            fs::read_link(file.path()).is_ok_and(|path| path.parent() == Some(&scratch.path("out")))
        })
    });

    export.kill().unwrap();
    export.wait().unwrap();

    assert!(scratch.files("out").is_empty());
}
