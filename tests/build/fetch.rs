//! `bugsmith fetch`, and the downloaded file that a build reads.

use std::net::TcpListener;

use crate::support::{Exit, Run, Scratch};

const DOWNLOAD: &str = "cache/data-raw/HumanEval.jsonl.gz";

const PROXY_VARIABLES: [&str; 6] = [
    "ALL_PROXY",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "all_proxy",
    "https_proxy",
    "http_proxy",
];

/// Starts a proxy that hangs up on every request, and returns its address.
fn start_broken_proxy() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            drop(connection);
        }
    });
    address
}

#[test]
fn without_a_network_the_error_says_where_to_put_the_file() {
    let scratch = Scratch::new();
    let proxy = start_broken_proxy();
    let mut command = scratch.bugsmith("fetch humaneval");
    for variable in PROXY_VARIABLES {
        command.env(variable, &proxy);
    }
    command
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", scratch.path("tmp"));

    let advice = format!("put it at {}", scratch.path(DOWNLOAD).display());
    Run::of(&mut command).expect(Exit::Fault, &advice);
}

#[test]
fn a_file_with_another_hash_is_refused_and_left() {
    let scratch = Scratch::new();
    scratch.write(DOWNLOAD, "mine");

    scratch
        .run("build humaneval")
        .expect(Exit::BadInput, "its SHA-256 is");

    assert_eq!(scratch.read(DOWNLOAD), "mine");
}

#[test]
fn an_unknown_source_lists_the_known_ones() {
    Scratch::new()
        .run("fetch nothing")
        .expect(Exit::BadInput, "choose from: humaneval");
}
