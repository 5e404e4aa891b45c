//! Folds the rows far above the change, so that a record opens with its bug in sight.

use serde_json::{Value, json};

/// With no more rows above it, a change is in sight on a small screen.
const MAX_ROWS_ABOVE: usize = 12;
/// So many of the rows above a later change stay open.
const CONTEXT_ROWS: usize = 7;
/// A fold takes a row itself.
const MIN_FOLDED_ROWS: usize = 2;

/// Marks the row of the change, and folds those far above it apart from the function's header.
pub(super) fn fold_above_change(mut rows: Vec<Value>, header_line: Option<usize>) -> Vec<Value> {
    let first_with = |flag: &str| rows.iter().position(|row| row["code"][flag] == true);
    let Some(change) = first_with("differs_in_text").or(first_with("differs")) else {
        return rows;
    };
    rows[change]["is_change"] = true.into();
    if change <= MAX_ROWS_ABOVE {
        return rows;
    }

    let near = rows.split_off(change - CONTEXT_ROWS);
    let mut shown = Vec::new();
    let mut stretch = Vec::new();
    for row in rows {
        if header_line.is_some_and(|line| row["code"]["clean"]["number"] == line) {
            shown.extend(folded(std::mem::take(&mut stretch)));
            shown.push(row);
        } else {
            stretch.push(row);
        }
    }
    shown.extend(folded(stretch));
    shown.extend(near);
    shown
}

fn folded(mut rows: Vec<Value>) -> Vec<Value> {
    if rows.len() < MIN_FOLDED_ROWS {
        return rows;
    }
    for row in &mut rows {
        row["is_far"] = true.into();
    }
    rows.insert(0, json!({"opens_fold": true}));
    rows
}
