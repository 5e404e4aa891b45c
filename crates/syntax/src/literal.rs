//! Writes text as Python code.

/// A Python string literal, for code that holds other code. Each escape that serde writes for JSON
/// means the same in Python.
pub fn string_literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
