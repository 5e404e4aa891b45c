//! `bugsmith review`.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;

use bugsmith_messages::counted;
use bugsmith_pipeline::Error;
use bugsmith_records::files;
use bugsmith_review::page::{Page, Port};

use crate::console;
use crate::exit::Exit;

const DEFAULT_PORT: u16 = 8765;

/// Audit a data set's kept and dropped records in the browser
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  bugsmith review data-out/buggy-fixeval-paper

Decisions go to decisions.jsonl in DIR, and the next build into DIR applies them.")]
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
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let reviewer = self.reviewer.or_else(login_name).unwrap_or_default();
        let reviewer = reviewer.trim();
        if reviewer.is_empty() {
            return Err(Error::input(
                "decisions need a name; give yours with --reviewer NAME",
            ));
        }
        let page = Page::open(&self.dir, reviewer)?;
        let port = listen(self.port)?;

        console::note(&format!(
            "{}. The decisions of {reviewer} go to {}. Ctrl-C stops the page.",
            counted(page.records(), "record", "records"),
            self.dir.join(files::DECISIONS).display()
        ));
        let address = port.address().map_err(Error::machine)?;
        console::print(&format!("http://{address}/"))?;
        page.serve(port)
            .map_err(|cause| Error::machine(format!("cannot serve the page: {cause}")))?;
        Ok(Exit::Done)
    }
}

/// If the user asked for no port and the default is taken, any free one will do.
fn listen(asked: Option<u16>) -> Result<Port, Error> {
    let number = asked.unwrap_or(DEFAULT_PORT);
    match Port::bind(number) {
        Ok(port) => Ok(port),
        Err(cause) if asked.is_none() && cause.kind() == ErrorKind::AddrInUse => {
            Port::bind(0).map_err(|cause| Error::machine(format!("cannot listen: {cause}")))
        }
        Err(cause) => Err(Error::machine(format!(
            "cannot listen on port {number} (--port 0 picks a free one): {cause}"
        ))),
    }
}

fn login_name() -> Option<String> {
    for variable in ["LOGNAME", "USER"] {
        if let Ok(name) = std::env::var(variable)
            && !name.is_empty()
        {
            return Some(name);
        }
    }
    // Containers often set neither.
    let output = Command::new("id").arg("-un").output().ok()?;
    String::from_utf8(output.stdout).ok()
}
