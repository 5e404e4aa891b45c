//! `--verbose`: prints the `tracing` events of our crates, such as each run of a program.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::console;

pub(crate) fn start() {
    let lines = tracing_subscriber::fmt::layer()
        .without_time()
        .with_level(false)
        .with_target(false)
        .with_writer(|| Notes);
    tracing_subscriber::registry()
        .with(Targets::new().with_target("bugsmith", Level::DEBUG))
        .with(lines)
        .init();
}

/// Writes through the console, so that an event does not tear the progress bar.
struct Notes;

impl Write for Notes {
    /// Each call brings one whole line.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        console::note(String::from_utf8_lossy(line).trim_end());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
