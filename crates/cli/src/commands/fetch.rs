//! `bugsmith fetch`.

use bugsmith_pipeline::{Error, FetchOptions};

use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::PythonArgs;

/// Download a build's input ahead of time, check it, and print where it is
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  bugsmith fetch\n  bugsmith fetch fixeval")]
pub(crate) struct Fetch {
    /// humaneval, or fixeval for the three small files of that build
    #[arg(default_value = "humaneval")]
    source: String,
    #[command(flatten)]
    python: PythonArgs,
}

impl Fetch {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let mut options = FetchOptions::new(self.source);
        options.python = self.python.python;
        for path in bugsmith_pipeline::fetch(&options, &Console)?.files {
            console::print(&path.to_string_lossy())?;
        }
        Ok(Exit::Done)
    }
}
