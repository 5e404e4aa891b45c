//! Tells which input of a build a file was. A manifest lists them without their roles.

use std::path::{Path, PathBuf};

use bugsmith_files::RecordReader;

use crate::inputs::Inputs;
use crate::{listed, tree};

impl Inputs {
    /// The inputs that [`Corpus::digests`](crate::Corpus::digests) lists in this order, and the
    /// paths that follow them. It is `None` if no folder or archive is among them.
    pub fn in_reading_order(paths: &[PathBuf]) -> Option<(Self, &[PathBuf])> {
        let first_tree = paths.iter().position(|path| tree::is_tree(path))?;
        let mut inputs = Self::new(paths[first_tree].clone());
        for path in &paths[..first_tree] {
            if holds_pairs(path) {
                inputs.pairs = Some(path.clone());
            } else {
                inputs.problem_list = Some(path.clone());
            }
        }

        let mut rest = &paths[first_tree + 1..];
        if let Some((tests, after)) = rest.split_first()
            && tree::is_tree(tests)
        {
            inputs.tests = Some(tests.clone());
            rest = after;
        }
        Some((inputs, rest))
    }
}

fn holds_pairs(path: &Path) -> bool {
    if listed::is_database(path).unwrap_or(false) {
        return true;
    }
    RecordReader::open(path).is_ok_and(|mut records| matches!(records.next(), Some(Ok(_))))
}
