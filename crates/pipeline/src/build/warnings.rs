//! The warnings that count something over a whole build.
//!
//! They follow from the funnel, so merged shards get the same ones as a build without shards.

use bugsmith_messages::counted;
use bugsmith_records::Funnel;

pub(super) fn of_missing_packages(funnel: &Funnel) -> Option<String> {
    let mut counts = Vec::new();
    for (package, programs) in &funnel.accepted_lacking {
        counts.push(format!("{package} ({programs})"));
    }
    if counts.is_empty() {
        return None;
    }

    let total = funnel.accepted_lacking.values().sum();
    Some(format!(
        "{} for want of {}; the judge had Python 3.8 with numpy and scipy, so name one like it \
         with --python",
        counted(total, "accepted program fails", "accepted programs fail"),
        counts.join(", ")
    ))
}

/// The user has heard of these already, with the decisions' keys.
pub(super) fn of_decisions(funnel: &Funnel) -> Vec<String> {
    let decisions = funnel.decisions.clone().unwrap_or_default();
    let mut warnings = Vec::new();
    if decisions.unmatched > 0 {
        let count = counted(decisions.unmatched, "decision matches", "decisions match");
        warnings.push(format!("{count} nothing in this build"));
    }
    if decisions.refused > 0 {
        let count = counted(decisions.refused, "decision says", "decisions say");
        warnings.push(format!("{count} keep for a record that stays out"));
    }
    warnings
}
