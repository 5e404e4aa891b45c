//! `bugsmith diff`.

use std::path::PathBuf;

use bugsmith_messages::{counted, markdown_code, markdown_text, thousands};
use bugsmith_pipeline::{DiffOptions, Error};
use bugsmith_records::Reason;
use bugsmith_verify::{Changed, Difference, OneSided};

use crate::console::{self, Console};
use crate::exit::Exit;

/// The most rows that are listed of each kind of difference.
const SHOWN: usize = 50;

/// Explain what was added, removed and changed between two data sets
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  bugsmith diff data-out/buggy-humaneval-published data-out/buggy-humaneval-paper

Rows are compared by content, whatever their order and ids. Exits with 1 if they differ.")]
pub(crate) struct Diff {
    /// An output folder, or a file of instances
    before: PathBuf,
    /// Another
    after: PathBuf,
    /// Print the differences as JSON
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let options = DiffOptions::new(self.before, self.after);
        let difference = bugsmith_pipeline::diff(&options, &Console)?;
        if self.json {
            console::print_json(&difference)?;
        } else {
            console::print(&describe(&difference))?;
        }
        Ok(if difference.is_empty() {
            Exit::Done
        } else {
            Exit::Found
        })
    }
}

fn describe(difference: &Difference) -> String {
    let mut lines = Vec::new();
    for setting in &difference.settings {
        lines.push(format!(
            "{}: {} → {}",
            setting.name, setting.before, setting.after
        ));
    }
    list_some(&mut lines, &difference.changed, describe_changed);
    list_some(&mut lines, &difference.removed, describe_removed);
    list_some(&mut lines, &difference.added, describe_added);
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines.extend(errata(difference));
    lines.push(totals(difference));
    lines.join("\n")
}

/// What reviewers have excluded, as Markdown for the notes of a release.
fn errata(difference: &Difference) -> Vec<String> {
    let mut excluded = Vec::from_iter(&difference.removed);
    excluded.retain(|removed| removed.reason == Some(Reason::Excluded));
    let Some([before, after]) = difference
        .versions
        .as_ref()
        .filter(|_| !excluded.is_empty())
    else {
        return Vec::new();
    };

    let count = counted(excluded.len(), "instance", "instances");
    let mut lines = vec![format!(
        "## Errata\n\nVersion {after} leaves out {count} of version {before}, \
         which reviewers excluded:\n"
    )];
    for removed in excluded {
        let id = markdown_code(&removed.row.instance_id);
        let reason = removed
            .reviewers_reason
            .as_deref()
            .unwrap_or("no reason is recorded");
        lines.push(format!("- {id}: {}", markdown_text(reason)));
    }
    lines.push(String::new());
    lines
}

fn list_some<T>(lines: &mut Vec<String>, rows: &[T], describe_row: fn(&T) -> String) {
    for row in rows.iter().take(SHOWN) {
        lines.push(describe_row(row));
    }
    if rows.len() > SHOWN {
        let more = thousands(rows.len() - SHOWN);
        lines.push(format!("… and {more} more, which --json lists"));
    }
}

fn describe_changed(changed: &Changed) -> String {
    let id = &changed.after.instance_id;
    let mut text = format!("changed  {id}: {}", changed.fields.join(", "));
    let before = &changed.before.buggy_line;
    let after = &changed.after.buggy_line;
    if before != after {
        text += &format!("\n    - {before}\n    + {after}");
    }
    text
}

fn describe_removed(removed: &OneSided) -> String {
    let mut text = format!(
        "removed  {}: {}",
        removed.row.instance_id, removed.row.buggy_line
    );
    if let Some(reason) = removed.reason {
        text += &format!("  (now dropped: {reason})");
    }
    text
}

fn describe_added(added: &OneSided) -> String {
    let mut text = format!(
        "added    {}: {}",
        added.row.instance_id, added.row.buggy_line
    );
    if let Some(reason) = added.reason {
        text += &format!("  (was dropped: {reason})");
    }
    text
}

fn totals(difference: &Difference) -> String {
    let mut text = format!(
        "{} changed, {} removed, {} added, {} the same",
        thousands(difference.changed.len()),
        thousands(difference.removed.len()),
        thousands(difference.added.len()),
        thousands(difference.unchanged)
    );
    if difference.renumbered > 0 {
        text += &format!(
            " ({} of them under another id)",
            thousands(difference.renumbered)
        );
    }
    text
}
