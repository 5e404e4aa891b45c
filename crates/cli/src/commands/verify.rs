//! `bugsmith verify`.

use std::path::PathBuf;
use std::time::Duration;

use bugsmith_messages::{counted, plural, thousands};
use bugsmith_pipeline::{Error, Verified, VerifyOptions};
use bugsmith_verify::Finding;

use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::RunArgs;
use crate::values;

/// The most findings that are listed of each check.
const SHOWN: usize = 30;
/// Puts a finding under the words of its check.
const INDENT: &str = "           ";

/// Check a data set's hashes, ids and rows, and run every program again
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith verify data-out/buggy-humaneval-paper
  bugsmith verify humaneval_large_instances.jsonl.gz --json

The cache is never used. Exits with 1 if anything is found.")]
pub(crate) struct Verify {
    /// An output folder, a folder for the Hub, or a file of instances
    dataset: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// The least CPU time that a buggy function gets
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = values::seconds)]
    timeout: Duration,
    #[command(flatten)]
    run: RunArgs,
}

impl Verify {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let mut options = VerifyOptions::new(self.dataset);
        options.timeout = self.timeout;
        options.run = self.run.options();
        let verified = bugsmith_pipeline::verify(&options, &Console)?;

        if self.json {
            console::print_json(&verified.verification)?;
        } else {
            console::print(&describe(&verified))?;
        }
        Ok(if verified.verification.findings.is_empty() {
            Exit::Done
        } else {
            Exit::Found
        })
    }
}

fn describe(verified: &Verified) -> String {
    let verification = &verified.verification;
    let mut lines = vec![format!(
        "{:>7}  {}, {} run",
        thousands(verification.instances),
        plural(verification.instances, "instance", "instances"),
        counted(verification.programs, "program", "programs")
    )];
    if verification.proved_by_generated_tests > 0 {
        let count = thousands(verification.proved_by_generated_tests);
        lines.push(format!("{count:>7}  whose bug only a generated test shows"));
    }
    for &check in &verified.checks {
        let findings: Vec<&Finding> = verification
            .findings
            .iter()
            .filter(|finding| finding.check == check)
            .collect();
        lines.push(format!(
            "{:>7}  {}",
            thousands(findings.len()),
            check.explain(verified.task)
        ));
        for finding in findings.iter().take(SHOWN) {
            lines.push(match &finding.instance_id {
                Some(id) => format!("{INDENT}{id} {}", finding.detail),
                None => format!("{INDENT}{}", finding.detail),
            });
        }
        if findings.len() > SHOWN {
            lines.push(format!("{INDENT}… --json lists all"));
        }
    }
    lines.join("\n")
}
