//! The terminal. Results go to standard output; progress and warnings go to standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bugsmith_records::Progress;
use indicatif::{ProgressBar, ProgressStyle};

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn bar() -> MutexGuard<'static, Option<ProgressBar>> {
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Prints a result. A reader that has left, such as `head`, is no error.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    clear();
    match writeln!(io::stdout(), "{}", text.trim_end_matches('\n')) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write to standard output: {cause}")
        }
        _ => Ok(()),
    }
}

pub(crate) fn note(message: &str) {
    let write = || _ = writeln!(io::stderr(), "{message}");
    bar().as_ref().map_or_else(write, |bar| bar.suspend(write));
}

pub(crate) fn warn(message: &str) {
    note(&format!("warning: {message}"));
}

fn clear() {
    if let Some(bar) = bar().take() {
        bar.finish_and_clear();
    }
}

/// Shows a stage's progress, and remembers its warnings for the manifest.
#[derive(Default)]
pub(crate) struct Console {
    warnings: Mutex<Vec<String>>,
}

impl Console {
    pub(crate) fn warnings(&self) -> Vec<String> {
        self.warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

impl Progress for Console {
    fn start(&self, phase: &str, total: Option<usize>) {
        clear();
        if !io::stderr().is_terminal() {
            return;
        }
        let (new, template) = match total {
            Some(total) => (
                ProgressBar::new(total as u64),
                "{prefix:>12.bold} {bar:40.cyan/blue} {human_pos}/{human_len}, {eta} left",
            ),
            None => (
                ProgressBar::new_spinner(),
                "{prefix:>12.bold} {spinner} {human_pos}, {elapsed}",
            ),
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        *bar() = Some(new.with_style(style).with_prefix(phase.to_owned()));
    }

    fn advance(&self, items: usize) {
        if let Some(bar) = bar().as_ref() {
            bar.inc(items as u64);
        }
    }

    fn warn(&self, message: &str) {
        warn(message);
        self.warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(message.to_owned());
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        clear();
    }
}
