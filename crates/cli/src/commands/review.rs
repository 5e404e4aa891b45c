use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;
use bugsmith_records::{counted, files};
use bugsmith_review::page::{Page, Port};

use crate::console;
use crate::exit::{Exit, Usage};

const DEFAULT_PORT: u16 = 8765;

/// Audit a data set's kept and dropped records in the browser
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  bugsmith review data-out/buggy-fixeval-paper\n\nDecisions go to decisions.jsonl in DIR, and the next build into DIR applies them."
)]
pub(crate) struct Review {
    /// A build's output folder
    dir: PathBuf,
    /// The port on 127.0.0.1; 0 picks a free one [default: 8765, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The name that your decisions carry [default: your login name]
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
}

impl Review {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let reviewer = self.reviewer.or_else(login_name).unwrap_or_default();
        let reviewer = reviewer.trim();
        if reviewer.is_empty() {
            return Err(
                Usage("decisions need a name; give yours with --reviewer NAME".to_owned()).into(),
            );
        }
        let page = Page::open(&self.dir, reviewer)?;
        let port = match (Port::bind(self.port.unwrap_or(DEFAULT_PORT)), self.port) {
            (Err(cause), None) if cause.kind() == ErrorKind::AddrInUse => {
                Port::bind(0).context("cannot listen")?
            }
            (bound, asked) => bound.with_context(|| {
                format!(
                    "cannot listen on port {} (--port 0 picks a free one)",
                    asked.unwrap_or(DEFAULT_PORT)
                )
            })?,
        };
        console::note(&format!(
            "{}. The decisions of {reviewer} go to {}. Ctrl-C stops the page.",
            counted(page.records(), "record", "records"),
            self.dir.join(files::DECISIONS).display()
        ));
        console::print(&format!("http://{}/", port.address()?))?;
        page.serve(port).context("cannot serve the page")?;
        Ok(Exit::Done)
    }
}

fn login_name() -> Option<String> {
    let set = ["LOGNAME", "USER"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|name| !name.is_empty());
    // Containers often set neither.
    set.or_else(|| String::from_utf8(Command::new("id").arg("-un").output().ok()?.stdout).ok())
}
