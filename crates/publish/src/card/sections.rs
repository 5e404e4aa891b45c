//! The parts that a folder's card and the Hub's have in common.

use bugsmith_messages::counted;

use super::description::Description;
use super::statistics::{self, Part};

/// The title, what the rows are, and their table.
pub(super) fn introduction(description: &Description, parts: &[Part]) -> String {
    let instances = parts.iter().map(|part| part.statistics.instances()).sum();
    let problems = parts.iter().map(|part| part.statistics.problems()).sum();
    format!(
        include_str!("../../cards/introduction.md"),
        title = description.title,
        instances = counted(instances, "instance", "instances"),
        problems = counted(problems, "problem", "problems"),
        about = description.about,
        statistics = statistics::section(parts),
    )
}

pub(super) fn credit(description: &Description) -> String {
    format!(
        include_str!("../../cards/credit.md"),
        credit = description.credit
    )
}

/// A string in YAML or Python. Without quotes, YAML would take a name such as `no` for a value.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
