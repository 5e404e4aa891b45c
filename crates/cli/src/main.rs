//! The `bugsmith` command. It parses arguments, prints results and picks the exit code. The jobs
//! themselves are in `bugsmith_pipeline`.

mod commands;
mod console;
mod exit;
mod hang_up;
mod heartbeat;
mod run_args;
mod server_args;
mod values;
mod verbose;

use std::process::ExitCode;

/// With the system's allocator, the review page of a large data set starts a quarter more slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = commands::Cli::from_arguments();
    if cli.verbose {
        verbose::start();
    }
    exit::report(cli.run())
}
