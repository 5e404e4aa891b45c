//! Turns scores into the paper's tables and figures.

use std::path::PathBuf;

use bugsmith_messages::{Progress, counts};
use bugsmith_records::{Manifest, OutputFolder};
use bugsmith_report::KIND;

use crate::Error;

/// The options of [`report`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ReportOptions {
    /// Folders that [`score`](crate::score()) wrote.
    pub scores: Vec<PathBuf>,
    /// The folder to write.
    pub out: PathBuf,
    /// The seed of the bootstrap intervals.
    pub seed: u64,
}

impl ReportOptions {
    pub fn new(scores: Vec<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self {
            scores,
            out: out.into(),
            seed: 0,
        }
    }
}

/// What a report wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reported {
    /// The HTML page that shows all of it.
    pub page: PathBuf,
    /// The main table, as text.
    pub headline: String,
}

/// Writes a folder of tables and figures that compare the scores.
pub fn report(options: &ReportOptions, progress: &dyn Progress) -> Result<Reported, Error> {
    counts::check_not_zero("the number of folders of scores", options.scores.len())?;
    let report = bugsmith_report::report(&options.scores, options.seed)?;

    let mut folder = OutputFolder::begin(&options.out, KIND)?;
    for (name, text) in &report.files {
        folder.write(name, text.as_bytes())?;
    }
    let mut manifest = Manifest::new(KIND);
    manifest.inputs = report.inputs;
    manifest
        .settings
        .insert("seed".to_owned(), options.seed.into());
    folder.commit(manifest)?;

    for note in &report.notes {
        progress.warn(note);
    }
    Ok(Reported {
        page: options.out.join("index.html"),
        headline: report.headline,
    })
}
