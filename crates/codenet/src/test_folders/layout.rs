//! What a file's path says about the test that it is part of.

use super::mapping::{Round, Task};

pub(super) struct TestFile<'a> {
    /// The path of the task's folder. Only files of one folder are paired, in case a tree holds a round twice.
    pub(super) folder: String,
    /// Two if the folder is named after two rounds.
    pub(super) tasks: Vec<Task>,
    pub(super) is_output: bool,
    /// Whether it is under `in/` or `out/`.
    pub(super) is_nested: bool,
    pub(super) name: &'a str,
}

/// Reads `<round>/<letter>/[in/|out/]<name>` at the end of a path, which lies in a folder called `root`.
pub(super) fn parse<'a>(root: &'a str, path: &'a str) -> Option<TestFile<'a>> {
    let mut parts: Vec<_> = [root]
        .into_iter()
        .chain(path.split('/'))
        .filter(|p| !matches!(*p, "" | "."))
        .collect();
    // Hidden files are those of a file manager, such as the `._x` that macOS adds to archives.
    let name = parts.pop().filter(|name| !name.starts_with('.'))?;
    let side =
        parts.pop_if(|part| part.eq_ignore_ascii_case("in") || part.eq_ignore_ascii_case("out"));
    let [.., rounds, letter] = parts[..] else {
        return None;
    };
    if !matches!(letter.as_bytes(), [first] | [first, b'0'..=b'9'] if first.is_ascii_alphabetic()) {
        return None;
    }
    let tasks = Round::of_folder(rounds)?
        .into_iter()
        .map(|round| (round, letter.to_ascii_uppercase()))
        .collect();
    let is_output = side.map_or_else(
        || name.ends_with(".out"),
        |side| side.eq_ignore_ascii_case("out"),
    );
    Some(TestFile {
        folder: parts.join("/"),
        tasks,
        is_output,
        is_nested: side.is_some(),
        name,
    })
}
