//! A confined JVM that runs one of the programs in `java/` and answers requests.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use bugsmith_sandbox::{Answer, Jail, Permit, Process, Scratch};

use super::jdk::Jdk;
use super::{Error, last_lines};

pub(super) const COMPILER: &str = concat!(
    include_str!("java/Compiler.java"),
    include_str!("java/Channel.java")
);
pub(super) const RUNNER: &str = concat!(
    include_str!("java/Runner.java"),
    include_str!("java/Channel.java")
);

const OPTIONS: [&str; 7] = [
    // Runs are short: the optimising compiler and a parallel collector cost more than they bring.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    // A warm JVM would otherwise drop the message of a frequent exception.
    "-XX:-OmitStackTraceInFastThrow",
    "-Xms128m",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
];
/// For stacks, classes and compiled code.
const GIB_BESIDE_HEAP: u64 = 1;
const START_LIMIT: Duration = Duration::from_secs(120);
const ESCAPES: [(&str, &str); 4] = [("%", "%25"), ("\t", "%09"), ("\n", "%0A"), ("\r", "%0D")];

pub(super) struct Launcher<'a> {
    pub(super) jail: &'a Jail,
    pub(super) jdk: &'a Jdk,
    pub(super) readable: Vec<PathBuf>,
}

pub(super) struct Jvm(Process);

impl Launcher<'_> {
    /// Returns once it answers, so that starting counts against no limit.
    pub(super) fn start(
        &self,
        scratch: &Scratch,
        heap_gib: u64,
        arguments: &[&OsStr],
    ) -> Result<Jvm, Error> {
        let mut command = Command::new(self.jdk.home.join("bin/java"));
        command.args(OPTIONS).arg(format!("-Xmx{heap_gib}g"));
        command.args(
            ["java.io.tmpdir", "user.home"]
                .map(|name| format!("-D{name}={}", scratch.path().display())),
        );
        command.args(arguments);
        let memory = (heap_gib + GIB_BESIDE_HEAP) << 30;
        let mut process = self.jail.start(
            command,
            &Permit {
                readable: &self.readable,
                scratch,
                memory,
                forks: None,
            },
        )?;
        match process.ask("", START_LIMIT)? {
            Answer::Line(_) => Ok(Jvm(process)),
            _ => Err(Error::Jdk(format!(
                "it did not start in the sandbox:\n{}",
                last_lines(&process.output())
            ))),
        }
    }
}

impl Jvm {
    /// The fields of the answer, or why there is none. After that, this JVM is of no more use.
    pub(super) fn ask(
        &mut self,
        fields: &[&str],
        limit: Duration,
    ) -> Result<Result<Vec<String>, String>, Error> {
        let escape = |field: &&str| {
            ESCAPES
                .iter()
                .fold(field.to_string(), |text, (from, to)| text.replace(from, to))
        };
        let unescape = |field: &str| {
            ESCAPES
                .iter()
                .rfold(field.to_owned(), |text, (to, from)| text.replace(from, to))
        };
        Ok(
            match self.0.ask(
                &fields.iter().map(escape).collect::<Vec<_>>().join("\t"),
                limit,
            )? {
                Answer::Line(line) => Ok(line.split('\t').map(unescape).collect()),
                Answer::Timeout => Err(format!("it did not end within {} s", limit.as_secs_f64())),
                Answer::Ended => Err("the JVM ended without a verdict".to_owned()),
            },
        )
    }
}

/// Paths as one field.
pub(super) fn list<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths
        .into_iter()
        .map(|path| path.to_string_lossy())
        .collect::<Vec<_>>()
        .join("\n")
}
