//! An audit's progress and result, which the overview, the list and a record all show.

use bugsmith_records::AuditSample;
use serde_json::{Value, json};

use super::chart::bar_percent;
use crate::page::filter::{Filter, ReviewFilter};
use crate::page::sample::audits_without_decisions;
use crate::page::state::ReviewState;

/// Free text can give each record a reason of its own.
const MAX_REASONS_SHOWN: usize = 6;

pub(super) fn audit(state: &ReviewState, sample: &AuditSample) -> Value {
    let audit = state
        .decisions
        .audit(sample, |key| state.index.find(key).is_some());

    let mut judged_by_me = 0;
    let mut settled_by_me = 0;
    let mut is_judged_by_others = false;
    for key in &sample.keys {
        if state.index.find(key).is_some()
            && let Some(own) = state.own_decision(key)
        {
            judged_by_me += 1;
            settled_by_me += usize::from(own.settles);
        }
        let mut decisions = state.decisions.all_for(key).iter();
        is_judged_by_others |= decisions.any(|decision| !state.is_own(decision));
    }
    let only_settles = settled_by_me > 0 && settled_by_me == judged_by_me;
    let mut findings = Vec::new();
    for finding in audit.findings() {
        findings.push(json!({
            "fate": finding.fate,
            "percent": finding.share.percent(),
            "interval": finding.share.interval(),
            "fraction": finding.fraction(),
        }));
    }
    let mut filter = Filter::of_audit(&sample.filter).unwrap_or_default();
    let mut with_this_filter = state.decisions.samples_of(&sample.filter);
    filter.draw = with_this_filter
        .position(|it| it == sample)
        .filter(|&draw| draw > 0);
    let with_review = |review| Filter {
        review: Some(review),
        ..filter.clone()
    };
    let reasons = &audit.reasons[..audit.reasons.len().min(MAX_REASONS_SHOWN)];
    let with_shown_reason: usize = reasons.iter().map(|reason| reason.records).sum();
    let agreements: Vec<String> = audit.agreements.iter().map(ToString::to_string).collect();

    json!({
        "filter": audit.filter,
        "population": audit.population,
        "size": audit.size,
        "found": audit.found,
        "judged": audit.judged,
        "judged_width": bar_percent(audit.judged, audit.size),
        "judged_by_me": judged_by_me,
        "judged_by_me_width": bar_percent(judged_by_me, audit.size),
        "findings": findings,
        "disputed": audit.disputed + audit.dropped.disputed,
        "is_judged_by_others": is_judged_by_others,
        "is_folded": is_judged_by_others && judged_by_me < audit.found && !only_settles,
        "lacks_its_decisions": audits_without_decisions(state).any(|it| it.filter == audit.filter),
        "href": filter.list_address(),
        "work_href": with_review(ReviewFilter::NotMine).first_address(),
        "disputes_href": with_review(ReviewFilter::Disputed).list_address(),
        "reasons": reasons,
        "other_reasons": audit.excluded - with_shown_reason,
        "agreements": agreements,
    })
}
