//! A number that is off by one.

use tree_sitter::Node;

use super::Edit;
use crate::Source;

pub(super) fn edits(source: &Source<'_>, node: Node<'_>) -> Vec<Edit> {
    let text = || source.text_of(node).replace('_', "");
    let others = match node.kind() {
        // Nothing goes below 0, since a new sign could bind otherwise than the number did.
        "integer" => text()
            .parse::<u128>()
            .into_iter()
            .flat_map(|number| [number.checked_add(1), number.checked_sub(1)])
            .flatten()
            .map(|other| other.to_string())
            .collect(),
        "float" => text()
            .parse::<f64>()
            .into_iter()
            .filter(|&number| number + 1.0 != number)
            .map(|number| format!("{:?}", number + 1.0))
            .collect(),
        _ => Vec::new(),
    };
    others
        .into_iter()
        .map(|other| Edit::new(node, other))
        .collect()
}
