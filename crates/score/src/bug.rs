//! Finds what an instance's bug is and where it lies, by which a report sorts the instances.

use bugsmith_records::{Change, Row};
use bugsmith_syntax::{Family, Syntax, line_and_column};
use bugsmith_tally::{Bug, flip_label};

/// Takes the bug from the row's evidence. A bare file of instances has none, so there it is the
/// first token in which the prefixes differ.
pub(crate) fn bug_of(row: &Row) -> Option<Bug> {
    if let Some(lone_prefix) = &row.lone_prefix {
        return Some(Bug {
            kind: lone_prefix.method.clone()?,
            ..Bug::default()
        });
    }

    let clean = &row.instance.clean_prompt;
    let suffix = row.suffix()?;
    let cut_line = clean.lines().count();
    let lines = format!("{clean}{suffix}").lines().count();

    if let Some(evidence) = &row.evidence {
        return Some(Bug {
            kind: change_label(&evidence.change),
            line: evidence.position.line,
            header_line: evidence.position.header_line,
            cut_line,
            lines,
        });
    }

    let language = row.problem.language;
    let (from, to) = language
        .tokens(clean)
        .zip(language.tokens(&row.instance.buggy_prompt))
        .find(|(from, to)| from.text != to.text)?;
    let (kind, header_offset) = match row.problem.tests.function_name() {
        Some(name) => (
            flip_label(from.text, to.text),
            match language.table() {
                Some(table) => table
                    .function(clean, name)
                    .map_or(0, |function| function.range.start),
                None => clean.rfind(&format!("def {name}(")).unwrap_or(0),
            },
        ),
        None => (
            Change::SUBMISSION.to_owned(),
            row.instance.prompt.trim_end().len(),
        ),
    };
    let (line, _) = line_and_column(clean, from.range.start);
    let (header_line, _) = line_and_column(clean, header_offset);
    Some(Bug {
        kind,
        line,
        header_line,
        cut_line,
        lines,
    })
}

fn change_label(change: &Change) -> String {
    if change.family.parse() == Ok(Family::Flip) {
        flip_label(&change.from, &change.to)
    } else {
        change.group().to_owned()
    }
}
