use clap::CommandFactory;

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
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut super::Cli::command(),
            "bugsmith",
            &mut script,
        );
        console::print(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Done)
    }
}
