use std::path::PathBuf;

use bugsmith_eval::report::{KIND, report};
use bugsmith_records::{Manifest, OutputFolder};

use crate::console;
use crate::exit::Exit;

/// Turn scores into the paper's tables and figures
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  bugsmith report scores/model-a scores/model-b --out report")]
pub(crate) struct Report {
    /// Folders that `bugsmith score` wrote
    #[arg(required = true, value_name = "SCORE_DIR")]
    scores: Vec<PathBuf>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// For the bootstrap intervals
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Report {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let report = report(&self.scores, self.seed)?;
        let mut folder = OutputFolder::begin(&self.out, KIND)?;
        report
            .files
            .iter()
            .try_for_each(|(name, text)| folder.write(name, text.as_bytes()))?;
        let mut manifest = Manifest::new(KIND);
        manifest.inputs = report.inputs;
        manifest
            .settings
            .insert("seed".to_owned(), self.seed.into());
        folder.commit(manifest)?;
        report.notes.iter().for_each(|note| console::warn(note));
        console::print(&format!(
            "{}\nWrote {}",
            report.headline,
            self.out.join("index.html").display()
        ))?;
        Ok(Exit::Done)
    }
}
