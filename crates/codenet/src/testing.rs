//! What the tests of several modules share.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Serialize;

use crate::tree::{self, Selection};

/// No file of the reference data is this large.
pub(crate) const MAX_REFERENCE_BYTES: u64 = 1 << 24;

/// The path of a file in the reference data's folder for FixEval.
pub(crate) fn reference_file(name: &str) -> PathBuf {
    let data =
        std::env::var_os("BUGSMITH_REFERENCE_DATA").expect("BUGSMITH_REFERENCE_DATA is not set");
    Path::new(&data).join("fixeval").join(name)
}

/// The files of an archive of the reference data whose names have this ending.
pub(crate) fn files_in_reference(archive: &str, ending: &str) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    tree::walk(&reference_file(archive), &EndingIn(ending), |entry| {
        files.insert(entry.name, entry.content.unwrap());
        Ok(())
    })
    .unwrap();
    files
}

struct EndingIn<'a>(&'a str);

impl Selection for EndingIn<'_> {
    fn max_bytes(&self, file: &str) -> Option<u64> {
        if file.ends_with(self.0) {
            Some(MAX_REFERENCE_BYTES)
        } else {
            None
        }
    }
}

/// Runs `script` with `input` as JSON on its standard input, and asserts that it succeeds.
pub(crate) fn assert_python_succeeds(script: &str, input: &impl Serialize) {
    let mut python = Command::new("python3")
        .args(["-c", script])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();

    let mut stdin = python.stdin.take().unwrap();
    let json = serde_json::to_vec(input).unwrap();
    stdin.write_all(&json).unwrap();
    drop(stdin);

    assert!(python.wait().unwrap().success());
}
