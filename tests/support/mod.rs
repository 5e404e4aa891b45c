//! What the tests of several subjects share.

pub(crate) mod browser;
pub(crate) mod codenet;
pub(crate) mod delaying_proxy;
pub(crate) mod http;
pub(crate) mod llama_server;
pub(crate) mod mock_server;
pub(crate) mod ollama_server;
pub(crate) mod review_server;

mod bomb;
mod data;
mod kernel;
mod processes;
mod run;
mod scratch;

pub(crate) use bomb::gzip_bomb;
pub(crate) use data::{
    CASES, column, count_distinct, parse_rows, problem, read_records, reference_file,
    reference_rows,
};
pub(crate) use kernel::{NOBODY, without_namespaces, without_system_calls};
pub(crate) use processes::{KilledOnDrop, count_processes_in, wait_until};
pub(crate) use run::{Exit, Run};
pub(crate) use scratch::{BINARY, BUILD_MUTANTS, BUILD_PAIRS, Scratch};
