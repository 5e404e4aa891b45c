//! Tells which input of a build a file was. A manifest lists them without their roles.

use std::path::{Path, PathBuf};

use bugsmith_files::RecordReader;

use crate::inputs::Inputs;
use crate::{listed, test_file, tree};

impl Inputs {
    /// The inputs that [`Corpus::digests`](crate::Corpus::digests) lists in this order, and the
    /// paths that follow them. It is `None` if it lists neither CodeNet nor pairs.
    pub fn in_reading_order(paths: &[PathBuf]) -> Option<(Self, &[PathBuf])> {
        let mut inputs = Self::new(None);
        let mut rest = paths;
        while let Some((path, after)) = rest.split_first() {
            let has_submissions = inputs.codenet.is_some() || inputs.pairs.is_some();
            let role = if tree::is_tree(path) && inputs.codenet.is_none() {
                &mut inputs.codenet
            } else if tree::is_tree(path) || test_file::is_one(path) {
                &mut inputs.tests
            } else if has_submissions {
                break;
            } else if holds_pairs(path) {
                &mut inputs.pairs
            } else {
                &mut inputs.problem_list
            };
            if role.is_some() {
                break;
            }
            *role = Some(path.clone());
            rest = after;
        }
        (inputs.codenet.is_some() || inputs.pairs.is_some()).then_some((inputs, rest))
    }
}

fn holds_pairs(path: &Path) -> bool {
    if listed::is_database(path).unwrap_or(false) {
        return true;
    }
    RecordReader::open(path).is_ok_and(|mut records| matches!(records.next(), Some(Ok(_))))
}
