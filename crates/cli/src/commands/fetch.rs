use crate::exit::Exit;
use crate::running::PythonArgs;
use crate::sources::Source;
use crate::{console, paths};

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
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        for source in Source::named(&self.source)? {
            let path = source.fetch(&paths::downloads(), self.python.python.as_deref())?;
            console::print(&path.display().to_string())?;
        }
        Ok(Exit::Done)
    }
}
