//! Runs a candidate with the user's own command, in a fresh copy of the project.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{fs, io};

use bugsmith_files::{Error as FileError, Scratch};
use bugsmith_jail::{Jail, Permit};

use crate::command_output::read_verdict;
use crate::copy::copy_tree;
use crate::error::Error;
use crate::events;
use crate::inject::Injection;
use crate::project::{Fixed, Project, Version};
use crate::settings::Settings;
use crate::verdict::Verdict;
use bugsmith_java::{Jdk, timeout_message};

/// The system's programs, and the settings without which build tools do not start.
const TOOL_FOLDERS: [&str; 7] = [
    "/bin",
    "/usr/bin",
    "/usr/local/bin",
    "/usr/share",
    "/usr/libexec",
    "/etc/maven",
    "/etc/perl",
];
const MEMORY_PER_PROCESS: u64 = 8 << 30;
/// Each process gets this multiple of the time limit as CPU time, which all its threads use up.
const CPU_TIME_FACTOR: u32 = 4;

/// The user's `--test-command`, with the projects that it is run in.
pub(crate) struct TestCommand<'a> {
    line: &'a str,
    buggy: &'a Project,
    fixed: Option<&'a Project>,
    settings: &'a Settings,
    jdk: &'a Jdk,
    jail: &'a Jail,
    readable: Vec<PathBuf>,
}

impl<'a> TestCommand<'a> {
    pub(crate) fn new(
        line: &'a str,
        buggy: &'a Project,
        fixed: Option<&'a Fixed>,
        settings: &'a Settings,
        jdk: &'a Jdk,
        jail: &'a Jail,
    ) -> Result<Self, Error> {
        let fixed = match fixed {
            Some(Fixed::Jar(jar)) => {
                return Err(FileError::input(jar, "--test-command needs a tree as --fixed").into());
            }
            Some(Fixed::Tree(tree)) => Some(tree),
            None => None,
        };

        let mut readable = jdk.files();
        readable.extend(TOOL_FOLDERS.map(PathBuf::from));
        readable.extend_from_slice(&settings.readable);
        Ok(Self {
            line,
            buggy,
            fixed,
            settings,
            jdk,
            jail,
            readable,
        })
    }

    /// Has the command build the project with the injected test, and run that test.
    pub(crate) fn judge(
        &self,
        injection: &Injection<'_>,
        version: Version,
    ) -> Result<Verdict, Error> {
        let project = match version {
            Version::Buggy => self.buggy,
            Version::Fixed => self.fixed.unwrap_or(self.buggy),
        };
        let scratch = Scratch::new().map_err(Error::in_temp_folder)?;
        let copy = scratch.path().join("project");
        copy_tree(&project.folder, &copy).map_err(Error::in_temp_folder)?;
        replace_host(&copy, injection).map_err(Error::in_temp_folder)?;

        let started = Instant::now();
        let verdict = self.run(injection, &copy, &scratch)?;
        events::ran(injection, version, self.settings.timeout, &verdict, started);
        Ok(verdict)
    }

    fn run(
        &self,
        injection: &Injection<'_>,
        copy: &Path,
        scratch: &Scratch,
    ) -> Result<Verdict, Error> {
        let limit = self.settings.timeout;
        let permit = Permit {
            readable: &self.readable,
            scratch,
            memory: MEMORY_PER_PROCESS,
            forks: Some(limit * CPU_TIME_FACTOR),
        };
        let command = self.shell_command(injection, copy, scratch);
        let mut process = self.jail.start(command, &permit)?;
        let Some(status) = process.finish(limit)? else {
            return Ok(Verdict::RunError(timeout_message(limit)));
        };

        // The folder's name is random, and would keep equal failures apart.
        let folder = scratch.path().to_string_lossy();
        let output = process.output().replace(&*folder, ".");
        Ok(read_verdict(&output, &injection.method, status))
    }

    fn shell_command(&self, injection: &Injection<'_>, copy: &Path, scratch: &Scratch) -> Command {
        // A model chose the names, so they reach the shell as variables and never as its text.
        let line = self
            .line
            .replace("{class}", "${BUGSMITH_CLASS}")
            .replace("{method}", "${BUGSMITH_METHOD}");
        let path = std::env::var("PATH").unwrap_or_default();
        let home = scratch.path().display();
        let java_options =
            format!("-XX:-UsePerfData \"-Djava.io.tmpdir={home}\" \"-Duser.home={home}\"");

        let mut command = Command::new("/bin/sh");
        command
            .arg("-c")
            .arg(line)
            .current_dir(copy)
            .env("BUGSMITH_CLASS", &injection.host.class)
            .env("BUGSMITH_METHOD", &injection.method)
            .env("JAVA_HOME", &self.jdk.home)
            .env("PATH", format!("{}/bin:{path}", self.jdk.home.display()))
            .env("JAVA_TOOL_OPTIONS", java_options);
        command
    }
}

/// Writes the host, with the candidate in it, into a copy of the project.
fn replace_host(copy: &Path, injection: &Injection<'_>) -> io::Result<()> {
    let source = injection.host.source;
    let file = copy.join(&source.path);
    // The file is removed first since it may be read-only. The fixed version may not have it.
    let _ = fs::remove_file(&file);
    fs::create_dir_all(file.parent().unwrap_or(copy))?;
    fs::write(&file, source.encode(&injection.text))
}
