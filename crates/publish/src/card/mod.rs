//! The card of a data set: its `README.md`, in its own folder or on the Hub.

mod audit;
mod description;
mod history;
mod hub;
mod language;
mod limitations;
mod sections;
mod statistics;
mod task;

use std::fs;
use std::path::Path;

use bugsmith_files::{sha256, whole_file};
use bugsmith_messages::{JobError as Error, Progress};
use bugsmith_records::{BuildKind, Manifest, files};

use self::description::Description;
use self::sections::{credit, introduction, quoted};
use self::task::TaskWords;

pub(crate) use self::hub::HubCard;
pub(crate) use self::statistics::Part;
pub use self::statistics::Statistics;

const CONTEST_FILES: &str = include_str!("../../cards/contest_files.md");
const PROJECT_FILES: &str = include_str!("../../cards/project_files.md");

/// The card follows from the manifest and the rows, so merged shards get that of a whole build.
pub fn render(manifest: &Manifest, statistics: Statistics) -> Result<String, Error> {
    let description = Description::of(manifest)?;
    let words = TaskWords::of(manifest);
    let part = manifest
        .subset
        .as_ref()
        .and_then(|subset| subset.part.as_deref());
    let own_files = match BuildKind::of(manifest) {
        BuildKind::HumanEval => "",
        BuildKind::FixEval => CONTEST_FILES,
        BuildKind::Repo => PROJECT_FILES,
    };
    let parts = [Part {
        name: part.unwrap_or("All").to_owned(),
        manifest: manifest.clone(),
        statistics,
    }];
    Ok(format!(
        include_str!("../../cards/card.md"),
        tags = language::tags(language::of(manifest)),
        split = quoted(part.unwrap_or("test")),
        introduction = introduction(&description, words, &parts),
        limitations = limitations::section(&description, manifest.of_build(), &parts),
        history = history::sections(manifest),
        prompts = words.prompts,
        more_evidence = words.more_evidence,
        own_files = own_files,
        credit = credit(&description, &parts, None),
    ))
}

/// People write in the card before they publish a data set, and a new card is about to replace
/// theirs.
pub fn save_if_edited(folder: &Path, progress: &dyn Progress) -> Result<(), Error> {
    let Ok(earlier) = Manifest::read(folder) else {
        return Ok(());
    };
    let Ok(card) = fs::read(folder.join(files::CARD)) else {
        return Ok(());
    };
    let digest = sha256(&card);
    if earlier.outputs.get(files::CARD) == Some(&digest) {
        return Ok(());
    }

    let copy = folder.join(format!("README.edited-{}.md", &digest[..8]));
    whole_file::write(&copy, &card)?;
    progress.warn(&format!(
        "the card had been edited, and your version is now {}",
        copy.display()
    ));
    Ok(())
}
