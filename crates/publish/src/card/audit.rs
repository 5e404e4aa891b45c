//! The section of a data set's card that gives the result of an audit.

use bugsmith_messages::{counted, markdown_code, markdown_text, thousands};
use bugsmith_records::{Audit, Fate, Finding};

/// The manifest has the others.
const MAX_REASONS_SHOWN: usize = 10;

/// There is none for an audit that has no record in common with this data set.
pub(super) fn section(audit: &Audit) -> Option<String> {
    let findings = audit.findings();
    if audit.found == 0 || findings.is_empty() {
        return None;
    }

    let mut lines = vec![
        format!("\n## Audit of {}\n", markdown_code(&audit.filter)),
        format!(
            "Reviewers judged {} of {} drawn at random from {}.",
            thousands(audit.judged),
            counted(audit.size, "record", "records"),
            thousands(audit.population),
        ),
    ];
    lines.extend(findings.iter().map(sentences_of));
    lines.push(
        "A record is a pair, or a mutant with all its cuts. The interval is Wilson's.".to_owned(),
    );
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
        lines.push("\nAgreement is of each reviewer's first decisions:\n".to_owned());
    }
    for agreement in &audit.agreements {
        lines.push(format!("- {}", markdown_text(&agreement.to_string())));
    }
    Some(lines.join("\n"))
}

fn sentences_of(finding: &Finding) -> String {
    let fraction = finding.fraction();
    let share = finding.share;
    let mut text = match finding.fate {
        Fate::Kept => format!("They excluded {fraction} that the build had kept: **{share}**."),
        Fate::Dropped => {
            format!("They would keep {fraction} that the build had dropped: **{share}**.")
        }
    };
    if finding.counts.disputed > 0 {
        let disputes = counted(finding.counts.disputed, "dispute is", "disputes are");
        text += &format!(" It is a range because {disputes} open.");
    }
    text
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
