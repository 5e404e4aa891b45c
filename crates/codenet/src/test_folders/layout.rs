//! Tells from its path which test a file is part of.

use super::round::{Round, RoundTask};

/// The input or the output of a test.
pub(super) struct TestFile<'a> {
    /// The path of the task's folder. Only files of one folder are paired, in case a tree holds a
    /// round twice.
    pub(super) folder: String,
    /// The folder's task in each round that it is named after. `ARC058_ABC042/C` has two.
    pub(super) tasks: Vec<RoundTask>,
    pub(super) side: Side,
    /// Whether the file is under `in/` or `out/`, and not directly in the task's folder.
    pub(super) is_nested: bool,
    pub(super) name: &'a str,
}

#[derive(Clone, Copy)]
pub(super) enum Side {
    Input,
    Output,
}

impl<'a> TestFile<'a> {
    /// Reads `<round>/<letter>/[in/|out/]<name>` at the end of `path`, which is relative to a
    /// folder called `root_name`.
    pub(super) fn parse(root_name: &'a str, path: &'a str) -> Option<Self> {
        let mut parts: Vec<&str> = std::iter::once(root_name)
            .chain(path.split('/'))
            .filter(|&part| !matches!(part, "" | "."))
            .collect();

        let name = parts.pop()?;
        // Hidden files are a file manager's, such as the `._x` that macOS adds to archives.
        if name.starts_with('.') {
            return None;
        }

        let side_of_folder = Side::of_folder(parts.last()?);
        let is_nested = side_of_folder.is_some();
        if is_nested {
            parts.pop();
        }

        let [.., round_folder, letter] = parts[..] else {
            return None;
        };
        if !is_task_letter(letter) {
            return None;
        }
        let tasks = Round::of_folder(round_folder)?
            .into_iter()
            .map(|round| RoundTask::new(round, letter))
            .collect();

        Some(Self {
            folder: parts.join("/"),
            tasks,
            side: side_of_folder.unwrap_or(Side::of_file(name)),
            is_nested,
            name,
        })
    }
}

impl Side {
    fn of_folder(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case("in") {
            Some(Self::Input)
        } else if name.eq_ignore_ascii_case("out") {
            Some(Self::Output)
        } else {
            None
        }
    }

    fn of_file(name: &str) -> Self {
        if name.ends_with(".out") {
            Self::Output
        } else {
            Self::Input
        }
    }
}

/// Whether `name` is a letter, or a letter and a digit as in `F2`.
fn is_task_letter(name: &str) -> bool {
    match name.as_bytes() {
        [letter] | [letter, b'0'..=b'9'] => letter.is_ascii_alphabetic(),
        _ => false,
    }
}
