//! Starts a confined JVM that runs a program of ours, and sends it requests.
//!
//! A request or an answer is one line of fields between tabs. `java/Channel.java` is the other end.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use bugsmith_files::Scratch;
use bugsmith_jail::{Answer, Jail, Permit, Process, last_lines};
use bugsmith_toolchain::Error;

use crate::jdk::Jdk;

const OPTIONS: [&str; 7] = [
    // Runs are short, so the optimising compiler and a parallel collector cost more than they save.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    // A warm JVM would otherwise drop the message of a frequent exception.
    "-XX:-OmitStackTraceInFastThrow",
    "-Xms128m",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
];
const GIB: u64 = 1 << 30;
/// The memory for stacks, classes and compiled code.
const GIB_BESIDE_HEAP: u64 = 1;
const START_LIMIT: Duration = Duration::from_secs(120);

/// What all the JVMs of a job are started with.
#[derive(Clone)]
pub struct Launcher<'a> {
    pub jail: &'a Jail,
    pub jdk: &'a Jdk,
    pub readable: Vec<PathBuf>,
}

impl Launcher<'_> {
    /// Starts a JVM that works in `scratch`. It returns once the JVM answers, so that the start
    /// counts against no request's limit.
    pub fn start(
        &self,
        scratch: &Scratch,
        heap_gib: u64,
        arguments: &[&OsStr],
    ) -> Result<Jvm, Error> {
        let folder = scratch.path().display();
        let mut command = Command::new(self.jdk.home.join("bin/java"));
        command
            .args(OPTIONS)
            .arg(format!("-Xmx{heap_gib}g"))
            .arg(format!("-Djava.io.tmpdir={folder}"))
            .arg(format!("-Duser.home={folder}"))
            .args(arguments);
        let permit = Permit {
            readable: &self.readable,
            scratch,
            memory: (heap_gib + GIB_BESIDE_HEAP) * GIB,
            forks: None,
        };
        let mut process = self.jail.start(command, &permit)?;

        match process.ask("", START_LIMIT)? {
            Answer::Line(_) => Ok(Jvm { process }),
            Answer::Timeout | Answer::Ended => Err(Error::Missing(Jdk::unusable(format!(
                "it did not start in the sandbox:\n{}",
                last_lines(&process.output())
            )))),
        }
    }
}

/// A JVM that waits for requests. Dropping it kills it.
pub struct Jvm {
    process: Process,
}

pub enum Reply {
    Fields(Vec<String>),
    /// Says why there is no answer. The JVM is of no more use after this.
    Missing(String),
}

impl Jvm {
    pub fn ask(&mut self, fields: &[&str], limit: Duration) -> Result<Reply, Error> {
        let escaped: Vec<String> = fields.iter().map(|field| escape(field)).collect();
        let reply = match self.process.ask(&escaped.join("\t"), limit)? {
            Answer::Line(line) => Reply::Fields(line.split('\t').map(unescape).collect()),
            Answer::Timeout => Reply::Missing(timeout_message(limit)),
            Answer::Ended => Reply::Missing("the JVM ended without a verdict".to_owned()),
        };
        Ok(reply)
    }
}

/// The text of a verdict on something that was stopped at `limit`.
pub fn timeout_message(limit: Duration) -> String {
    format!("it did not end within {} s", limit.as_secs_f64())
}

/// Makes one field of several paths.
pub fn path_list(paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    names.join("\n")
}

fn escape(field: &str) -> String {
    field
        .replace('%', "%25")
        .replace('\t', "%09")
        .replace('\n', "%0A")
        .replace('\r', "%0D")
}

fn unescape(field: &str) -> String {
    field
        .replace("%0D", "\r")
        .replace("%0A", "\n")
        .replace("%09", "\t")
        .replace("%25", "%")
}
