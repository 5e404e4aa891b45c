//! Input past a limit is refused within 2 GiB of address space.

use serde_json::json;

use crate::support::{Exit, Scratch, gzip_bomb};

#[test]
fn endless_white_space_is_refused_by_every_reader_of_records() {
    let scratch = Scratch::with_problems();
    scratch.write("bomb", gzip_bomb(b"", " "));
    scratch.write("bug.md", "A title");

    for command in [
        "build humaneval --input bomb",
        "build humaneval --input problems.jsonl --decisions bomb",
        "build fixeval --codenet . --pairs bomb",
        "score bomb --dataset problems.jsonl",
        "score problems.jsonl --dataset bomb",
        "export bomb --format csv",
        "reproduce rank bomb --reports bug.md",
    ] {
        scratch
            .run_capped(&format!("{command} --out out"))
            .expect(Exit::BadInput, "is longer than the limit of 64 MiB");
    }
}

#[test]
fn endless_decisions_are_refused_whatever_they_hold() {
    let scratch = Scratch::with_problems();
    let padded_lines = format!("{}\n", " ".repeat(1 << 20));
    let cases = [
        ("", "\0", "the line is longer than the limit of 64 MiB"),
        ("", "\n", "without a record is longer than the limit"),
        ("", "{\n", "more lines are cut off than the limit of 1,000"),
        (
            "{\"key\": \"\n",
            &padded_lines,
            "limit of 500 times its size",
        ),
    ];
    for (head, unit, message) in cases {
        scratch.write("bomb", gzip_bomb(head.as_bytes(), unit));
        scratch
            .run_capped("build humaneval --input problems.jsonl --decisions bomb --out out")
            .expect(Exit::BadInput, message);
    }
}

#[test]
fn a_sample_of_millions_of_values_is_refused() {
    let scratch = Scratch::with_problems();
    scratch.write("bomb", gzip_bomb(b"{\"completion\": [", "0,"));

    scratch
        .run_capped("score bomb --dataset problems.jsonl --out out")
        .expect(Exit::BadInput, "more values than the limit of 4,000,000");
}

#[test]
fn parquet_files_that_expand_are_refused() {
    let scratch = Scratch::with_problems();
    for name in ["repeated_text.parquet", "long_list.parquet"] {
        scratch.copy_case(&format!("files/{name}"));

        scratch
            .run_capped(&format!("score {name} --dataset problems.jsonl --out out"))
            .expect(Exit::BadInput, "the limit of");
    }
}

/// A folder with `runs.jsonl`, and `report.json` whose description is `html`.
fn with_html_report(html: &str) -> Scratch {
    let scratch = Scratch::new();
    let run = json!({"run": "mine", "style": "ghrb", "bug_id": "1", "samples": []});
    scratch.write_rows("runs.jsonl", &[run]);
    let report = json!({"bug_id": "1", "title": "Wrong", "description": html});
    scratch.write_rows("report.json", &[report]);
    scratch
}

const RANK: &str = "reproduce rank runs.jsonl --reports report.json --out out";

#[test]
fn a_report_whose_html_would_explode_is_refused() {
    let unclosed: String = (0..500).map(|id| format!("<b id={id}>")).collect();
    let wide_cell = "x".repeat(500_000);
    let cases = [
        (format!("<p>{unclosed}{}", "<p>x".repeat(9000)), "32 MiB"),
        ("<blockquote>x<br>".repeat(1000), "32 levels"),
        (
            format!("<table><tr><th>{wide_cell}{}", "<tr><td>x".repeat(4000)),
            "64 MiB",
        ),
        ("<table><tr><th>x<tr><td>".repeat(30), "64 MiB"),
    ];
    for (html, limit) in cases {
        let run = with_html_report(&html).run_capped(RANK);
        run.expect(Exit::BadInput, &format!("the limit of {limit}"));
    }
}

#[test]
fn a_deeply_nested_report_is_read() {
    let scratch = with_html_report(&"<span>".repeat(9000));

    scratch.run_capped(RANK).expect_exit(Exit::Done);
}
