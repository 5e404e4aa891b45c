//! How long a record may be.

/// The longest real line known is 0.8 MB.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

/// Says that `what` is longer than a record may be.
pub fn past_limit(what: &str) -> String {
    let limit = MAX_RECORD_BYTES >> 20;
    format!("{what} is longer than the limit of {limit} MiB")
}
