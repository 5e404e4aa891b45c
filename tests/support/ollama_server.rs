//! Ollama's server, with the model that `scripts/setup_llama.sh` makes.

use std::fs::File;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;

use super::llama_server::{free_port, llama_folder};
use super::processes::{KilledOnDrop, wait_until};
use super::run::{Exit, Run};
use super::scratch::Scratch;

/// The server is killed when this is dropped.
pub(crate) struct OllamaServer<'a> {
    _process: KilledOnDrop,
    scratch: &'a Scratch,
    address: String,
}

impl<'a> OllamaServer<'a> {
    pub(crate) fn start(scratch: &'a Scratch) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let log = File::create(scratch.path("server.log")).unwrap();
        let mut command = ollama(scratch, &address);
        command
            .arg("serve")
            .stderr(log.try_clone().unwrap())
            .stdout(log);
        let process = KilledOnDrop(command.spawn().expect("BUGSMITH_OLLAMA"));

        wait_until("Ollama", || TcpStream::connect(&address).is_ok());
        Self {
            _process: process,
            scratch,
            address,
        }
    }

    /// Offers the model under `name`, on one thread, with more `lines` in its Modelfile.
    pub(crate) fn add_model(&self, name: &str, lines: &str) {
        let weights = llama_folder().join("model.gguf");
        let modelfile = format!(
            "FROM {}\nPARAMETER num_thread 1\n{lines}",
            weights.display()
        );
        self.scratch.write("Modelfile", modelfile);
        Run::of(ollama(self.scratch, &self.address).args(["create", name])).expect_exit(Exit::Done);
    }

    pub(crate) fn endpoint(&self) -> String {
        format!("http://{}", self.address)
    }
}

/// It keeps its files in `scratch`, and asks no other host for anything.
fn ollama(scratch: &Scratch, address: &str) -> Command {
    let program = std::env::var_os("BUGSMITH_OLLAMA").expect("set BUGSMITH_OLLAMA");
    let mut command = scratch.program(PathBuf::from(program).canonicalize().unwrap());
    command
        .env("HOME", scratch.path("."))
        .env("OLLAMA_HOST", address)
        .env("OLLAMA_MODELS", scratch.path("models"))
        .env("OLLAMA_NO_CLOUD", "1");
    command
}
