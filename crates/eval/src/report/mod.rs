//! The paper's tables and figures, from folders of scores.

mod document;
mod figures;
mod runs;
mod sections;

use std::path::PathBuf;

use bugsmith_records::{Error, FileDigest};

use self::document::Document;

pub const KIND: &str = "report";

#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// Names and contents: `index.html`, `report.md` and the figures.
    pub files: Vec<(String, String)>,
    /// The main table of each data set, as Markdown.
    pub headline: String,
    /// What the figures leave out or assume. The files say it too.
    pub notes: Vec<String>,
    pub inputs: Vec<FileDigest>,
}

pub fn report(folders: &[PathBuf], seed: u64) -> Result<Report, Error> {
    let (benchmarks, inputs) = runs::read(folders)?;
    let mut document = Document::default();
    let headline: Vec<String> = benchmarks
        .iter()
        .map(|benchmark| sections::write(&mut document, benchmark, seed))
        .collect();
    let notes = benchmarks
        .into_iter()
        .flat_map(|benchmark| benchmark.notes)
        .collect();
    Ok(Report {
        notes,
        files: document.into_files(),
        headline: headline.join("\n"),
        inputs,
    })
}
