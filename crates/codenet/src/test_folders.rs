//! AtCoder's test folders, and the problems to which they belong.

mod layout;
mod mapping;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use bugsmith_records::{Error, FileDigest, counted};

use crate::catalog::Catalog;
use crate::spool::{Span, Spool};
use crate::tree::{self, Selection};

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct StoredTest {
    pub(crate) name: String,
    pub(crate) input: Span,
    pub(crate) output: Span,
}

pub(crate) struct JudgeTests {
    /// Each problem's tests, by name.
    pub(crate) by_problem: BTreeMap<String, Vec<StoredTest>>,
    pub(crate) digest: FileDigest,
    pub(crate) warnings: Vec<String>,
}

/// Why a test is left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    TooLarge,
    Unpaired,
    /// A placeholder or a failed download far more often than a real test, and then it fails correct programs.
    Empty,
    Unreadable,
}

/// The files of one task's folder, by name.
#[derive(Default)]
struct Folder {
    inputs: BTreeMap<String, Result<Span, Flaw>>,
    outputs: BTreeMap<String, Result<Span, Flaw>>,
}

/// Reads the tests of the `wanted` problems, leaving out those with a file over `max_bytes`.
pub(crate) fn read(
    path: &Path,
    catalog: &Catalog,
    wanted: &BTreeSet<&str>,
    max_bytes: u64,
    spool: &mut Spool,
) -> Result<JudgeTests, Error> {
    let mut mapping = mapping::map(catalog);
    mapping.tasks.retain(|id, _| wanted.contains(id));
    let wanted_tasks: BTreeSet<_> = mapping.tasks.values().flatten().collect();
    // The tree may be one round's folder, whose name is then in no entry's path.
    let root = path.canonicalize().ok().filter(|path| path.is_dir());
    let root = root
        .as_deref()
        .and_then(Path::file_name)
        .unwrap_or_default()
        .to_string_lossy();

    let rounds = Mutex::new(BTreeSet::new());
    let limit = |name: &str| {
        let tasks = layout::parse(&root, name)?.tasks;
        rounds
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(tasks.iter().map(|task| task.0));
        tasks
            .iter()
            .any(|task| wanted_tasks.contains(task))
            .then_some(max_bytes)
    };
    let mut folders = BTreeMap::<String, Folder>::new();
    let mut places = BTreeMap::<_, BTreeSet<String>>::new();
    let digest = tree::walk(
        path,
        &Selection {
            limit: &limit,
            enter: &|_| true,
        },
        |entry| {
            let Some(file) = layout::parse(&root, &entry.name) else {
                return Ok(());
            };
            let content = match &entry.content {
                Ok(bytes) if bytes.is_empty() => Err(Flaw::Empty),
                Ok(bytes) => Ok(spool.add(bytes)?),
                Err(cause) if cause.kind() == ErrorKind::FileTooLarge => Err(Flaw::TooLarge),
                Err(_) => Err(Flaw::Unreadable),
            };
            for task in file.tasks {
                places.entry(task).or_default().insert(file.folder.clone());
            }
            let folder = folders.entry(file.folder).or_default();
            let side = if file.is_output {
                &mut folder.outputs
            } else {
                &mut folder.inputs
            };
            // A file under `in/` wins over its namesake beside `in/`, whichever comes first.
            if file.is_nested || !side.contains_key(file.name) {
                side.insert(file.name.to_owned(), content);
            }
            Ok(())
        },
    )?;
    let rounds = rounds.into_inner().unwrap_or_else(PoisonError::into_inner);
    if rounds.is_empty() {
        return Err(Error::input(
            path,
            "holds no test folders such as ABC179/A/in and ABC179/A/out",
        ));
    }

    let paired: BTreeMap<_, _> = folders
        .into_iter()
        .map(|(name, folder)| (name, folder.pair()))
        .collect();
    let mut by_problem = BTreeMap::new();
    let mut consulted = BTreeSet::new();
    for (id, tasks) in &mapping.tasks {
        for name in tasks.iter().filter_map(|task| places.get(task)).flatten() {
            consulted.insert(name);
            let tests: Vec<_> = paired[name].iter().flatten().cloned().collect();
            if !tests.is_empty() {
                by_problem.insert((*id).to_owned(), tests);
                break;
            }
        }
    }
    let flaws = consulted
        .into_iter()
        .flat_map(|name| &paired[name])
        .filter_map(|test| test.as_ref().err().copied());
    let unlettered = mapping
        .unlettered
        .iter()
        .filter(|(id, round)| wanted.contains(*id) && rounds.contains(*round));
    let mut warnings = warnings(flaws, unlettered.count(), max_bytes);
    if by_problem.is_empty() {
        warnings.push(
            "no problem has judge tests in --tests, so the statements' samples are the only tests"
                .to_owned(),
        );
    }
    Ok(JudgeTests {
        by_problem,
        digest,
        warnings,
    })
}

impl Folder {
    /// An output has its input's name, or `x.out` goes with `x.in`.
    fn pair(mut self) -> Vec<Result<StoredTest, Flaw>> {
        let mut tests = Vec::new();
        for (name, input) in self.inputs {
            let output = self.outputs.remove(&name);
            let output = output.or_else(|| {
                self.outputs
                    .remove(&format!("{}.out", name.strip_suffix(".in")?))
            });
            tests.push(match output {
                Some(output) => input.and_then(|input| {
                    Ok(StoredTest {
                        name,
                        input,
                        output: output?,
                    })
                }),
                None => Err(Flaw::Unpaired),
            });
        }
        tests.extend(self.outputs.values().map(|_| Err(Flaw::Unpaired)));
        tests
    }
}

fn warnings(flaws: impl Iterator<Item = Flaw>, unlettered: usize, max_bytes: u64) -> Vec<String> {
    let mut counts = BTreeMap::new();
    for flaw in flaws {
        *counts.entry(flaw).or_insert(0) += 1;
    }
    let mut lines = Vec::new();
    for (flaw, count) in counts {
        let reason = match flaw {
            Flaw::TooLarge => {
                &format!("with a file over {max_bytes} bytes; --max-test-bytes raises the limit")
            }
            Flaw::Unpaired => "whose input or output file is missing",
            Flaw::Empty => "whose input or output file is empty",
            Flaw::Unreadable => "with a file that cannot be read",
        };
        lines.push(format!(
            "left out {} {reason}",
            counted(count, "judge test", "judge tests")
        ));
    }
    if unlettered > 0 {
        lines.push(format!(
            "left out the judge tests of {}: task letters are known only where the problem list has a whole contest",
            counted(unlettered, "problem", "problems")
        ));
    }
    lines
}
