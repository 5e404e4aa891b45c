//! The rows of the table in which a record's page shows its two programs and their cuts.

use std::collections::HashMap;

use bugsmith_records::{Evidence, Language, Liveness, PairFacts};
use serde::Serialize;
use serde_json::{Value, json};

use super::docstring::Docstring;
use super::highlight::Listing;
use super::side_by_side::listings_side_by_side;
use crate::page::index::Content;

/// The prefixes are compared apart from what follows them, so that both cuts lie on one row.
pub(super) fn pair_rows(language: Language, content: &Content, pair: &PairFacts) -> Vec<Value> {
    let rejected = CutProgram::new(language, &content.buggy, &pair.rejected_suffix);
    let accepted = CutProgram::new(language, &content.clean, &content.suffix);
    let is_inline = rejected.inline_cut.is_some() || accepted.inline_cut.is_some();

    let mut rows = Vec::new();
    for row in listings_side_by_side(rejected.head(is_inline), accepted.head(is_inline)) {
        rows.push(json!({"code": row}));
    }
    let later_rows = listings_side_by_side(rejected.tail(), accepted.tail());
    if !is_inline {
        rows.push(json!({"is_cut": true}));
    }
    for row in later_rows {
        rows.push(json!({"code": row, "is_suffix": true}));
    }
    rows
}

/// The two programs of a pair to repair, which have no cut.
pub(super) fn whole_pair_rows(language: Language, content: &Content) -> Vec<Value> {
    let rows = listings_side_by_side(
        Listing::new(language, &content.buggy, 1),
        Listing::new(language, &content.clean, 1),
    );
    rows.into_iter().map(|row| json!({"code": row})).collect()
}

/// One program of a pair, divided at the end of the line in which it is cut.
struct CutProgram<'a> {
    language: Language,
    head: String,
    tail: &'a str,
    /// The offset of the cut in `head`, unless it is at the end.
    inline_cut: Option<usize>,
}

impl<'a> CutProgram<'a> {
    fn new(language: Language, prefix: &str, suffix: &'a str) -> Self {
        let (rest_of_line, tail) = suffix.split_once('\n').unwrap_or((suffix, ""));
        Self {
            language,
            head: format!("{prefix}{rest_of_line}"),
            tail,
            inline_cut: (!rest_of_line.is_empty()).then_some(prefix.len()),
        }
    }

    fn head(&self, marks_cut: bool) -> Listing<'_> {
        let mut listing = Listing::new(self.language, &self.head, 1);
        if marks_cut {
            listing.mark_cut(self.inline_cut.unwrap_or(self.head.len()));
        }
        listing
    }

    fn tail(&self) -> Listing<'_> {
        Listing::new(self.language, self.tail, self.head.lines().count() + 1)
    }
}

/// The cuts of a mutant that lie in one line.
#[derive(Default, Serialize)]
struct CutsInLine<'a> {
    instances: Vec<CutInstance<'a>>,
    has_cut_at_end: bool,
}

#[derive(Serialize)]
struct CutInstance<'a> {
    id: &'a str,
    is_dead: bool,
}

/// So many lines stay in sight above a function's header, for its decorators and its class.
const LINES_ABOVE_HEADER: usize = 3;
/// A project's file can have thousands of lines above a function. Fewer than this are not folded.
const MIN_FOLDED_LINES: usize = 100;

/// The docstring is folded into one row, since it is shown as the statement. So is a long start.
pub(super) fn mutant_rows(
    language: Language,
    content: &Content,
    cuts: &[Evidence],
    docstring: Option<&Docstring>,
) -> Vec<Value> {
    let mut buggy = Listing::new(language, &content.buggy, 1);
    let mut clean = Listing::new(language, &content.clean, 1);
    let mut cuts_by_line: HashMap<usize, CutsInLine<'_>> = HashMap::new();
    for cut in cuts {
        let in_line = cuts_by_line.entry(cut.cut_line).or_default();
        in_line.instances.push(CutInstance {
            id: &cut.instance_id,
            is_dead: cut.liveness == Some(Liveness::Dead),
        });
        if cut.suffix.starts_with(['\n', '\r']) {
            in_line.has_cut_at_end = true;
        } else {
            buggy.mark_cut(content.buggy.len().saturating_sub(cut.suffix.len()));
            clean.mark_cut(content.clean.len().saturating_sub(cut.suffix.len()));
        }
    }

    let mut rows = Vec::new();
    let header_line = content.position.map_or(0, |position| position.header_line);
    let mut lines_above = header_line.saturating_sub(LINES_ABOVE_HEADER + 1);
    if lines_above < MIN_FOLDED_LINES || content.clean.is_empty() {
        lines_above = 0;
    } else {
        rows.push(json!({"lines_above": lines_above}));
    }

    for row in listings_side_by_side(buggy, clean)
        .into_iter()
        .skip(lines_above)
    {
        // Lines count from 1, so 0 serves for a row that only the buggy program has.
        let line = row.clean.as_ref().map_or(0, |line| line.number);
        if let Some(docstring) = docstring
            && docstring.lines.contains(&line)
        {
            if line == *docstring.lines.start() {
                rows.push(json!({"is_folded": true}));
            }
            continue;
        }
        rows.push(json!({"code": row, "cuts": cuts_by_line.get(&line)}));
    }
    rows
}
