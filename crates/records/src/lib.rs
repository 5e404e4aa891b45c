//! The records that bugsmith's stages exchange, and the folder of a data set that holds them.
//!
//! The crate has three parts, and each uses only those before it:
//!
//! 1. `schema` says what the records are.
//! 2. `reading` reads them from finished folders.
//! 3. `output` writes them into a folder that appears whole or not at all.

mod output;
mod reading;
mod schema;

pub use {output::*, reading::*, schema::*};

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
