//! `--shard` and `merge`.

use serde_json::json;

use crate::support::{Place, problem};

/// Runs `command` whole and in three shards, and checks that the merge is the whole to the last byte.
fn assert_merges(place: &Place, command: &str) {
    place.ok(&format!("{command} --out whole"));
    for shard in 0..3 {
        place.ok(&format!("{command} --shard {shard}/3 --out parts/{shard}"));
    }
    place.ok("merge parts/2 parts/0 parts/1 --out merged");
    assert_eq!(place.files("merged"), place.files("whole"));
}

fn many_problems() -> Place {
    let place = Place::with_problems();
    let more = (0..9).map(|index| {
        problem(
            &format!("T/{}", 9 - index),
            "    n += 1\n    n *= 2\n    return n\n",
            "candidate(1) == 4",
        )
    });
    place.write_rows(
        "problems.jsonl",
        &more.chain(place.rows("problems.jsonl")).collect::<Vec<_>>(),
    );
    place
}

#[test]
fn a_merged_build_of_mutants_is_the_unsharded_one_with_its_decisions() {
    let place = many_problems();
    place.ok("build humaneval --input problems.jsonl --out first");
    let evidence = place.rows("first/evidence.jsonl");
    let keys = [
        &evidence[0]["key"],
        &evidence[5]["key"],
        &evidence[20]["key"],
        &json!("gone"),
    ];
    place.write_rows(
        "decisions.jsonl",
        &keys.map(|key| json!({"key": key, "decision": "exclude"})),
    );
    assert_merges(
        &place,
        "build humaneval --input problems.jsonl --recipe wide --max-per-problem 6 --decisions decisions.jsonl",
    );
}

#[test]
fn a_merged_build_of_pairs_is_the_unsharded_one_also_from_a_saved_corpus() {
    let place = Place::new();
    assert_merges(&place, "build fixeval --sample --recipe wide");
    let direct = place.files("whole");
    place.ok("build fixeval --sample --recipe wide --save-corpus corpus");
    assert_merges(&place, "build fixeval --corpus corpus --recipe wide");
    assert_eq!(place.files("merged"), direct);
}

#[test]
fn a_merged_scoring_is_the_unsharded_one() {
    let place = many_problems();
    place.ok("build humaneval --input problems.jsonl --out set");
    let rows = place.rows("set/evidence.jsonl");
    let sample = |(index, mode): (usize, &str)| {
        let row = &rows[index * 7 % 30];
        json!({"instance_id": row["instance_id"], "mode": mode, "completion": if index % 3 == 0 { json!("") } else { row["suffix"].clone() }, "gap": {"line": 3, "score": 0.1 + 0.2 / (index + 3) as f64}})
    };
    place.write_rows(
        "samples.jsonl",
        &(0..90)
            .zip(["clean", "buggy"].into_iter().cycle())
            .map(sample)
            .collect::<Vec<_>>(),
    );
    assert_merges(
        &place,
        "score samples.jsonl --dataset set -k 1,2,5 --timeout 0.2",
    );
}

#[test]
fn a_missing_repeated_unfinished_or_mismatched_shard_is_refused() {
    let place = many_problems();
    for (name, options) in [
        ("a", "--shard 0/2"),
        ("b", "--shard 1/2"),
        ("c", "--shard 1/3"),
        ("d", "--shard 1/2 --recipe published"),
        ("whole", ""),
    ] {
        place.ok(&format!(
            "build humaneval --input problems.jsonl --out {name} {options}"
        ));
    }
    let refused = |shards: &str, message: &str| {
        place
            .run(&format!("merge {shards} --out merged"))
            .expect(2, message);
        assert!(!place.path("merged").exists());
    };
    refused("a", "these are missing: 1/2");
    refused("a absent", "absent: is missing");
    refused("a b a", "repeats shard 0/2");
    refused("a c", "differs from a in its number of shards");
    refused("a d", "differs from a in its recipe or settings");
    refused("whole", "is no shard");
    place.write("b/dropped.jsonl", "{}");
    refused("a b", "b: is damaged");
    std::fs::remove_file(place.path("b/manifest.json")).unwrap();
    refused("a b", "not a finished output");
    place
        .run("build humaneval --shard 2/2")
        .expect(2, "K from 0 to N - 1");
}
