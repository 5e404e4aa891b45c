//! Makes lines of `evidence.jsonl` and `dropped.jsonl` into fragments of records.
//!
//! This runs on all cores, so it does as much of the work as can be done without the other lines.

use std::borrow::Cow;

use bugsmith_records::{Change, Line, Position, Reason, Span, Verdict};
use bugsmith_syntax::Family;
use serde::Deserialize;
use serde::de::Error as _;

use super::record::{DroppedLine, Record, Site};
use super::shortcuts::leading_id_and_key;
use super::text::{search_text, without_shared_lines};

/// One line, or the lines of one mutant that follow each other, before it joins the others of its
/// key.
pub(super) struct Fragment {
    /// Its `problem` and `first_instance` are not known yet, and its search text lacks the `ids`.
    pub(super) record: Record,
    pub(super) task_id: String,
    /// The id of its first cut, if it was kept.
    pub(super) instance_id: Option<String>,
    /// The ids of its instances and submissions, each after a line break. They are all that it adds
    /// to the search text of an earlier fragment with its key.
    pub(super) ids: String,
    /// How many lines of a pair's prefixes are the statement, which is not searched.
    pub(super) statement_lines: usize,
}

/// What the index needs of a line of either file.
#[derive(Deserialize)]
struct Fields<'a> {
    key: String,
    task_id: String,
    instance_id: Option<String>,
    reason: Option<Reason>,
    overruled: Option<Reason>,
    verdict: Option<Verdict>,
    distance: Option<usize>,
    change: Option<Change>,
    position: Option<Position>,
    #[serde(default, borrow)]
    rejected_id: Cow<'a, str>,
    #[serde(default, borrow)]
    accepted_id: Cow<'a, str>,
    #[serde(default)]
    clean_prompt: String,
    #[serde(default)]
    buggy_prompt: String,
    #[serde(default)]
    suffix: String,
    #[serde(default)]
    rejected_suffix: String,
}

/// Adds a line to the `fragments` of the lines before it.
pub(super) fn add_line(fragments: &mut Vec<Fragment>, line: Line<'_>) -> serde_json::Result<()> {
    // A further cut of the last mutant adds only its id, so it is not parsed until a page shows it.
    if let Some(last) = fragments.last_mut()
        && last.record.is_kept()
        && let Some(cut) = leading_id_and_key(line.text)
        && cut.key == &*last.record.key
    {
        last.record.evidence.push(line.span);
        last.ids.push('\n');
        last.ids.push_str(cut.instance_id);
        return Ok(());
    }

    let fields: Fields<'_> = serde_json::from_slice(line.text)?;
    if fields.reason.is_none() && fields.instance_id.is_none() {
        let cause = "has neither `instance_id` nor `reason`";
        return Err(serde_json::Error::custom(cause));
    }
    fragments.push(Fragment::new(fields, line.span));
    Ok(())
}

impl Fragment {
    fn new(fields: Fields<'_>, span: Span) -> Self {
        let ids = fields.ids();
        let mut record = Record {
            search_text: fields.search_text(),
            key: fields.key.into(),
            problem: 0,
            first_instance: None,
            evidence: Vec::new(),
            dropped: Vec::new(),
            is_restored: fields.overruled.is_some(),
            verdict: fields.verdict,
            distance: fields.distance,
            change: None,
            site: Site::default(),
        };
        // Most records have one line. `vec!` takes room for one, where `push` would take more.
        match fields.reason {
            Some(reason) => record.dropped = vec![DroppedLine { reason, span }],
            None => record.evidence = vec![span],
        }

        let is_pair = !fields.rejected_id.is_empty();
        let mut statement_lines = 0;
        if is_pair {
            statement_lines = fields.position.map_or(0, |position| position.header_line);
        } else {
            record.change = fields.change.map(change_label);
            if let Some(Position { line, column, .. }) = fields.position {
                record.site = Site { line, column };
            }
        }

        Self {
            record,
            task_id: fields.task_id,
            instance_id: fields.instance_id,
            ids,
            statement_lines,
        }
    }
}

impl Fields<'_> {
    fn ids(&self) -> String {
        let instance_id = self.instance_id.as_deref().unwrap_or_default();
        ["", instance_id, &self.rejected_id, &self.accepted_id].join("\n")
    }

    fn search_text(&self) -> String {
        search_text(&[
            &self.key,
            &self.clean_prompt,
            &self.suffix,
            without_shared_lines(&self.buggy_prompt, &self.clean_prompt),
            without_shared_lines(&self.rejected_suffix, &self.suffix),
        ])
    }
}

/// Flips are few enough in kind to be told apart by their operators. Other changes are not.
fn change_label(change: Change) -> Box<str> {
    if Family::from_name(&change.family) == Some(Family::Flip) {
        format!("{} {}", change.from, change.to).into()
    } else {
        change.family.into()
    }
}
