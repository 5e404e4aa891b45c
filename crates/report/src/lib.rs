//! The paper's tables and figures, from folders of scores.

mod benchmark;
mod document;

mod figures;
mod model_run;
mod percent;
mod score_folder;
mod sections;
mod table;

use std::path::PathBuf;

use bugsmith_files::FileDigest;
use bugsmith_messages::JobError;
use bugsmith_records::Task;

use self::benchmark::Benchmark;
use self::document::Document;
use self::score_folder::ScoreFolder;

/// The `kind` in the manifest of a report's folder.
pub const KIND: &str = "report";

/// A report that is ready to be written.
#[derive(Debug)]
pub struct Report {
    /// The name and the content of each file: `index.html`, `report.md` and the figures.
    pub files: Vec<(String, String)>,
    /// The main tables of each data set as Markdown, and how strong its tests are.
    pub headline: String,
    /// What the figures leave out or assume. The files say it too.
    pub notes: Vec<String>,
    /// The hash of each folder's tallies, under the folder's name.
    pub inputs: Vec<FileDigest>,
}

/// Makes a report on the outputs of `score` in `folders`. The `seed` is for the intervals.
pub fn report(folders: &[PathBuf], seed: u64) -> Result<Report, JobError> {
    let mut score_folders = Vec::new();
    for folder in folders {
        score_folders.push(ScoreFolder::read(folder)?);
    }
    let inputs = score_folders
        .iter()
        .map(|folder| folder.digest.clone())
        .collect();

    let benchmarks = Benchmark::all(score_folders)?;
    let mut document = Document::new(title(&benchmarks));
    let mut main_tables = Vec::new();
    let mut notes = Vec::new();
    for benchmark in benchmarks {
        for table in sections::write(&mut document, &benchmark, seed) {
            main_tables.push(table.to_markdown());
        }
        main_tables.extend(benchmark.test_strength.map(|it| format!("{it}\n")));
        notes.extend(benchmark.notes);
    }

    Ok(Report {
        files: document.into_files().map_err(JobError::machine)?,
        headline: main_tables.join("\n"),
        notes,
        inputs,
    })
}

fn title(benchmarks: &[Benchmark]) -> &'static str {
    let has = |task| benchmarks.iter().any(|benchmark| benchmark.task == task);
    match (has(Task::Completion), has(Task::Repair)) {
        (_, false) => "Completing code with potential bugs",
        (false, true) => "Repairing code",
        (true, true) => "Completing and repairing code",
    }
}
