mod card;
mod fixeval;
mod humaneval;

use std::path::PathBuf;

use bugsmith_records::{DatasetWriter, Decisions, Manifest, OutputFolder, Progress, files};

use self::card::Card;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::paths;

/// Build a data set of buggy and clean prefixes
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Examples:\n  bugsmith build humaneval --recipe published\n  bugsmith build fixeval --sample")]
pub(crate) enum Build {
    Humaneval(humaneval::HumanEval),
    Fixeval(fixeval::FixEval),
}

impl Build {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Humaneval(command) => command.run(),
            Self::Fixeval(command) => command.run(),
        }
    }
}

/// The options that both builds take.
#[derive(Debug, clap::Args)]
struct OutputArgs {
    /// The folder to write [default: data-out/buggy-SET-RECIPE]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Reviewers' decisions to apply [default: decisions.jsonl in the output folder]
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
}

/// A data set's folder, claimed but not yet in place.
struct Destination {
    path: PathBuf,
    folder: OutputFolder,
}

impl OutputArgs {
    fn begin(&self, kind: &str, variant: &str, console: &Console) -> anyhow::Result<(Destination, Decisions)> {
        let path = self.out.clone().unwrap_or_else(|| paths::default_output(&format!("{kind}-{variant}")));
        let folder = OutputFolder::begin(&path, kind)?;
        let own = path.join(files::DECISIONS);
        let decisions = self.decisions.as_deref().map_or_else(|| Decisions::read_if_present(&own), Decisions::read)?;
        if self
            .decisions
            .as_ref()
            .is_some_and(|given| own.exists() && given.canonicalize().ok() != own.canonicalize().ok())
        {
            console
                .warn("the output folder's own decisions.jsonl is not applied, since --decisions names another file");
        }
        for line in decisions.torn_lines() {
            console
                .warn(&format!("line {line} of the decisions was cut short while being written, and is passed over"));
        }
        Ok((Destination { path, folder }, decisions))
    }
}

impl Destination {
    /// Completes the folder, prints the funnel, and returns the SHA-256 of `instances.jsonl`.
    fn finish(
        mut self,
        writer: DatasetWriter<'_>,
        mut manifest: Manifest,
        card: &Card,
        console: &Console,
    ) -> anyhow::Result<String> {
        let (funnel, digest) = writer.finish(&mut self.folder, console)?;
        manifest.warnings = console.warnings();
        self.folder.write(files::CARD, card.render(&manifest, &funnel).as_bytes())?;
        manifest.funnel = Some(funnel.clone());
        self.folder.commit(manifest)?;
        console::print(&format!("{funnel}\nWrote {}", self.path.display()))?;
        if funnel.instances == 0 {
            console::warn("the data set is empty; dropped.jsonl gives the reason for each candidate");
        }
        Ok(digest)
    }
}
