//! `bugsmith report`.

use std::path::PathBuf;

use bugsmith_pipeline::{Error, ReportOptions};

use crate::console::{self, Console};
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
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let mut options = ReportOptions::new(self.scores, self.out);
        options.seed = self.seed;
        let reported = bugsmith_pipeline::report(&options, &Console)?;
        console::print(&format!(
            "{}\nWrote {}",
            reported.headline,
            reported.page.display()
        ))?;
        Ok(Exit::Done)
    }
}
