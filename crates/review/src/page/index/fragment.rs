//! Makes lines of `evidence.jsonl` and `dropped.jsonl` into fragments of records.
//!
//! This runs on all cores, so it does as much of the work as can be done without the other lines.

use std::borrow::Cow;

use bugsmith_files::{Line, Span};
use bugsmith_records::{Change, Liveness, Position, Reason, TestOrigin, Verdict};
use bugsmith_syntax::Family;
use serde::Deserialize;
use serde::de::Error as _;

use super::record::{DroppedLine, Record, Site};
use super::shortcuts::{leading_id_and_key, trailing_liveness};
use super::text::Suffixes;

/// One line, or the lines of one mutant that follow each other, before it joins the others of its
/// key.
pub(super) struct Fragment {
    /// Its `problem` and `first_instance` are not known yet, and nor is its `code` if it was kept.
    pub(super) record: Record,
    pub(super) task_id: String,
    /// Only a fragment that was kept has one.
    pub(super) first_cut: Option<FirstCut>,
}

/// What is needed to find a kept record's prefixes in `instances.jsonl`, and to complete them.
pub(super) struct FirstCut {
    pub(super) instance_id: String,
    pub(super) suffixes: Suffixes,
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
    later_reason: Option<Reason>,
    overruled: Option<Reason>,
    verdict: Option<Verdict>,
    #[serde(default, borrow)]
    failing_test: FailingTest<'a>,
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
    rejected_suffix: Option<String>,
    #[serde(default, deserialize_with = "Liveness::deserialize_present")]
    dead_prefix: Option<Liveness>,
}

#[derive(Default, Deserialize)]
struct FailingTest<'a> {
    #[serde(default, borrow)]
    test: Cow<'a, str>,
}

/// Adds a line to the `fragments` of the lines before it.
pub(super) fn add_line(fragments: &mut Vec<Fragment>, line: Line<'_>) -> serde_json::Result<()> {
    // A further cut of the last mutant adds little, so it is not parsed until a page shows it.
    if let Some(last) = fragments.last_mut()
        && last.record.is_kept()
        && let Some(cut) = leading_id_and_key(line.text)
        && cut.key == &*last.record.key
        && let liveness = trailing_liveness(line.text)
        && liveness.is_some() == last.record.prefixes.is_some()
    {
        last.record.add_cut(cut.instance_id, line.span, liveness);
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
        let mut record = Record {
            key: fields.key.into(),
            problem: 0,
            first_instance: None,
            evidence: Vec::new(),
            prefixes: None,
            dropped: Vec::new(),
            overruled: fields.overruled,
            verdict: fields.verdict,
            generated_test: None,
            has_programs: fields.reason.is_none() || !fields.clean_prompt.is_empty(),
            distance: fields.distance,
            family: None,
            operators: None,
            code: String::new(),
            ids: String::new(),
            site: Site::default(),
        };
        record.add_id(&fields.rejected_id);
        record.add_id(&fields.accepted_id);

        let is_pair = !fields.rejected_id.is_empty();
        let mut statement_lines = 0;
        if is_pair {
            statement_lines = fields.position.map_or(0, |position| position.header_line);
            let test = fields.failing_test.test;
            if TestOrigin::of(&test) == TestOrigin::Generated {
                record.generated_test = Some(test.into());
            }
            let kind = fields.change.and_then(|change| change.kind);
            record.family = kind.map(|kind| <&str>::from(kind).into());
        } else {
            describe_mutant(&mut record, fields.change, fields.position);
        }

        let suffixes = Suffixes {
            clean: fields.suffix,
            rejected: fields.rejected_suffix,
        };
        let mut first_cut = None;
        // Most records have one line. `vec!` takes room for one, where `push` would take more.
        if let Some(reason) = fields.reason {
            if record.has_programs || is_pair {
                record.code = suffixes.searchable_code(&fields.clean_prompt, &fields.buggy_prompt);
            }
            record.dropped = vec![DroppedLine {
                reason,
                later_reason: fields.later_reason,
                span,
            }];
        } else if let Some(instance_id) = fields.instance_id {
            record.add_cut(&instance_id, span, fields.dead_prefix);
            first_cut = Some(FirstCut {
                instance_id,
                suffixes,
                statement_lines,
            });
        }

        Self {
            record,
            task_id: fields.task_id,
            first_cut,
        }
    }
}

fn describe_mutant(record: &mut Record, change: Option<Change>, position: Option<Position>) {
    if let Some(change) = change {
        if change.family.parse() == Ok(Family::Flip) {
            // A space may keep the new operator apart from the next token. It is the same flip.
            record.operators = Some(format!("{} {}", change.from, change.to.trim()).into());
        }
        if !record.has_programs {
            record.code = format!("{}\n{}", change.from, change.to).to_ascii_lowercase();
        }
        record.family = Some(change.family.into());
    }
    if let Some(Position { line, column, .. }) = position {
        record.site = Site { line, column };
    }
}
