//! llama.cpp's server with a small model, from the folder that `scripts/setup_llama.sh` fills.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use super::processes::{KilledOnDrop, wait_until};
use super::scratch::Scratch;

/// The server is killed when this is dropped.
pub(crate) struct LlamaServer {
    _process: KilledOnDrop,
    port: u16,
}

/// How much the server can take at once. The slots share the context equally.
pub(crate) struct Capacity {
    pub(crate) context_tokens: u32,
    pub(crate) slots: u32,
}

impl LlamaServer {
    /// Starts the server on one thread, and waits until it has loaded the model.
    pub(crate) fn start(scratch: &Scratch, capacity: Capacity) -> Self {
        let folder = llama_folder();
        let port = free_port();
        let options = format!(
            "--host 127.0.0.1 --port {port} -c {} -np {} -t 1 --offline",
            capacity.context_tokens, capacity.slots
        );
        let log = File::create(scratch.path("server.log")).unwrap();

        let mut command = scratch.program(folder.join("env/bin/llama-server"));
        command
            .arg("-m")
            .arg(folder.join("model.gguf"))
            .args(options.split(' '))
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let mut process = KilledOnDrop(command.spawn().expect("run scripts/setup_llama.sh"));

        wait_until("llama.cpp", || {
            let is_running = process.0.try_wait().unwrap().is_none();
            assert!(is_running, "{}", scratch.read("server.log"));
            ask_health(port).is_ok_and(|response| response.contains(" 200 "))
        });
        Self {
            _process: process,
            port,
        }
    }

    pub(crate) fn endpoint(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }
}

pub(super) fn llama_folder() -> PathBuf {
    let folder = std::env::var("BUGSMITH_LLAMA").expect("set BUGSMITH_LLAMA; see docs/complete.md");
    Path::new(&folder).canonicalize().expect("BUGSMITH_LLAMA")
}

pub(super) fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.local_addr().unwrap().port()
}

fn ask_health(port: u16) -> io::Result<String> {
    let mut stream = TcpStream::connect(("127.0.0.1", port))?;
    stream.write_all(b"GET /health HTTP/1.0\r\n\r\n")?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    Ok(response)
}
