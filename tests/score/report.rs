//! `bugsmith report`.

use serde_json::json;

use super::{built, suffix_samples};

#[test]
fn samples_of_different_settings_are_neither_pooled_nor_paired_in_silence() {
    let place = built();
    let score = |samples: &[(&str, f64, u32)], out: &str| {
        let sample = |&(mode, temperature, seed): &(&str, f64, u32)| {
            let settings = json!({"temperature": temperature, "top_k": null, "seed": seed});
            json!({"instance_id": "buggyT/sum/0", "mode": mode, "completion": "", "settings": settings})
        };
        place.write_rows(
            "samples.jsonl",
            &samples.iter().map(sample).collect::<Vec<_>>(),
        );
        place.ok(&format!("score samples.jsonl --dataset set --out {out}"))
    };
    score(&[("clean", 0.2, 0), ("clean", 1.0, 0)], "mixed")
        .expect(0, "are pooled (temperature 0.2; temperature 1)");
    assert!(
        !score(&[("clean", 0.2, 0), ("clean", 0.2, 1)], "clean")
            .stderr
            .contains("pooled")
    );
    assert_eq!(
        place.json("clean/summary.json")["sampling"],
        json!(["temperature 0.2"])
    );
    score(&[("buggy", 1.0, 0)], "buggy");
    let note = "clean samples were drawn with temperature 0.2, but buggy ones with temperature 1";
    place.run("report clean buggy --out report").expect(0, note);
    assert!(place.read("report/index.html").contains(note));
}

#[test]
fn unnamed_models_are_paired_only_while_they_can_be_one() {
    let place = built();
    for (folder, mode) in [
        ("one-clean", "clean"),
        ("two-clean", "clean"),
        ("two-buggy", "buggy"),
    ] {
        place.write_rows(
            "samples.jsonl",
            &[json!({"instance_id": "buggyT/sum/0", "mode": mode, "completion": ""})],
        );
        place.ok(&format!("score samples.jsonl --dataset set --out {folder}"));
    }
    let paired = place
        .run("report two-clean two-buggy --out report")
        .expect(0, "are taken for one model's");
    let apart = place
        .run("report one-clean two-clean two-buggy --out report")
        .expect(0, "each folder stands alone");
    assert!(paired.stdout.contains("| unnamed model") && !apart.stdout.contains("unnamed model"));
    assert_eq!(
        apart
            .stdout
            .lines()
            .filter(|line| line.starts_with("| one-") || line.starts_with("| two-"))
            .count(),
        3
    );
    place
        .run("report samples.jsonl --out report")
        .expect(2, "`bugsmith score` makes a folder");
}

#[test]
fn a_report_pairs_modes_across_folders_and_has_every_section() {
    let place = built();
    let mut samples = suffix_samples(&place, "set");
    for mut sample in samples.clone() {
        (sample["method"], sample["gap"]) =
            (json!("rewrite-complete"), json!({"line": 3, "score": 0.85}));
        samples.push(sample);
    }
    for mode in ["clean", "buggy"] {
        place.write_rows(
            "samples.jsonl",
            &samples
                .iter()
                .filter(|sample| sample["mode"] == mode)
                .cloned()
                .collect::<Vec<_>>(),
        );
        place.ok(&format!(
            "score samples.jsonl --dataset set --out {mode} --timeout 0.3"
        ));
    }
    place
        .run("report clean buggy --out report")
        .expect(0, "-100.0 (-100.0 to -100.0)");
    let (text, page) = (
        place
            .read("report/report.md")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
        place.read("report/index.html"),
    );
    for row in [
        "| + → - | 0.0 (4) |",
        "naive | 7 | 100.0 | 0.0 | 0.0 |",
        "| 0.80 | 85.7 | 14.3 | 100.0 |",
        "| 0.90 | 0.0 | 0.0 | 0.0 |",
    ] {
        assert!(text.contains(row), "{row} is not in {text}");
    }
    assert!(!page.contains("<m>") && !page.contains("src="));
    assert_eq!(
        page.matches("<svg").count(),
        place
            .files("report")
            .keys()
            .filter(|name| name.ends_with(".svg"))
            .count()
    );
    place
        .run("report clean clean --out report")
        .expect(2, "the same model, method and mode");
    place
        .run("report set --out report")
        .expect(2, "is no output of `bugsmith score`");
}
