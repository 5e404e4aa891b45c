//! The constraints that say what a string or a list holds, such as "S contains exactly one P".

use std::collections::BTreeSet;

use crate::values::{Value, Values};
use crate::variable::VariableId;

#[derive(Debug, Clone)]
pub(crate) enum Content {
    /// How often `item` occurs among all values of a variable, or among all their letters.
    Count {
        variable: VariableId,
        item: Value,
        least: usize,
        most: usize,
    },
    /// The value of `single` is one of those of the `others`.
    Among {
        single: VariableId,
        others: Vec<VariableId>,
    },
    /// The values of `list` are not just these.
    NotJust {
        list: VariableId,
        set: BTreeSet<Value>,
    },
    /// Each string of a variable has one of the `letters` at this end.
    End {
        variable: VariableId,
        is_last: bool,
        letters: Vec<char>,
    },
}

impl Content {
    pub(crate) fn holds(&self, values: &Values) -> bool {
        let all_of = |variable: &VariableId| values.of(*variable).map(|(_, value)| value);
        match self {
            Self::Count {
                variable,
                item,
                least,
                most,
            } => {
                let count = all_of(variable).map(|value| occurrences(item, value)).sum();
                (*least..=*most).contains(&count)
            }
            Self::Among { single, others } => {
                all_of(single).all(|value| others.iter().flat_map(all_of).any(|one| one == value))
            }
            Self::NotJust { list, set } => BTreeSet::from_iter(all_of(list).cloned()) != *set,
            Self::End {
                variable,
                is_last,
                letters,
            } => all_of(variable).all(|value| match value {
                Value::Text(text) if *is_last => text.ends_with(&letters[..]),
                Value::Text(text) => text.starts_with(&letters[..]),
                Value::Number(_) => false,
            }),
        }
    }
}

fn occurrences(item: &Value, value: &Value) -> usize {
    match (item, value) {
        (Value::Text(letter), Value::Text(text)) if letter.len() == 1 => {
            text.matches(letter.as_str()).count()
        }
        _ => usize::from(item == value),
    }
}
