use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use bugsmith_records::{Dataset, counted, plural, thousands};
use bugsmith_review::{Check, Verification};

use crate::console::{self, Console};
use crate::exit::Exit;
use crate::running::{self, RunArgs};

const SHOWN: usize = 30;

/// Check a data set's hashes, ids and rows, and run every program again
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith verify data-out/buggy-humaneval-paper
  bugsmith verify humaneval_large_instances.jsonl.gz --json

The cache is never used. Exits with 1 if anything is found.")]
pub(crate) struct Verify {
    /// An output folder, or a file of instances
    dataset: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// The least CPU time that a buggy function gets
    #[arg(long, value_name = "SECONDS", default_value = "3", value_parser = running::seconds)]
    timeout: Duration,
    #[command(flatten)]
    run: RunArgs,
}

impl Verify {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let dataset = Dataset::open(&self.dataset)?;
        let sandbox = self.run.without_cache().sandbox(None)?;
        let built_with = dataset
            .manifest()
            .and_then(|manifest| manifest.python_version.as_deref());
        let version = sandbox.python().version();
        if let Some(other) =
            built_with.filter(|other| !other.split('.').take(2).eq(version.split('.').take(2)))
        {
            console::warn(&format!(
                "the data set was built with Python {other}, and this is {version}; see --python"
            ));
        }
        let report =
            bugsmith_review::verify(&dataset, &sandbox, self.timeout, &Console::default())?;
        console::print(&if self.json {
            serde_json::to_string_pretty(&report)?
        } else {
            describe(&report, dataset.manifest().is_some())?
        })?;
        Ok(if report.findings.is_empty() {
            Exit::Done
        } else {
            Exit::Found
        })
    }
}

fn describe(report: &Verification, has_manifest: bool) -> anyhow::Result<String> {
    let instances = plural(report.instances, "instance", "instances");
    let programs = counted(report.programs, "program", "programs");
    let mut text = format!(
        "{:>7}  {instances}, {programs} run\n",
        thousands(report.instances)
    );
    for &check in Check::ALL
        .iter()
        .filter(|&&check| has_manifest || check != Check::Hash)
    {
        let findings: Vec<_> = report
            .findings
            .iter()
            .filter(|finding| finding.check == check)
            .collect();
        writeln!(
            text,
            "{:>7}  {}",
            thousands(findings.len()),
            check.explain()
        )?;
        for finding in findings.iter().take(SHOWN) {
            let subject = finding
                .instance_id
                .as_ref()
                .map(|id| format!("{id} "))
                .unwrap_or_default();
            writeln!(text, "           {subject}{}", finding.detail)?;
        }
        if findings.len() > SHOWN {
            writeln!(text, "           … --json lists all")?;
        }
    }
    Ok(text)
}
