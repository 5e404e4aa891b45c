//! A line of decisions as a spreadsheet or a data frame gives it back.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::schema::{AuditSample, Choice, Decision};

/// A table has every column in every row, so any field may be null or blank.
#[derive(Deserialize)]
struct Cells {
    key: Option<String>,
    /// The column must be there. Otherwise a misspelt name would lose every decision.
    #[serde(deserialize_with = "read_choice")]
    decision: Option<Choice>,
    #[serde(default, deserialize_with = "read_text")]
    reason: Option<String>,
    #[serde(default, deserialize_with = "read_text")]
    reviewer: Option<String>,
    time: Option<Value>,
    #[serde(default, deserialize_with = "read_flag")]
    undone: bool,
    #[serde(default, deserialize_with = "read_flag")]
    reverts: bool,
    #[serde(default, deserialize_with = "read_flag")]
    settles: bool,
    #[serde(default, deserialize_with = "read_sample")]
    audit_sample: Option<Box<AuditSample>>,
}

/// It holds none for a row whose decision is blank, which nobody has reviewed yet.
#[derive(Deserialize)]
#[serde(try_from = "Cells")]
pub(super) struct DecisionLine(pub(super) Option<Decision>);

impl TryFrom<Cells> for DecisionLine {
    type Error = &'static str;

    fn try_from(cells: Cells) -> Result<Self, Self::Error> {
        let choice = match cells.decision {
            Some(choice) => choice,
            // A line that takes another back needs no choice of its own.
            None if cells.undone || cells.reverts => Choice::Keep,
            None => return Ok(Self(None)),
        };
        let mut decision = Decision::new(cells.key.ok_or("missing field `key`")?, choice);
        decision.reason = cells.reason;
        decision.reviewer = cells.reviewer;
        decision.time = cells.time;
        decision.undone = cells.undone;
        decision.reverts = cells.reverts;
        decision.settles = cells.settles;
        decision.audit_sample = cells.audit_sample;
        Ok(Self(Some(decision)))
    }
}

/// The text of a cell that is not blank. A number counts as its digits.
fn read_text<'de, D: Deserializer<'de>>(cell: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(cell)? {
        Value::Null => Ok(None),
        Value::String(text) if text.trim().is_empty() => Ok(None),
        Value::String(text) => Ok(Some(text)),
        Value::Array(_) | Value::Object(_) => Err(D::Error::custom("expected text")),
        other => Ok(Some(other.to_string())),
    }
}

fn read_choice<'de, D: Deserializer<'de>>(cell: D) -> Result<Option<Choice>, D::Error> {
    let Some(text) = read_text(cell)? else {
        return Ok(None);
    };
    match text.trim().to_lowercase().as_str() {
        "keep" => Ok(Some(Choice::Keep)),
        "exclude" => Ok(Some(Choice::Exclude)),
        _ => Err(D::Error::unknown_variant(&text, &["keep", "exclude"])),
    }
}

/// A data frame turns a column of flags with gaps into one of numbers.
fn read_flag<'de, D: Deserializer<'de>>(cell: D) -> Result<bool, D::Error> {
    let text = read_text(cell)?.unwrap_or_default();
    match text.trim().to_lowercase().as_str() {
        "true" | "1" | "1.0" => Ok(true),
        "false" | "0" | "0.0" | "" => Ok(false),
        _ => Err(D::Error::custom(format!(
            "{text:?} is neither true nor false"
        ))),
    }
}

fn read_sample<'de, D: Deserializer<'de>>(cell: D) -> Result<Option<Box<AuditSample>>, D::Error> {
    match Value::deserialize(cell)? {
        Value::String(text) if text.trim().is_empty() => Ok(None),
        sample => serde_json::from_value(sample).map_err(D::Error::custom),
    }
}
