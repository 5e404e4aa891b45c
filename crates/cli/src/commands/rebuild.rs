//! `bugsmith rebuild`.

use std::path::PathBuf;

use bugsmith_messages::counted;
use bugsmith_pipeline::{Error, RebuildOptions, Rebuilt};

use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::RunArgs;

/// Make a data set again from its manifest, and check that it has the same hashes
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith rebuild data-out/buggy-humaneval-paper/manifest.json --inputs data-raw --out again
  bugsmith rebuild split/test/manifest.json --inputs downloads --python venv/bin/python --out test

Exits with 1 if an input is not found, or if the rows differ.")]
pub(crate) struct Rebuild {
    /// The manifest.json of a build, a subset or an export for the Hub, or its folder
    manifest: PathBuf,
    /// A folder that holds the inputs and the decisions, under any names
    #[arg(long, value_name = "DIR")]
    inputs: PathBuf,
    /// The folder to write. It gets a folder for each split, if an export has several
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    run: RunArgs,
}

impl Rebuild {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let mut options = RebuildOptions::new(self.manifest, self.inputs, self.out);
        options.run = self.run.options();
        let rebuilt = bugsmith_pipeline::rebuild(&options, &Console)?;
        console::print(&describe(&rebuilt))?;
        Ok(if rebuilt.is_same() {
            Exit::Done
        } else {
            Exit::Found
        })
    }
}

fn describe(rebuilt: &Rebuilt) -> String {
    let mut lines = Vec::new();
    for built in rebuilt.built.iter().chain(&rebuilt.later_parts) {
        let instances = counted(built.funnel.instances, "instance", "instances");
        lines.push(format!("Wrote {}: {instances}", built.folder.display()));
    }
    if lines.is_empty() {
        lines.push("Nothing was built.".to_owned());
    }

    let sections = [
        ("The inputs differ:", &rebuilt.differences.input_differences),
        (
            "The interpreter differs:",
            &rebuilt.differences.interpreter_differences,
        ),
        ("The rows differ:", &rebuilt.differences.row_differences),
    ];
    for (heading, differences) in sections {
        if !differences.is_empty() {
            lines.push(heading.to_owned());
        }
        for difference in differences {
            lines.push(format!("  {difference}"));
        }
    }

    if rebuilt.is_same() {
        lines.push("Every file of rows has the hash in the manifest.".to_owned());
        for name in &rebuilt.differences.extended_files {
            lines.push(format!(
                "  {name} has it without the fields that later releases added"
            ));
        }
    }
    lines.join("\n")
}
