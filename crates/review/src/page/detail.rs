//! One record, with all that a reviewer needs to judge it.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use bugsmith_records::{ContestRow, Dropped, Error, Evidence, PairFacts};
use bugsmith_syntax::{TokenKind, line_and_column, tokens};
use serde_json::{Value, json};

use super::case::Case;
use super::code::side_by_side;
use super::desk::Desk;
use super::filter::{Filter, Review};
use super::index::Index;
use super::list::PAGE;
use super::record::Record;

/// A short program may have been submitted by thousands.
const TWINS_SHOWN: usize = 5;

pub(super) fn detail(desk: &Desk, filter: &Filter, place: usize) -> Result<Value, Error> {
    let index = &desk.index;
    let record = &index.records[place];
    let problem = &index.problems[record.problem];
    let case = Case::read(index, record)?;
    let cuts: Vec<Evidence> = record
        .evidence
        .iter()
        .map(|&span| index.evidence.read(span))
        .collect::<Result<_, _>>()?;
    let docstring = docstring(&case);
    let statement = match index.statements.as_ref().zip(problem.row) {
        Some((statements, span)) => Some(statements.read::<ContestRow>(span)?.statement),
        None => docstring.as_ref().map(|(_, text)| text.clone()),
    };
    let around = filter.around(desk, place);
    let href = |place: usize| filter.record(&index.records[place]);
    Ok(json!({
        "key": record.key,
        "problem": {
            "id": problem.id,
            "title": problem.title,
            "href": Filter { problem: Some(problem.id.clone()), ..Filter::default() }.list(),
        },
        "statement": statement.as_deref().map(|text| text.strip_prefix("Problem Statement:\n").unwrap_or(text)),
        "rows": match &case.pair {
            Some(pair) => pair_rows(&case, pair),
            None => mutant_rows(&case, &cuts, docstring.map(|(lines, _)| lines)),
        },
        "instances": cuts.iter().map(|cut| &cut.instance_id).collect::<Vec<_>>(),
        "reason": record.reason(),
        "explanation": record.reason().map(|reason| reason.explain()),
        "can_be_kept": record.can_be_kept(),
        "verdict": record.verdict,
        "failure": case.failure,
        "change": case.change,
        "position": case.position,
        "pair": case.pair,
        "twins": twins(index, record)?,
        "decisions": desk.decisions.all_for(&record.key),
        "own": desk.own(&record.key),
        "is_disputed": desk.marks[place].is_disputed,
        "is_pending": Review::Pending.admits(record, desk.marks[place]),
        "filter": filter,
        "number": around.is_inside.then_some(around.before + 1),
        "total": around.total,
        "previous": around.previous.map(href),
        "next": around.next.map(href),
        "list": format!("{}#{}", filter.list_page(around.before / PAGE + 1), record.key),
    }))
}

/// The prefixes are compared apart from what follows, so that both cuts lie on one row.
fn pair_rows(case: &Case, pair: &PairFacts) -> Vec<Value> {
    let [rejected, accepted] =
        [&pair.rejected_suffix, &case.suffix].map(|text| text.strip_prefix('\n').unwrap_or(text));
    let prefixes = side_by_side(&case.buggy, &case.clean, [1, 1]);
    let suffixes = side_by_side(
        rejected,
        accepted,
        [&case.buggy, &case.clean].map(|text| text.lines().count() + 1),
    );
    let rows = prefixes
        .iter()
        .map(|row| json!({"code": row}))
        .chain([json!({"is_cut": true})]);
    rows.chain(
        suffixes
            .iter()
            .map(|row| json!({"code": row, "is_suffix": true})),
    )
    .collect()
}

/// The docstring is folded away, since it is shown as the statement.
fn mutant_rows(
    case: &Case,
    cuts: &[Evidence],
    docstring: Option<RangeInclusive<usize>>,
) -> Vec<Value> {
    let ids: HashMap<usize, &str> = cuts
        .iter()
        .map(|cut| (cut.cut_line, cut.instance_id.as_str()))
        .collect();
    let rows = side_by_side(&case.buggy, &case.clean, [1, 1])
        .into_iter()
        .filter_map(|row| {
            let number = row.clean.as_ref().map_or(0, |line| line.number);
            match docstring.as_ref().filter(|lines| lines.contains(&number)) {
                Some(lines) => (number == *lines.start())
                    .then(|| json!({"folded": [lines.start(), lines.end()]})),
                None => Some(json!({"code": row, "cut": ids.get(&number)})),
            }
        });
    rows.collect()
}

/// The lines and the text of a mutant's docstring: the first string that has lines to itself, between the function's
/// header and the change.
fn docstring(case: &Case) -> Option<(RangeInclusive<usize>, String)> {
    let (position, program) = (case.position.filter(|_| case.pair.is_none())?, &case.clean);
    let all: Vec<_> = tokens(program).collect();
    let alone = [TokenKind::Newline, TokenKind::String, TokenKind::Newline];
    let line = |offset| line_and_column(program, offset).0;
    let mut strings = all
        .windows(3)
        .filter(|three| three.iter().map(|token| token.kind).eq(alone))
        .map(|three| &three[1]);
    let string = strings.find(|string| line(string.range.start) > position.header_line)?;
    let lines = line(string.range.start)..=line(string.range.end);

    let quoted = string.text.trim_start_matches(char::is_alphabetic);
    let unquote = |quote| quoted.strip_prefix(quote)?.strip_suffix(quote);
    let inner = ["\"\"\"", "'''", "\"", "'"].into_iter().find_map(unquote)?;
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = inner
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .min()
        .unwrap_or(0);
    let text: Vec<_> = inner
        .lines()
        .map(|line| &line[indent(line).min(margin)..])
        .collect();
    (*lines.end() < position.line).then(|| (lines, text.join("\n").trim().to_owned()))
}

/// The other candidates with the same two programs, which the same decision covers.
fn twins(index: &Index, record: &Record) -> Result<Value, Error> {
    let others = &record.dropped[..record
        .dropped
        .len()
        .saturating_sub(usize::from(!record.is_kept()))];
    let shown = others.iter().take(TWINS_SHOWN).map(|&(reason, span)| {
        let pair = index.dropped.read::<Dropped>(span)?.pair;
        Ok(json!({"reason": reason, "ids": pair.map(|pair| [pair.rejected_id, pair.accepted_id])}))
    });
    Ok(json!({"count": others.len(), "shown": shown.collect::<Result<Vec<_>, Error>>()?}))
}
