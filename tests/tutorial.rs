//! The commands of `docs/tutorial.md` print what the page says.

use std::path::Path;

use crate::support::{BINARY, Exit, Run, Scratch};

const PAGE: &str = include_str!("../docs/tutorial.md");

/// A fenced block of the page.
struct Block {
    language: &'static str,
    text: &'static str,
}

fn blocks() -> Vec<Block> {
    let mut blocks = Vec::new();
    // Every second part lies between two fences.
    for fenced in PAGE.split("```").skip(1).step_by(2) {
        let (language, text) = fenced.split_once('\n').unwrap();
        blocks.push(Block { language, text });
    }
    blocks
}

#[test]
fn each_command_prints_the_text_that_follows_it() {
    let scratch = Scratch::new();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    std::os::unix::fs::symlink(examples, scratch.path("examples")).unwrap();
    let binary_folder = Path::new(BINARY).parent().unwrap().display();
    let path = format!("{binary_folder}:{}", std::env::var("PATH").unwrap());

    let blocks = blocks();
    for (index, block) in blocks.iter().enumerate() {
        if block.language != "sh" {
            continue;
        }
        let expected = match blocks.get(index + 1) {
            Some(next) if next.language == "text" => next.text,
            _ => "",
        };
        let mut shell = scratch.program("sh");
        shell.args(["-ec", block.text]).env("PATH", &path);

        let run = Run::of(&mut shell).expect_exit(Exit::Done);

        assert_eq!(run.stdout, expected, "{}", block.text);
        assert_eq!(run.stderr, "", "{}", block.text);
    }
    assert!(scratch.path("data-out/tutorial-report/index.html").exists());
}
