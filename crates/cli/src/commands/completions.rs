//! `bugsmith completions`.

use bugsmith_pipeline::Error;

use crate::console;
use crate::exit::Exit;

/// Print a script that completes bugsmith's commands and flags in your shell
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  source <(bugsmith completions bash)
  bugsmith completions zsh > ~/.zfunc/_bugsmith
  bugsmith completions fish > ~/.config/fish/completions/bugsmith.fish")]
pub(crate) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(crate) fn run(self, mut commands: clap::Command) -> Result<Exit, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut commands, "bugsmith", &mut script);
        console::print(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Done)
    }
}
