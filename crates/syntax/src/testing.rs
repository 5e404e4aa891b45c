//! What the tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

use crate::{Family, Source};

/// Asserts that `family` turns `text` into exactly the `expected` programs, in that order.
#[track_caller]
pub(crate) fn assert_mutants(family: Family, text: &str, expected: &[&str]) {
    let mut mutants = Vec::new();
    for edit in Source::parse(text).edits(family) {
        let mut mutant = text.to_owned();
        mutant.replace_range(edit.range, &edit.replacement);
        mutants.push(mutant);
    }
    assert_eq!(mutants, expected);
}

/// Makes a property test try the same cases on every run, and write no file.
pub(crate) fn repeatable() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
