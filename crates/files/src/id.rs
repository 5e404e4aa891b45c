//! Ids that other tools write as numbers.

use std::fmt;

use serde::Deserializer;
use serde::de::{Error, Unexpected, Visitor};

/// Up to here, a float holds every whole number exactly.
const MAX_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

/// Reads an id that is text or a whole number, as text. It is meant for `deserialize_with`.
pub fn deserialize_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    deserializer.deserialize_any(IdVisitor)
}

struct IdVisitor;

impl Visitor<'_> for IdVisitor {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a whole number")
    }

    fn visit_str<E>(self, id: &str) -> Result<String, E> {
        Ok(id.to_owned())
    }

    fn visit_u64<E>(self, id: u64) -> Result<String, E> {
        Ok(id.to_string())
    }

    fn visit_i64<E>(self, id: i64) -> Result<String, E> {
        Ok(id.to_string())
    }

    /// pandas writes `7.0` once a column of integers has had a gap.
    fn visit_f64<E: Error>(self, id: f64) -> Result<String, E> {
        if id.fract() != 0.0 || id.abs() > MAX_EXACT_FLOAT {
            return Err(E::invalid_value(Unexpected::Float(id), &self));
        }
        Ok(id.to_string())
    }
}
