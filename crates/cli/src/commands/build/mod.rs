mod card;
mod fixeval;
mod humaneval;

use std::path::Path;

use bugsmith_records::{DatasetWriter, Manifest, OutputFolder, files};

use self::card::Card;
use crate::console;
use crate::exit::Exit;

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

/// Completes the folder, prints the funnel, and returns the SHA-256 of `instances.jsonl`.
fn finish(
    mut folder: OutputFolder,
    writer: DatasetWriter,
    mut manifest: Manifest,
    card: &Card,
    out: &Path,
) -> anyhow::Result<String> {
    let (funnel, digest) = writer.finish(&mut folder)?;
    folder.write(files::CARD, card.render(&manifest, &funnel).as_bytes())?;
    manifest.funnel = Some(funnel.clone());
    folder.commit(manifest)?;
    console::print(&format!("{funnel}\nWrote {}", out.display()))?;
    if funnel.instances == 0 {
        console::warn("the data set is empty; dropped.jsonl gives the reason for each candidate");
    }
    Ok(digest)
}
