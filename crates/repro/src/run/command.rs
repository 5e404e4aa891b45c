//! Runs a candidate with the user's own command, in a fresh copy of the project.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use bugsmith_records::Error as FileError;
use bugsmith_sandbox::{Jail, Permit, Scratch};

use super::inject::Injection;
use super::project::{Project, copy_tree};
use super::{Error, Fixed, Jdk, Settings, Verdict, Version, last_lines, working};

/// Programs, and the settings without which build tools do not start.
const TOOLS: [&str; 7] = [
    "/bin",
    "/usr/bin",
    "/usr/local/bin",
    "/usr/share",
    "/usr/libexec",
    "/etc/maven",
    "/etc/perl",
];
/// For each process.
const MEMORY: u64 = 8 << 30;
const MAX_TRACE_LINES: usize = 20;

pub(super) struct TestCommand<'a> {
    line: &'a str,
    buggy: &'a Project,
    fixed: Option<&'a Project>,
    settings: &'a Settings,
    jdk: &'a Jdk,
    jail: &'a Jail,
    readable: Vec<PathBuf>,
}

impl<'a> TestCommand<'a> {
    pub(super) fn new(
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
        let readable = [
            jdk.files(),
            TOOLS.map(PathBuf::from).into(),
            settings.readable.clone(),
        ]
        .concat();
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

    pub(super) fn judge(
        &self,
        injection: &Injection<'_>,
        version: Version,
    ) -> Result<Verdict, Error> {
        let project = self
            .fixed
            .filter(|_| version == Version::Fixed)
            .unwrap_or(self.buggy);
        let (scratch, source) = (Scratch::new().map_err(working)?, injection.host.source);
        let copy = scratch.path().join("project");
        let file = copy.join(&source.path);
        copy_tree(&project.folder, &copy).map_err(working)?;
        // It may be read-only, or not there in the fixed version.
        let _ = fs::remove_file(&file);
        fs::create_dir_all(file.parent().unwrap_or(&copy)).map_err(working)?;
        fs::write(&file, source.encode(&injection.text)).map_err(working)?;

        // The names are a model's, so they reach the shell as variables and never as its text.
        let line = self
            .line
            .replace("{class}", "${BUGSMITH_CLASS}")
            .replace("{method}", "${BUGSMITH_METHOD}");
        let mut command = Command::new("/bin/sh");
        command
            .arg("-c")
            .arg(line)
            .current_dir(&copy)
            .env("JAVA_HOME", &self.jdk.home);
        command.envs([
            ("BUGSMITH_CLASS", &injection.host.class),
            ("BUGSMITH_METHOD", &injection.method),
        ]);
        let (home, path) = (
            scratch.path().display(),
            std::env::var("PATH").unwrap_or_default(),
        );
        command.env("PATH", format!("{}/bin:{path}", self.jdk.home.display()));
        command.env(
            "JAVA_TOOL_OPTIONS",
            format!("-XX:-UsePerfData \"-Djava.io.tmpdir={home}\" \"-Duser.home={home}\""),
        );
        let limit = self.settings.timeout;
        let permit = Permit {
            readable: &self.readable,
            scratch: &scratch,
            memory: MEMORY,
            forks: Some(limit * 4),
        };
        let mut process = self.jail.start(command, &permit)?;
        let Some(status) = process.finish(limit)? else {
            return Ok(Verdict::RunError(format!(
                "it did not end within {} s",
                limit.as_secs_f64()
            )));
        };
        let output = process
            .output()
            .replace(&*scratch.path().to_string_lossy(), ".");
        Ok(verdict(&output, &injection.method, status.success()))
    }
}

/// The output comes before the status, since Defects4J exits with 0 when a test fails.
fn verdict(output: &str, method: &str, succeeded: bool) -> Verdict {
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.starts_with("Picked up JAVA_TOOL_OPTIONS"))
        .collect();
    // As javac and as Maven put it.
    let is_error = |line: &str| {
        (line.contains(".java:") && line.contains(": error: "))
            || (line.contains("ERROR") && line.contains(".java:["))
    };
    match (
        trace(&lines, method),
        lines.iter().position(|line| is_error(line)),
    ) {
        (Some(trace), _) => Verdict::Fail(trace),
        (None, _) if succeeded => Verdict::Pass,
        (None, Some(at)) => {
            Verdict::CompileError(lines[at..lines.len().min(at + MAX_TRACE_LINES)].join("\n"))
        }
        (None, None) => Verdict::RunError(format!(
            "the command failed without a stack trace:\n{}",
            last_lines(&lines.join("\n"))
        )),
    }
}

/// The first exception that has stack frames, if the test's name comes before them or among them.
fn trace(lines: &[&str], method: &str) -> Option<String> {
    let is_frame = |line: &str| {
        line.starts_with(char::is_whitespace)
            && line.trim().starts_with("at ")
            && line.ends_with(')')
    };
    let exception = |line: &'_ str| {
        let line = line.trim_start().trim_start_matches("=> ");
        let line = line
            .strip_prefix("Exception in thread \"")
            .and_then(|rest| rest.split_once("\" "))
            .map_or(line, |(_, rest)| rest);
        let name = line.split(':').next().unwrap_or_default();
        let is_name = name
            .chars()
            .all(|next| next.is_alphanumeric() || "._$".contains(next));
        let is_class = name
            .rsplit_once('.')
            .is_some_and(|(_, class)| class.starts_with(char::is_uppercase));
        (is_name && is_class).then(|| line.to_owned())
    };
    let named = lines.iter().position(|line| line.contains(method))?;
    let frame = named + lines[named..].iter().position(|line| is_frame(line))?;
    let (start, first) = (0..frame)
        .rev()
        .find_map(|at| Some((at, exception(lines[at])?)))?;
    let end = frame
        + lines[frame..]
            .iter()
            .take_while(|line| is_frame(line))
            .count();
    let rest = lines[start + 1..end]
        .iter()
        .take(MAX_TRACE_LINES)
        .map(|line| format!("{line}\n"));
    Some(format!("{first}\n{}", rest.collect::<String>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_found_whatever_the_status() {
        let trace = "java.lang.AssertionError: a\nb\n\tat org.junit.Assert.fail(Assert.java:89)\n";
        for before in [
            "--- p.T::testA\n",
            "[ERROR] testA(p.T)  Time elapsed: 0 s  <<< FAILURE!\n",
            "1) testA(p.T)\n",
        ] {
            assert_eq!(
                verdict(&format!("{before}{trace}\nDone"), "testA", true),
                Verdict::Fail(trace.to_owned())
            );
        }
    }

    #[test]
    fn a_build_tools_own_trouble_is_no_failure() {
        let output = "java.io.IOException: no\n\tat a.Build.main(Build.java:1)\n";
        assert!(matches!(
            verdict(output, "testA", false),
            Verdict::RunError(_)
        ));
        assert!(matches!(
            verdict("T.java:3: error: no\n  void testA(", "testA", false),
            Verdict::CompileError(_)
        ));
        assert_eq!(verdict("OK (1 test)", "testA", true), Verdict::Pass);
    }
}
