//! `bugsmith report`: which scores it pairs, and what it shows of them.

use serde_json::{Value, json};

use super::{sample_of_first_instance, suffix_samples};
use crate::support::{Exit, Run, Scratch};

fn score(scratch: &Scratch, samples: &[Value], out: &str) -> Run {
    scratch.write_rows("samples.jsonl", samples);
    scratch.run_ok(&format!("score samples.jsonl --dataset set --out {out}"))
}

fn sample_with_settings(mode: &str, temperature: f64, seed: u32) -> Value {
    let mut sample = sample_of_first_instance(mode, "");
    sample["settings"] = json!({"temperature": temperature, "top_k": null, "seed": seed});
    sample
}

#[test]
fn samples_of_different_settings_are_neither_pooled_nor_paired_in_silence() {
    let scratch = Scratch::with_mutants();

    let two_temperatures = [
        sample_with_settings("clean", 0.2, 0),
        sample_with_settings("clean", 1.0, 0),
    ];
    scratch.write_rows("samples.jsonl", &two_temperatures);
    scratch
        .run("score samples.jsonl --dataset set --out mixed")
        .expect(Exit::BadInput, "line 2: was drawn with temperature 1, but");

    let two_seeds = [
        sample_with_settings("clean", 0.2, 0),
        sample_with_settings("clean", 0.2, 1),
    ];
    score(&scratch, &two_seeds, "clean");
    let summary = scratch.json("clean/summary.json");
    assert_eq!(summary["sampling"], json!(["temperature 0.2"]));

    score(&scratch, &[sample_with_settings("buggy", 1.0, 0)], "buggy");
    let note = "clean samples were drawn with temperature 0.2, but buggy ones with temperature 1";
    scratch
        .run("report clean buggy --out report")
        .expect(Exit::Done, note);
    assert!(scratch.read("report/index.html").contains(note));
}

#[test]
fn unnamed_models_are_paired_only_while_they_can_be_one() {
    let scratch = Scratch::with_mutants();
    for (folder, mode) in [
        ("one-clean", "clean"),
        ("two-clean", "clean"),
        ("two-buggy", "buggy"),
    ] {
        score(&scratch, &[sample_of_first_instance(mode, "")], folder);
    }

    let paired = scratch
        .run("report two-clean two-buggy --out report")
        .expect(Exit::Done, "are taken for one model's");
    assert!(paired.stdout.contains("| unnamed model"));

    let apart = scratch
        .run("report one-clean two-clean two-buggy --out report")
        .expect(Exit::Done, "each folder stands alone");
    assert!(!apart.stdout.contains("unnamed model"));
    let folder_rows = apart
        .stdout
        .lines()
        .take_while(|line| !line.is_empty())
        .filter(|line| line.starts_with("| one-") || line.starts_with("| two-"));
    assert_eq!(folder_rows.count(), 3);
}

/// Scores the references' suffixes, under two methods, into the folders `clean` and `buggy`.
fn score_two_methods_by_mode(scratch: &Scratch) {
    let naive = suffix_samples(scratch, "set");
    let mut rewritten = naive.clone();
    for sample in &mut rewritten {
        sample["method"] = json!("rewrite-complete");
        sample["gap"] = json!({"line": 3, "score": 0.85});
    }
    let all_samples = [naive, rewritten].concat();

    for mode in ["clean", "buggy"] {
        let mut samples = all_samples.clone();
        samples.retain(|sample| sample["mode"] == mode);
        scratch.write_rows("samples.jsonl", &samples);
        scratch.run_ok(&format!(
            "score samples.jsonl --dataset set --out {mode} --timeout 0.3"
        ));
    }
}

#[test]
fn a_report_pairs_modes_across_folders_and_has_every_section() {
    let scratch = Scratch::with_mutants();
    score_two_methods_by_mode(&scratch);

    scratch
        .run("report clean buggy --out report")
        .expect(Exit::Done, "-100.0 (-100.0 to -100.0)");

    let markdown = scratch.read("report/report.md");
    let words: Vec<&str> = markdown.split_whitespace().collect();
    let unpadded = words.join(" ");
    for row in [
        "| + → - | 1 | 4 | 100.0 (0.0 to 100.0) | 0.0 (0.0 to 100.0) | -100.0 (-100.0 to 100.0) |",
        "naive | 7 | 100.0 | 0.0 | 0.0 |",
        "| 0.80 | 85.7 | 14.3 | 100.0 |",
        "| 0.90 | 0.0 | 0.0 | 0.0 |",
    ] {
        assert!(unpadded.contains(row), "{row} is not in {unpadded}");
    }

    // The page escapes the model's name, and holds every figure itself.
    let page = scratch.read("report/index.html");
    assert!(!page.contains("<m>"));
    assert!(!page.contains("src="));
    let files = scratch.files("report");
    let figures = files.keys().filter(|name| name.ends_with(".svg"));
    assert_eq!(page.matches("<svg").count(), figures.count());

    scratch
        .run("report clean clean --out report")
        .expect(Exit::BadInput, "the same model, method and mode");
}

#[test]
fn what_is_no_folder_of_scores_is_refused() {
    let scratch = Scratch::with_mutants();
    scratch.write_rows("samples.jsonl", &[sample_of_first_instance("buggy", "")]);

    scratch
        .run("report samples.jsonl --out report")
        .expect(Exit::BadInput, "`bugsmith score` makes a folder");
    scratch
        .run("report set --out report")
        .expect(Exit::BadInput, "is no output of `bugsmith score`");
}
