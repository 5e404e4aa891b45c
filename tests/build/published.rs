//! Against the real data.

use std::collections::HashSet;
use std::io::Read;

use crate::support::{Place, column, reference};

#[test]
#[ignore = "needs the reference data"]
fn the_published_file_is_rebuilt_and_the_paper_recipe_mends_29_rows() {
    let place = Place::new();
    let build = format!(
        "build humaneval --input {}",
        reference("humaneval/HumanEval.jsonl.gz")
    );
    place
        .run(&format!("{build} --recipe published --out published"))
        .expect(0, "matches the published file");
    let mut theirs = String::new();
    let path = reference("humaneval/humaneval_large_instances.jsonl.gz");
    bugsmith_records::open_text(path.as_ref())
        .unwrap()
        .read_to_string(&mut theirs)
        .unwrap();
    assert!(place.read("published/instances.jsonl") == theirs);

    place.ok(&format!("{build} --out one --jobs 1 --no-cache"));
    place.ok(&format!("{build} --out many --jobs 64 --no-cache"));
    assert!(place.files("one") == place.files("many"));
    let ours = place.read("one/instances.jsonl");
    assert_eq!(
        ours.lines()
            .zip(theirs.lines())
            .filter(|(ours, theirs)| ours == theirs)
            .count(),
        1867
    );
    assert_eq!(
        column(&place.rows("one/instances.jsonl"), "buggy_prompt")
            .into_iter()
            .collect::<HashSet<_>>()
            .len(),
        1896
    );
}
