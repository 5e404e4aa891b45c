use std::net::TcpListener;

use crate::support::{Place, Run};

#[test]
fn without_a_network_the_error_says_where_to_put_the_file() {
    let place = Place::new();
    // Every request goes to this proxy, which hangs up.
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = place.command("fetch humaneval");
    for name in [
        "ALL_PROXY",
        "HTTPS_PROXY",
        "HTTP_PROXY",
        "all_proxy",
        "https_proxy",
        "http_proxy",
    ] {
        command.env(name, format!("http://{}", proxy.local_addr().unwrap()));
    }
    std::thread::spawn(move || proxy.incoming().for_each(drop));
    command
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .env("PIP_NO_INDEX", "1")
        .env("PIP_FIND_LINKS", place.path("tmp"));
    Run::of(&mut command).expect(
        3,
        &format!(
            "put it at {}",
            place.path("cache/data-raw/HumanEval.jsonl.gz").display()
        ),
    );
}

#[test]
fn a_file_with_another_hash_is_refused_and_left() {
    let place = Place::new();
    place.write("cache/data-raw/HumanEval.jsonl.gz", "mine");
    place.run("build humaneval").expect(2, "its SHA-256 is");
    assert_eq!(place.read("cache/data-raw/HumanEval.jsonl.gz"), "mine");
}

#[test]
fn an_unknown_source_lists_the_known_ones() {
    Place::new()
        .run("fetch nothing")
        .expect(2, "choose from: humaneval");
}
