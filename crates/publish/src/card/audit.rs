//! The section of a data set's card that gives the result of an audit.

use bugsmith_messages::{counted, markdown_code, markdown_text, thousands};
use bugsmith_records::Audit;

/// The manifest has the others.
const MAX_REASONS_SHOWN: usize = 10;

/// There is none for an audit that has no record in common with this data set.
pub(super) fn section(audit: &Audit) -> Option<String> {
    let share = audit.share_excluded()?;
    if audit.found == 0 {
        return None;
    }

    let mut lines = vec![
        format!("\n## Audit of {}\n", markdown_code(&audit.filter)),
        format!(
            "Reviewers judged {} of {} drawn at random from {}, and excluded {}: **{share}**.",
            thousands(audit.judged),
            counted(audit.size, "record", "records"),
            thousands(audit.population),
            thousands(audit.excluded),
        ),
        "A record is a pair, or a mutant with all its cuts. The interval is Wilson's.".to_owned(),
    ];
    if audit.judged < audit.size {
        lines.push("The audit is not finished.".to_owned());
    }
    if audit.found < audit.size {
        lines.push(format!(
            "It was drawn from another data set: this one has only {} of its records.",
            thousands(audit.found)
        ));
    }

    if !audit.reasons.is_empty() {
        lines.push(String::new());
        lines.extend(table_of_reasons(audit));
    }
    if !audit.agreements.is_empty() {
        lines.push(String::new());
    }
    for agreement in &audit.agreements {
        lines.push(format!("- {}", markdown_text(&agreement.to_string())));
    }
    Some(lines.join("\n"))
}

fn table_of_reasons(audit: &Audit) -> Vec<String> {
    let mut lines = vec![
        "| Reason for excluding | Records |".to_owned(),
        "| --- | ---: |".to_owned(),
    ];
    let mut others = audit.excluded;
    for given in audit.reasons.iter().take(MAX_REASONS_SHOWN) {
        let reason = markdown_text(given.reason.as_deref().unwrap_or("(none given)"));
        lines.push(format!("| {reason} | {} |", thousands(given.records)));
        others = others.saturating_sub(given.records);
    }
    if others > 0 {
        lines.push(format!("| (other reasons) | {} |", thousands(others)));
    }
    lines
}
