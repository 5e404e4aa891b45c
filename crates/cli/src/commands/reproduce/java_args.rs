//! The options of `reproduce run` that say how a project is built and its tests are run.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use bugsmith_pipeline::JavaOptions;

use crate::values;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Building and running")]
pub(super) struct JavaArgs {
    /// The project's libraries, JUnit among them [default: ask Maven or Gradle]
    #[arg(long, value_name = "PATHS")]
    classpath: Option<OsString>,
    /// A folder of main sources, from the project's; may be repeated [default: src/main/java]
    #[arg(long, value_name = "DIR")]
    source_root: Vec<PathBuf>,
    /// A folder of tests, from the project's; may be repeated [default: src/test/java]
    #[arg(long, value_name = "DIR")]
    test_root: Vec<PathBuf>,
    /// An argument for the compiler, such as --release=8; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    javac_option: Vec<String>,
    /// A shell command that builds the project and runs the test {class} {method}, in a copy
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["classpath", "javac_option"])]
    test_command: Option<String>,
    /// Something else that tests may read; may be repeated
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<PathBuf>,
    /// The JDK [default: that of `java` on the PATH]
    #[arg(long, value_name = "DIR", env = "JAVA_HOME")]
    java_home: Option<OsString>,
    /// The CPU time that a test gets [default: 10, or 120 by the clock for a test command]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    timeout: Option<Duration>,
    /// How many tests run at once [default: the number of processors]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Go on where the system lacks a protection that `bugsmith doctor` lists
    #[arg(long)]
    allow_weak_sandbox: bool,
}

impl JavaArgs {
    pub(super) fn options(&self) -> JavaOptions {
        let mut options = JavaOptions::default();
        options.classpath = self.classpath.clone();
        options.roots.main = self.source_root.clone();
        options.roots.tests = self.test_root.clone();
        options.javac_options = self.javac_option.clone();
        options.test_command = self.test_command.clone();
        options.readable = self.allow_read.clone();
        // An empty JAVA_HOME counts as none.
        if let Some(home) = &self.java_home
            && !home.is_empty()
        {
            options.java_home = Some(home.into());
        }
        options.timeout = self.timeout;
        options.jobs = self.jobs.map(usize::from);
        options.allow_weak_sandbox = self.allow_weak_sandbox;
        options
    }
}
