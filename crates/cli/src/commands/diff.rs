use std::fmt::Write;
use std::path::PathBuf;

use bugsmith_records::{Dataset, thousands};
use bugsmith_review::Difference;

use crate::console;
use crate::exit::Exit;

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
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let difference =
            bugsmith_review::diff(&Dataset::open(&self.before)?, &Dataset::open(&self.after)?)?;
        if difference.tests_are_not_compared {
            console::warn(
                "the contest problems' tests are not compared, since a bare file does not hold them",
            );
        }
        console::print(&if self.json {
            serde_json::to_string_pretty(&difference)?
        } else {
            describe(&difference)?
        })?;
        Ok(if difference.is_empty() {
            Exit::Done
        } else {
            Exit::Found
        })
    }
}

fn describe(difference: &Difference) -> anyhow::Result<String> {
    let Difference {
        settings,
        unchanged,
        renumbered,
        changed,
        removed,
        added,
        ..
    } = difference;
    let mut text = String::new();
    for setting in settings {
        writeln!(
            text,
            "{}: {} → {}",
            setting.name, setting.before, setting.after
        )?;
    }
    let changes = changed.iter().map(|row| {
        let (before, after) = (&row.before.buggy_line, &row.after.buggy_line);
        let lines = if before == after {
            String::new()
        } else {
            format!("\n    - {before}\n    + {after}")
        };
        format!(
            "changed  {}: {}{lines}",
            row.after.instance_id,
            row.fields.join(", ")
        )
    });
    let one_sided =
        [("removed", removed, "now"), ("added  ", added, "was")].map(|(verb, rows, tense)| {
            let lines = rows.iter().map(|one| {
                let reason = one
                    .reason
                    .map(|reason| format!("  ({tense} dropped: {reason})"))
                    .unwrap_or_default();
                format!(
                    "{verb}  {}: {}{reason}",
                    one.row.instance_id, one.row.buggy_line
                )
            });
            lines.collect::<Vec<_>>()
        });
    for lines in [changes.collect()].into_iter().chain(one_sided) {
        lines
            .iter()
            .take(SHOWN)
            .try_for_each(|line| writeln!(text, "{line}"))?;
        if lines.len() > SHOWN {
            writeln!(
                text,
                "… and {} more, which --json lists",
                thousands(lines.len() - SHOWN)
            )?;
        }
    }
    let [changed, removed, added, same] =
        [changed.len(), removed.len(), added.len(), *unchanged].map(thousands);
    write!(
        text,
        "{}{changed} changed, {removed} removed, {added} added, {same} the same",
        if text.is_empty() { "" } else { "\n" }
    )?;
    if *renumbered > 0 {
        write!(
            text,
            " ({} of them under another id)",
            thousands(*renumbered)
        )?;
    }
    Ok(text)
}
