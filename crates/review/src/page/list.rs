//! A page of the records that a filter admits.

use std::collections::BTreeSet;

use bugsmith_records::Error;
use bugsmith_syntax::tokens;
use serde_json::{Value, json};

use super::case::Case;
use super::code::side_by_side;
use super::desk::Desk;
use super::filter::{Fate, Filter, Review};

pub(super) const PAGE: usize = 50;
const PREVIEW_BYTES: usize = 240;
/// How much of a long line is shown before its difference.
const LEAD_BYTES: usize = 14;

pub(super) fn list(desk: &Desk, filter: &Filter) -> Result<Value, Error> {
    let index = &desk.index;
    let places = filter.select(desk);
    let pages = places.len().div_ceil(PAGE).max(1);
    let page = filter.page.unwrap_or(1).clamp(1, pages);
    let rows = places
        .iter()
        .skip((page - 1) * PAGE)
        .take(PAGE)
        .map(|&place| row(desk, filter, place));

    let fates = [("All", None), ("Kept", Some(Fate::Kept)), ("Dropped", Some(Fate::Dropped))].map(|(label, show)| {
        json!({"label": label, "href": Filter { show, ..filter.clone() }.list(), "is_on": show == filter.show})
    });
    let reviews = [
        ("Any", None),
        ("Undecided", Some(Review::Undecided)),
        ("Decided", Some(Review::Decided)),
        ("Keep", Some(Review::Keep)),
        ("Exclude", Some(Review::Exclude)),
        ("Disputed", Some(Review::Disputed)),
        ("Awaiting a build", Some(Review::Pending)),
    ]
    .map(|(label, review)| {
        json!({"label": label, "href": Filter { review, ..filter.clone() }.list(), "is_on": review == filter.review})
    });
    // What the address asks for is always on offer, or the form would lose it.
    let reasons: BTreeSet<_> = index
        .funnel
        .losses()
        .map(|(step, _)| step.reason)
        .chain(filter.reason)
        .collect();
    let (mut verdicts, mut changes) = (
        BTreeSet::from_iter(filter.verdict),
        BTreeSet::from_iter(filter.change.as_deref()),
    );
    for record in &index.records {
        verdicts.extend(record.verdict);
        changes.extend(record.change.as_deref());
    }
    Ok(json!({
        "filter": filter,
        "tabs": [fates.as_slice(), reviews.as_slice()],
        "reasons": reasons,
        "verdicts": verdicts,
        "changes": changes,
        "rows": rows.collect::<Result<Vec<_>, _>>()?,
        "total": places.len(),
        "page": page,
        "pages": pages,
        "previous": (page > 1).then(|| filter.list_page(page - 1)),
        "next": (page < pages).then(|| filter.list_page(page + 1)),
    }))
}

fn row(desk: &Desk, filter: &Filter, place: usize) -> Result<Value, Error> {
    let record = &desk.index.records[place];
    let problem = &desk.index.problems[record.problem];
    let case = Case::read(&desk.index, record)?;
    let [buggy, clean] = first_difference(&case.buggy, &case.clean);
    Ok(json!({
        "key": record.key,
        "href": filter.record(record),
        "problem": problem.id,
        "title": problem.title,
        "preview": side_by_side(&buggy, &clean, [1, 1]),
        "reason": record.reason(),
        "verdict": record.verdict,
        "distance": record.distance,
        "cuts": record.evidence.len(),
        "decisions": desk.decisions.all_for(&record.key),
    }))
}

/// The first line in which two texts differ, from shortly before the difference.
fn first_difference(buggy: &str, clean: &str) -> [String; 2] {
    let same_lines = buggy
        .lines()
        .zip(clean.lines())
        .take_while(|(one, two)| one == two)
        .count();
    let lines = [buggy, clean].map(|text| text.lines().nth(same_lines).unwrap_or(""));
    let same = lines[0]
        .bytes()
        .zip(lines[1].bytes())
        .take_while(|(one, two)| one == two)
        .count();
    let indent = same.min(lines[0].len() - lines[0].trim_ascii_start().len());
    // At a token's start, since half a string would turn the highlighting inside out.
    let starts = tokens(lines[0])
        .map(|token| token.range.start)
        .take_while(|start| start + LEAD_BYTES <= same);
    let start = starts
        .last()
        .filter(|_| same - indent > 2 * LEAD_BYTES)
        .unwrap_or(indent);
    let dots = if start > indent { "… " } else { "" };
    lines.map(|line| {
        format!(
            "{dots}{}",
            &line[start..line.floor_char_boundary(start + PREVIEW_BYTES)]
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_starts_near_the_difference() {
        assert_eq!(
            first_difference("a\n  é < 1", "a\n  è < 1"),
            ["é < 1", "è < 1"]
        );
        assert_eq!(first_difference("  a", "    a"), ["a", "  a"]);
        let line = |end| format!("total = first + second + third + fourth {end} 1");
        assert_eq!(
            first_difference(&line("+"), &line("-")),
            ["… third + fourth + 1", "… third + fourth - 1"]
        );
    }
}
