//! The `bugsmith` command: arguments, files and progress. The work is done by the other crates.

mod commands;
mod console;
mod exit;
mod paths;
mod running;
mod server;
mod sources;

use std::process::ExitCode;

/// Reading a large data set is mostly small allocations that another thread frees, which the system's does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    exit::report(commands::Cli::from_arguments().run())
}
