//! `bugsmith completions`.

use crate::support::{Exit, Scratch};

#[test]
fn completions_know_the_commands() {
    Scratch::new()
        .run("completions bash")
        .expect(Exit::Done, "--max-per-problem");
}
