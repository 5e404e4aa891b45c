//! Pairs the input and output files in one task's folder into tests.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use bugsmith_files::Error;
use serde::{Deserialize, Serialize};

use super::layout::{Side, TestFile};
use crate::spool::{Span, Spool};
use crate::tree::Content;

/// A judge test whose texts are in the spool.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct StoredTest {
    pub(crate) name: String,
    pub(crate) input: Span,
    pub(crate) output: Span,
}

/// Why a test is left out. Warnings come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flaw {
    TooLarge,
    Unpaired,
    /// An empty file is far more often a placeholder or a failed download than a real test, and
    /// would then fail correct programs.
    Empty,
    Unreadable,
}

impl Flaw {
    /// The words that follow "left out 3 judge tests".
    pub(super) fn describe(self, max_bytes: u64) -> String {
        match self {
            Self::TooLarge => {
                format!("with a file over {max_bytes} bytes; --max-test-bytes raises the limit")
            }
            Self::Unpaired => "whose input or output file is missing".to_owned(),
            Self::Empty => "whose input or output file is empty".to_owned(),
            Self::Unreadable => "with a file that cannot be read".to_owned(),
        }
    }
}

/// Where a file is in the spool, or why it is not there.
type StoredFile = Result<Span, Flaw>;

/// The files of one task's folder, by name.
#[derive(Default)]
pub(super) struct FolderFiles {
    inputs: BTreeMap<String, StoredFile>,
    outputs: BTreeMap<String, StoredFile>,
}

/// The tests of one task's folder.
#[derive(Default)]
pub(super) struct FolderTests {
    /// The usable tests, in the order of their names.
    pub(super) tests: Vec<StoredTest>,
    /// One flaw for each test that is left out.
    pub(super) flaws: Vec<Flaw>,
}

impl FolderFiles {
    pub(super) fn add(
        &mut self,
        file: &TestFile<'_>,
        content: &Content,
        spool: &mut Spool,
    ) -> Result<(), Error> {
        let stored = match content {
            Ok(bytes) if bytes.is_empty() => Err(Flaw::Empty),
            Ok(bytes) => Ok(spool.add(bytes)?),
            Err(cause) if cause.kind() == ErrorKind::FileTooLarge => Err(Flaw::TooLarge),
            Err(_) => Err(Flaw::Unreadable),
        };

        let files = match file.side {
            Side::Input => &mut self.inputs,
            Side::Output => &mut self.outputs,
        };
        // A file under `in/` wins over its namesake beside `in/`, whichever comes first.
        if file.is_nested || !files.contains_key(file.name) {
            files.insert(file.name.to_owned(), stored);
        }
        Ok(())
    }

    pub(super) fn into_tests(mut self) -> FolderTests {
        let mut folder = FolderTests::default();
        for (name, input) in self.inputs {
            let Some(output) = take_output(&mut self.outputs, &name) else {
                folder.flaws.push(Flaw::Unpaired);
                continue;
            };
            match (input, output) {
                (Ok(input), Ok(output)) => folder.tests.push(StoredTest {
                    name,
                    input,
                    output,
                }),
                (Err(flaw), _) | (Ok(_), Err(flaw)) => folder.flaws.push(flaw),
            }
        }

        // The outputs that remain have no input.
        for _ in self.outputs {
            folder.flaws.push(Flaw::Unpaired);
        }
        folder
    }
}

/// Removes the output that goes with an input. It has the same name, or is `x.out` for `x.in`.
fn take_output(outputs: &mut BTreeMap<String, StoredFile>, input_name: &str) -> Option<StoredFile> {
    if let Some(output) = outputs.remove(input_name) {
        return Some(output);
    }
    let stem = input_name.strip_suffix(".in")?;
    outputs.remove(&format!("{stem}.out"))
}
