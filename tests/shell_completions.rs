//! `bugsmith completions`.

use crate::support::Place;

#[test]
fn completions_know_the_commands() {
    Place::new()
        .run("completions bash")
        .expect(0, "--max-per-problem");
}
