//! The terminal. Results go to standard output; progress and warnings go to standard error.
//!
//! Ids, names and programs' messages are other people's text. Everything is printed here, so this
//! is the one place that keeps their escape codes from the terminal.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use bugsmith_messages::printable;
use bugsmith_pipeline::{Error, Progress};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde::Serialize;

use crate::heartbeat::Heartbeat;

const BAR_TEMPLATE: &str =
    "{prefix:>12.bold} {bar:40.cyan/blue} {human_pos}/{human_len}, {eta} left";
const SPINNER_TEMPLATE: &str = "{prefix:>12.bold} {spinner} {human_pos}, {elapsed}";

/// Without a terminal, progress is told after each such pause.
const PAUSE: Duration = Duration::from_secs(60);

/// What takes the place of the bar without a terminal.
static HEARTBEAT: Mutex<Option<Heartbeat>> = Mutex::new(None);
/// The progress bar that is on the screen. Whatever prints must first get it out of the way.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Prints a result. A reader that has left, such as `head`, is no error.
pub(crate) fn print(text: &str) -> Result<(), Error> {
    clear_progress();
    let text = printable(text.trim_end_matches('\n'));
    if let Err(cause) = writeln!(io::stdout(), "{text}")
        && cause.kind() != io::ErrorKind::BrokenPipe
    {
        return Err(Error::machine(format!(
            "cannot write to standard output: {cause}"
        )));
    }
    Ok(())
}

pub(crate) fn print_json(result: &impl Serialize) -> Result<(), Error> {
    print(&serde_json::to_string_pretty(result).map_err(Error::machine)?)
}

pub(crate) fn note(message: &str) {
    match &*BAR.lock() {
        Some(bar) => bar.suspend(|| write_to_stderr(message)),
        None => write_to_stderr(message),
    }
}

pub(crate) fn warn(message: &str) {
    note(&format!("warning: {message}"));
}

/// Shows a job's progress and warnings. Its bar goes when it is dropped.
pub(crate) struct Console;

impl Progress for Console {
    fn start(&self, phase: &str, total: Option<usize>) {
        if !io::stderr().is_terminal() {
            // It goes on from phase to phase, so that many short ones add up to a pause too.
            let mut heartbeat = HEARTBEAT.lock();
            heartbeat
                .get_or_insert_with(|| Heartbeat::start(PAUSE, write_to_stderr))
                .enter(phase, total);
            return;
        }
        clear_progress();
        let new_bar = match total {
            Some(total) => ProgressBar::new(total as u64).with_style(style(BAR_TEMPLATE)),
            None => ProgressBar::new_spinner().with_style(style(SPINNER_TEMPLATE)),
        };
        *BAR.lock() = Some(new_bar.with_prefix(printable(phase)));
    }

    fn advance(&self, items: usize) {
        if let Some(bar) = &*BAR.lock() {
            bar.inc(items as u64);
        }
        if let Some(heartbeat) = &*HEARTBEAT.lock() {
            heartbeat.advance(items);
        }
    }

    fn warn(&self, message: &str) {
        warn(message);
    }

    fn note(&self, message: &str) {
        note(message);
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        clear_progress();
    }
}

fn write_to_stderr(message: &str) {
    // If this fails, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

fn clear_progress() {
    *HEARTBEAT.lock() = None;
    if let Some(bar) = BAR.lock().take() {
        bar.finish_and_clear();
    }
}
