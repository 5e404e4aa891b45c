//! A manifest may be anyone's.

use serde_json::json;

use crate::support::{Exit, Scratch};

const READERS: [&str; 5] = [
    "verify set",
    "rebuild set --inputs . --out out",
    "subset set --size 1 --out out",
    "export set --format hub --out out",
    "score problems.jsonl --dataset set --out out",
];

#[track_caller]
fn assert_all_refuse(scratch: &Scratch, message: &str) {
    for command in READERS {
        scratch.run_capped(command).expect(Exit::BadInput, message);
    }
}

#[test]
fn a_huge_manifest_is_refused() {
    let scratch = Scratch::with_mutants();
    let padding = format!("\"padding\": [{}0], \"tool\"", "0,".repeat(70_000_000));
    scratch.replace_in("set/manifest.json", "\"tool\"", &padding);

    assert_all_refuse(&scratch, "is longer than the limit of 16 MiB");
}

#[test]
fn outputs_that_are_no_files_of_the_folder_are_refused() {
    let scratch = Scratch::with_mutants();
    std::os::unix::fs::symlink("/dev/zero", scratch.path("set/link")).unwrap();
    let whole = scratch.json("set/manifest.json");

    for (name, message) in [
        ("/dev/zero", "outside its folder"),
        ("../problems.jsonl", "outside its folder"),
        ("link", "is no regular file"),
    ] {
        let mut manifest = whole.clone();
        manifest["outputs"][name] = json!("0");
        scratch.write("set/manifest.json", manifest.to_string());

        assert_all_refuse(&scratch, message);
    }
}

/// Adds markup and an escape code to every text in `value` that the `kept` fields do not hold.
fn spoil(value: &mut serde_json::Value, kept: &[&str]) {
    if let Some(text) = value.as_str() {
        *value = json!(format!("{text}`\n\n<script>\u{1b}[2J"));
    }
    for item in value.as_array_mut().into_iter().flatten() {
        spoil(item, kept);
    }
    for (name, field) in value.as_object_mut().into_iter().flatten() {
        if !kept.contains(&name.as_str()) {
            spoil(field, kept);
        }
    }
}

#[test]
fn a_manifests_text_stays_text_on_the_card() {
    let scratch = Scratch::with_mutants();
    scratch.run_ok("subset set --size 2 --out part");
    let mut manifest = scratch.json("part/manifest.json");
    spoil(
        &mut manifest,
        &["tool", "kind", "task", "language", "outputs", "reason"],
    );
    scratch.write("part/manifest.json", manifest.to_string());

    scratch.run_ok("export part --format hub --out hub");

    let card = scratch.read("hub/README.md");
    assert!(card.contains("script"), "{card}");
    assert!(!card.contains('\u{1b}'), "{card}");
    for event in pulldown_cmark::Parser::new(&card) {
        if let pulldown_cmark::Event::Html(html) | pulldown_cmark::Event::InlineHtml(html) = event {
            assert!(!html.contains("script"), "{card}");
        }
    }
}
