//! The `bugsmith` command: arguments, files and progress. The work is done by the other crates.

mod commands;
mod console;
mod exit;
mod paths;
mod running;
mod server;
mod sources;

use std::process::ExitCode;

/// With the system's allocator, the review page of a large data set starts a quarter more slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    exit::report(commands::Cli::from_arguments().run())
}
