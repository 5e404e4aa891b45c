//! The archive that has each contest problem's tests once, where rows would repeat too much.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_records::{Dataset, IoTest, Tests};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The Hub keeps a file with this ending out of git's own storage, which takes no large ones.
pub(super) const NAME: &str = "tests.zip";
/// The rows hold their tests unless the copies would add more than this.
const MAX_COPIED_BYTES: usize = 16 << 20;
/// An archive may be anyone's, and a small one can unpack to any size.
const MAX_MEMBER_BYTES: u64 = 1 << 30;

pub(super) fn is_needed(datasets: &[&Dataset]) -> Result<bool, Error> {
    let mut copied_bytes = 0;
    for dataset in datasets {
        let contest_tests = dataset.contest_tests()?;
        for (task_id, rows) in rows_by_problem(dataset)? {
            let (tests, _) = contest_tests.load(&task_id)?;
            let bytes: usize = tests
                .iter()
                .map(|test| test.input.len() + test.output.len())
                .sum();
            copied_bytes += bytes * (rows - 1);
        }
    }
    Ok(copied_bytes > MAX_COPIED_BYTES)
}

/// Writes the archive to `out`, which messages call `path`.
pub(super) fn write(datasets: &[&Dataset], out: impl Write, path: &Path) -> Result<(), Error> {
    let unwritable = Error::writing(path);
    let mut archive = ZipWriter::new_stream(out);
    for dataset in datasets {
        let contest_tests = dataset.contest_tests()?;
        for task_id in rows_by_problem(dataset)?.into_keys() {
            let (tests, _) = contest_tests.load(&task_id)?;
            let json = serde_json::json!(tests).to_string();
            archive
                .start_file(member_of(&task_id), SimpleFileOptions::DEFAULT)
                .map_err(io::Error::from)
                .and_then(|()| archive.write_all(json.as_bytes()))
                .map_err(&unwritable)?;
        }
    }
    archive.finish().map_err(|cause| unwritable(cause.into()))?;
    Ok(())
}

/// The archive of a folder, which is opened when it is first needed.
pub(super) struct Reader {
    path: PathBuf,
    archive: Option<ZipArchive<BufReader<File>>>,
}

impl Reader {
    pub(super) fn of_folder(folder: &Path) -> Self {
        Self {
            path: folder.join(NAME),
            archive: None,
        }
    }

    pub(super) fn tests_of(&mut self, task_id: &str) -> Result<Vec<IoTest>, Error> {
        let path = &self.path;
        let archive = match &mut self.archive {
            Some(archive) => archive,
            None => {
                let file = BufReader::new(File::open(path).map_err(Error::reading(path))?);
                let opened = ZipArchive::new(file).map_err(|cause| Error::input(path, cause))?;
                self.archive.insert(opened)
            }
        };
        let name = member_of(task_id);
        let unreadable = |cause: String| Error::input(path, format!("{name}: {cause}"));
        let member = archive
            .by_name(&name)
            .map_err(|cause| unreadable(cause.to_string()))?;
        serde_json::from_reader(BufReader::new(member.take(MAX_MEMBER_BYTES)))
            .map_err(|cause| unreadable(cause.to_string()))
    }
}

fn member_of(task_id: &str) -> String {
    format!("{task_id}.json")
}

/// How many rows each contest problem has.
fn rows_by_problem(dataset: &Dataset) -> Result<BTreeMap<String, usize>, Error> {
    let mut counts = BTreeMap::new();
    for row in dataset.rows()? {
        let row = row?;
        if row.problem.tests == Tests::Stdio {
            *counts.entry(row.instance.task_id).or_default() += 1;
        }
    }
    Ok(counts)
}
