//! Writes a data set's instances, joined with their evidence, as one table, for the Hub, or as
//! SWE-smith's tasks.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use bugsmith_files::{Error as FileError, digest_of, paths, whole_file};
use bugsmith_messages::Progress;
use bugsmith_publish::{Format, License, export_for_hub};
use bugsmith_records::Dataset;
use bugsmith_repo::swe_smith;

use crate::running::Purpose;
use crate::{Error, RunOptions, environments};

/// The options of [`export`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ExportOptions {
    /// A built folder, or a file of instances. For the Hub, it is a built folder or a split.
    pub dataset: PathBuf,
    pub format: ExportFormat,
    /// The file to write, or the Hub's folder. Only an earlier export is replaced.
    pub out: PathBuf,
    /// For the Hub's card: the id of the licence of all problems and tests, such as `cc-by-4.0`.
    /// That of HumanEval and of CodeNet is known, but not that of supplied tests.
    pub license: Option<String>,
    /// For the licence `other`: its name, and a file with its text.
    pub license_name: Option<String>,
    pub license_file: Option<PathBuf>,
    /// For SWE-smith's format: the Docker image in which its harness is to run each task.
    pub image_name: Option<String>,
    /// For SWE-smith's format, the only one that runs programs.
    pub run: RunOptions,
}

impl ExportOptions {
    pub fn new(dataset: impl Into<PathBuf>, format: ExportFormat, out: impl Into<PathBuf>) -> Self {
        Self {
            dataset: dataset.into(),
            format,
            out: out.into(),
            license: None,
            license_name: None,
            license_file: None,
            image_name: None,
            run: RunOptions::default(),
        }
    }
}

/// The form of an export.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// For Hugging Face datasets and pandas.
    Parquet,
    /// For a spreadsheet.
    Csv,
    /// A folder to upload to the Hugging Face Hub, whose rows hold their tests.
    Hub,
    /// A line of JSON for each mutant of a project: its patch, and the tests that it fails and
    /// passes.
    SweSmith,
}

/// What an export wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Exported {
    pub rows: usize,
}

/// Writes a row for each instance, or in SWE-smith's format for each mutant.
pub fn export(options: &ExportOptions, progress: &dyn Progress) -> Result<Exported, Error> {
    if options.image_name.is_some() && options.format != ExportFormat::SweSmith {
        return Err(Error::input(
            "only --format swe-smith has a field for --image-name",
        ));
    }
    let table_format = match options.format {
        ExportFormat::Parquet => Some(Format::Parquet),
        ExportFormat::Csv => Some(Format::Csv),
        ExportFormat::SweSmith => None,
        ExportFormat::Hub => {
            let license = &License {
                id: options.license.clone(),
                name: options.license_name.clone(),
                file: options.license_file.clone(),
            };
            let rows = export_for_hub(&options.dataset, &options.out, license, progress)?;
            return Ok(Exported { rows });
        }
    };
    if options.license.is_some() || options.license_name.is_some() || options.license_file.is_some()
    {
        return Err(Error::input("only --format hub has a card for --license"));
    }
    let dataset = Dataset::open_and_warn(&options.dataset, progress)?;
    let out = &options.out;
    check_replaceable(out)?;

    let rows = whole_file::write_with(out, |file| {
        let mut writer = BufWriter::new(file);
        let rows = match table_format {
            Some(format) => bugsmith_publish::export(&dataset, format, &mut writer, out, progress)?,
            None => write_swe_smith_tasks(&dataset, options, &mut writer, progress)?,
        };
        writer.flush().map_err(FileError::writing(out))?;
        Ok::<usize, Error>(rows)
    })?;

    // If the mark cannot be written, the next export only asks that this file be removed.
    if let Some(mark) = mark_of(out) {
        let _ = whole_file::write(&mark, &[]);
    }
    Ok(Exported { rows })
}

/// Reviewers write their notes into an export, so a file is replaced only if it still has the bytes
/// that we wrote.
fn check_replaceable(path: &Path) -> Result<(), FileError> {
    let Ok(existing) = fs::metadata(path) else {
        return Ok(());
    };
    if !existing.is_file() {
        return Err(FileError::input(path, "is not a regular file"));
    }
    if existing.len() == 0 || mark_of(path).is_some_and(|mark| mark.exists()) {
        return Ok(());
    }
    Err(FileError::input(
        path,
        "exists and is no earlier export, or was changed since; remove it, or choose another --out",
    ))
}

/// A mark is an empty file in the cache folder. It says that an export had the content of `path`.
fn mark_of(path: &Path) -> Option<PathBuf> {
    let digest = digest_of(path).ok()?;
    Some(paths::cache().join("exports").join(digest.sha256))
}

/// Returns the number of rows.
fn write_swe_smith_tasks(
    dataset: &Dataset,
    options: &ExportOptions,
    file: &mut impl Write,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    let Some(project) = dataset.project()? else {
        let cause = "is no folder that `bugsmith build repo` wrote, so it has no patches";
        return Err(FileError::input(dataset.path(), cause).into());
    };
    let run = options.run.for_dataset(dataset.path());
    let sandbox = run.sandbox(Purpose::Judging(None), progress)?;

    environments::compare(dataset.path(), &sandbox, progress);

    let mut rows = 0;
    swe_smith::tasks(dataset, &project, &sandbox, progress, |mut task| {
        rows += 1;
        task.image_name = options.image_name.clone();
        let line = serde_json::to_string(&task).map_err(Error::machine)?;
        writeln!(file, "{line}").map_err(FileError::writing(&options.out))?;
        Ok::<(), Error>(())
    })?;
    Ok(rows)
}
