//! `bugsmith doctor`.

use bugsmith_pipeline::{DoctorOptions, Error, Observation};

use crate::console;
use crate::exit::Exit;
use crate::run_args::{PythonArgs, ToolArgs};

/// Check Python, the other toolchains, the sandbox's protections and the downloads on this machine
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  bugsmith doctor --python .venv/bin/python

Exits with 3 if a protection is missing or programs cannot run.")]
pub(crate) struct Doctor {
    #[command(flatten)]
    python: PythonArgs,
    #[command(flatten)]
    tools: ToolArgs,
}

impl Doctor {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let mut options = DoctorOptions::default();
        options.python = self.python.python;
        options.tools = self.tools.tools();
        let health = bugsmith_pipeline::doctor(&options, &mut print_row)?;
        if !health.is_protected {
            console::note(
                "Commands that run programs will stop here unless given --allow-weak-sandbox.",
            );
        }
        Ok(if health.is_protected && health.judges_rightly {
            Exit::Done
        } else {
            Exit::Unfit
        })
    }
}

fn print_row(row: Observation) -> Result<(), Error> {
    console::print(&format!("{:<10} {:<8} {}", row.name, row.state, row.detail))
}
