//! Files: reading them as people save them and within limits, writing one whole, and where ours go.
//! It knows nothing of what the records in them mean.
//!
//! There are three readers of JSON Lines, each with a job of its own:
//!
//! - A [`RecordReader`] streams a file as people save it: compressed, in UTF-16, as an array,
//!   pretty-printed, as Parquet, or through a pipe. It cannot go back to a record.
//! - [`RecordLines`] reads a live stream. It goes on after a bad line, since it takes each alone.
//! - A [`LineFile`] takes only the plain lines that bugsmith writes. In return it knows where each
//!   line lies, so that a caller can index a large file, scan it in parts, or cut off a torn line.

mod error;
mod gzip;
mod hash;
mod id;
mod input;
mod limits;
mod line_file;
mod object_end;
mod parquet_lists;
mod parquet_rows;
pub mod paths;
mod python_json;
mod record;
mod record_lines;
mod record_reader;
mod reopening;
mod scanner;
mod scratch;
mod surrogates;

pub mod whole_file;

pub use error::Error;
pub use hash::{FileDigest, content_key, sha256};
pub use id::deserialize_id;
pub use input::{Input, digest_of, open_bytes, open_text};
pub use limits::{MAX_RECORD_BYTES, past_limit};
pub use line_file::{Line, LineFile, Span};
pub use object_end::CUT_OFF;
pub use python_json::to_python_json;
pub use record::{Record, not_an_object, without_position};
pub use record_lines::RecordLines;
pub use record_reader::{Frame, RecordReader};
pub use reopening::ReopeningFile;
pub use scanner::Scanner;
pub use scratch::Scratch;

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
