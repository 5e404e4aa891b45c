//! The options of every command that runs programs.

use std::path::PathBuf;

use bugsmith_pipeline::{RunOptions, Tools};

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct PythonArgs {
    /// The interpreter: CPython 3.8 or later [default: python3, from the Python environment that
    /// holds bugsmith if there is one]
    #[arg(long, value_name = "PATH")]
    pub(crate) python: Option<PathBuf>,
}

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct ToolArgs {
    /// For Java: the JDK [default: that of JAVA_HOME, or else of `java` on the PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,
    /// For JavaScript: the command [default: node]
    #[arg(long, value_name = "PATH")]
    node: Option<PathBuf>,
    /// For C++: the compiler [default: g++]
    #[arg(long, value_name = "PATH")]
    cxx: Option<PathBuf>,
    /// A jar, a node_modules folder or a folder of headers that programs may use; may be repeated
    #[arg(long, value_name = "PATH")]
    library: Vec<PathBuf>,
}

impl ToolArgs {
    pub(crate) fn tools(&self) -> Tools {
        let mut tools = Tools::default();
        tools.java_home = self.java_home.clone();
        tools.node = self.node.clone();
        tools.cxx = self.cxx.clone();
        tools.libraries = self.library.clone();
        tools
    }
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Running programs")]
pub(crate) struct RunArgs {
    /// How many programs run at once [default: the number of processors]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    python: PythonArgs,
    #[command(flatten)]
    tools: ToolArgs,
    /// Neither read nor write the verdict cache
    #[arg(long)]
    no_cache: bool,
    /// Go on where the system lacks a protection that `bugsmith doctor` lists
    #[arg(long)]
    allow_weak_sandbox: bool,
}

impl RunArgs {
    pub(crate) fn options(&self) -> RunOptions {
        let mut options = RunOptions::default();
        options.jobs = self.jobs.map(usize::from);
        options.python = self.python.python.clone();
        options.tools = self.tools.tools();
        options.use_cache = !self.no_cache;
        options.allow_weak_sandbox = self.allow_weak_sandbox;
        options
    }
}
