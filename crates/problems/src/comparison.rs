//! How an answer to a problem of HumanEval+ or MBPP+ is compared with the reference's.

use std::collections::HashMap;
use std::sync::LazyLock;

use bugsmith_syntax::tokens;
use serde::Deserialize;

/// The table is part of the program, and a test reads it.
static SPECIAL_TASKS: LazyLock<HashMap<String, SpecialTask>> =
    LazyLock::new(|| toml::from_str(include_str!("../plus_comparisons.toml")).unwrap_or_default());

#[derive(Deserialize)]
struct SpecialTask {
    entry_point: String,
    agrees: String,
}

/// A Python expression for the function that compares. The `assertions` are the problem's own, if
/// it has any.
pub(crate) fn comparison(
    task_id: &str,
    entry_point: &str,
    prompt: &str,
    assertions: &str,
) -> &'static str {
    if let Some(task) = SPECIAL_TASKS.get(task_id)
        && task.entry_point == entry_point
    {
        return &task.agrees;
    }
    // The statement's own example says whether order matters.
    if prompt.contains(&format!("assert set({entry_point}(")) {
        return "_has_same_items";
    }
    if asserts_truth_alone(assertions, entry_point) {
        return "_has_same_truth";
    }
    "_is_close"
}

/// Whether there is an `assert not f(x)`, and nothing is compared with what `f` returns.
fn asserts_truth_alone(assertions: &str, entry_point: &str) -> bool {
    let words: Vec<&str> = tokens(assertions).map(|token| token.text).collect();
    let denies = words.windows(2).any(|pair| pair == ["not", entry_point]);
    denies && !words.contains(&"==") && !words.contains(&"is")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_special_task_is_known_by_its_id_and_its_function() {
        assert_eq!(SPECIAL_TASKS.len(), 5);
        assert_eq!(comparison("Mbpp/769", "Diff", "", ""), "_has_same_items");
        assert_eq!(comparison("Mbpp/769", "other", "", ""), "_is_close");
    }
}
