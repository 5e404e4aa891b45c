//! Reads and writes the query of an address.

use serde::Serialize;
use serde::de::DeserializeOwned;

const NUMBER_FIELDS: [&str; 6] = ["min", "max", "sample", "seed", "draw", "page"];

pub(super) struct Query<T> {
    /// Those that can be read, so that a form can show them again.
    pub(super) fields: T,
    /// A sentence on each of the others.
    pub(super) faults: Vec<String>,
}

impl<T: DeserializeOwned + Default> Query<T> {
    /// Every field of `T` must be optional.
    pub(super) fn parse(query: &str) -> Self {
        let given: Vec<(String, String)> = serde_urlencoded::from_str(query).unwrap_or_default();
        let mut parsed = Self {
            fields: T::default(),
            faults: Vec::new(),
        };
        let mut good = Vec::new();
        // A form sends its empty fields too.
        for (name, value) in given.iter().filter(|(_, value)| !value.is_empty()) {
            good.push((name, value));
            match serde_urlencoded::from_str(
                &serde_urlencoded::to_string(&good).unwrap_or_default(),
            ) {
                Ok(fields) => parsed.fields = fields,
                Err(cause) => {
                    good.pop();
                    parsed
                        .faults
                        .push(describe(name, value, &cause.to_string()));
                }
            }
        }
        parsed
    }
}

fn describe(name: &str, value: &str, cause: &str) -> String {
    if !NUMBER_FIELDS.contains(&name) || value.parse::<u64>().is_ok() {
        format!("The field “{name}” cannot be used: {cause}.")
    } else if value.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("The field “{name}” has too large a number: {value}.")
    } else {
        format!("The field “{name}” takes a whole number in plain digits, not “{value}”.")
    }
}

/// A `path` with the `fields` that are set.
pub(super) fn address(path: &str, fields: impl Serialize) -> String {
    match serde_urlencoded::to_string(fields) {
        Ok(query) if !query.is_empty() => format!("{path}?{query}"),
        _ => path.to_owned(),
    }
}
