//! Running a command to its end, and checking how it ended.

use std::process::Command;

/// The exit codes of bugsmith. They are spelled out here so that a change to one fails the tests.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Exit {
    Done = 0,
    /// A check found something.
    Findings = 1,
    /// The usage or an input was wrong.
    BadInput = 2,
    /// The machine or a server failed.
    Fault = 3,
}

/// A command that has ended.
#[derive(Debug)]
pub(crate) struct Run {
    /// It is `None` if a signal ended the command.
    code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts the exit code, and that either stream holds `text`.
    #[track_caller]
    pub(crate) fn expect(self, exit: Exit, text: &str) -> Self {
        let has_text = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(
            self.code == Some(exit as i32) && has_text,
            "wanted {exit:?} and {text:?}, got exit code {:?}:\n{}\n{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts the exit code alone.
    #[track_caller]
    pub(crate) fn expect_exit(self, exit: Exit) -> Self {
        self.expect(exit, "")
    }
}
