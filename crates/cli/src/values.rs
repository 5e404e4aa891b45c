//! Parsers for the values of options that several commands share.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

/// A time limit.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if (0.001..=86_400.0).contains(&seconds) => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err("expected a number of seconds, from 0.001 to 86400"),
    }
}

/// A number from 0 to `MOST`.
pub(crate) fn up_to<const MOST: u8>(text: &str) -> Result<f64, String> {
    match text.parse() {
        Ok(number) if (0.0..=f64::from(MOST)).contains(&number) => Ok(number),
        _ => Err(format!("expected a number from 0 to {MOST}")),
    }
}

/// One of `names`, as the value that has this name in our files.
pub(crate) fn stored_name<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: impl IntoIterator<Item = impl Into<PossibleValue>>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value::<T>(name.into()))
}
