//! What the header of every page shows.

use serde_json::{Value, json};

use crate::page::filter::Filter;
use crate::page::state::ReviewState;

/// The value of `site` in every template.
pub(crate) fn site(state: &ReviewState) -> Value {
    let index = &state.index;
    let name = match state.folder.file_name() {
        Some(name) => name.to_string_lossy().into_owned(),
        None => index.manifest.kind.clone(),
    };
    let limit = index.distance_limit();
    let decided = state.statuses.iter().filter(|status| status.is_decided());
    let faults: Vec<&String> = [&state.build_fault, &state.decisions_fault]
        .into_iter()
        .flatten()
        .collect();

    json!({
        "name": name,
        "reviewer": state.reviewer,
        "review_id": state.id,
        "is_repair": index.manifest.is_for_repair(),
        "limit": limit,
        "just_over": limit.map(|_| Filter::just_over_the_limit().list_address()),
        "records": index.records.len(),
        "decided": decided.count(),
        "faults": faults,
    })
}
