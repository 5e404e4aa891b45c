use crate::exit::Exit;
use crate::running::PythonArgs;
use crate::sources::Source;
use crate::{console, paths};

/// Download a build's input ahead of time, check it, and print where it is
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  bugsmith fetch humaneval")]
pub(crate) struct Fetch {
    /// humaneval or fixeval [default: every source]
    source: Option<String>,
    #[command(flatten)]
    python: PythonArgs,
}

impl Fetch {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let mut exit = Exit::Done;
        // One address that cannot be reached should not keep the user from the others.
        for source in self.source.as_deref().map_or_else(Source::all, Source::named)? {
            match source.fetch(&paths::downloads(), self.python.python.as_deref()) {
                Ok(path) => console::print(&path.display().to_string())?,
                Err(error) => exit = crate::exit::explain(&error),
            }
        }
        Ok(exit)
    }
}
