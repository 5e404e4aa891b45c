//! What the tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

/// Makes a property test draw the same cases on every run.
pub(crate) fn repeatable() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
