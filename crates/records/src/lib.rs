//! The records that bugsmith's stages exchange, and the files that hold them.
//!
//! The crate has three parts, and each uses only those before it:
//!
//! 1. [`schema`] says what the records are.
//! 2. [`reading`] reads them, from users' files and from finished folders.
//! 3. [`output`] writes them into a folder that appears whole or not at all.
//!
//! Beside these stands the little that every stage needs: errors, progress, hashes, scratch
//! folders, the wording of numbers, and the safe showing of other people's text.

mod deprecated;
mod diagnose;
mod error;
mod hash;
pub mod output;
mod plain_text;
mod progress;
pub mod reading;
pub mod schema;
mod scratch;
mod words;

pub use diagnose::{Blame, Diagnose};
pub use error::Error;
pub use hash::{content_key, sha256};
pub use plain_text::{markdown_code, markdown_text, printable};
pub use progress::Progress;
pub use scratch::Scratch;
pub use words::{counted, plural, thousands};

// Most callers need an item or two of each part, so all are at the root as well.
#[doc(inline)]
pub use {output::*, reading::*, schema::*};

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
