//! What is printed after a build, or after a merge of builds.

use bugsmith_pipeline::{Built, Error, PublishedFile};

use crate::console;

pub(in crate::commands) fn print_summary(built: &Built) -> Result<(), Error> {
    if let Some(project) = &built.manifest.project {
        console::print(&format!("{}\n", project.tests))?;
    }
    console::print(&format!(
        "{}\nWrote {}",
        built.funnel,
        built.folder.display()
    ))?;

    let is_shard = built.manifest.shard.is_some();
    if built.funnel.instances == 0 && !is_shard {
        console::warn("the data set is empty; dropped.jsonl gives the reason for each candidate");
    }

    let sha256 = &built.instances_sha256;
    if built.published_file == PublishedFile::Matches {
        console::print(&format!(
            "instances.jsonl matches the published file byte for byte: SHA-256 {sha256}"
        ))?;
    } else if built.published_file == PublishedFile::Differs {
        console::warn(&format!(
            "instances.jsonl differs from the published file: its SHA-256 is {sha256}"
        ));
    }
    Ok(())
}
