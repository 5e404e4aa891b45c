//! `bugsmith reproduce run` on real bugs with recorded samples, and against a real model.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use flate2::read::MultiGzDecoder;
use serde_json::Value;

use super::{classpath, example, java, samples};
use crate::support::{Place, column, reference, wait_for};

const RUN: &str = "debian-starcoder";

fn reference_row(file: &str, wanted: impl Fn(&Value) -> bool) -> Value {
    let lines = BufReader::new(MultiGzDecoder::new(File::open(reference(file)).unwrap())).lines();
    lines
        .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
        .find(wanted)
        .unwrap()
}

/// Runs StarCoder's samples. Returns the folder, and the samples as they were recorded.
fn replay(bug: &str, libraries: &str, arguments: &str) -> (Place, Vec<Value>) {
    let place = Place::new();
    let run = reference_row("libro/runs.jsonl.gz", |row| {
        row["run"] == RUN && row["bug_id"] == bug
    });
    place.write("samples.jsonl", run.to_string());
    place.write(
        "report.json",
        reference_row("libro/reports.jsonl.gz", |row| row["bug_id"] == bug).to_string(),
    );
    let (tree, classpath) = (java(bug), classpath(libraries));
    place.ok(&format!(
        "reproduce run --report report.json --samples samples.jsonl --project {tree}/buggy --fixed {tree}/fixed \
         --classpath {classpath} --out out {arguments}"
    ));
    (place, run["samples"].as_array().unwrap().clone())
}

#[test]
#[ignore = "needs a JDK and the reference data"]
fn the_original_gives_the_recorded_hosts_outcomes_and_order() {
    let expected: Value =
        serde_json::from_slice(&fs::read(reference("libro/expected.json")).unwrap()).unwrap();
    let (place, recorded) = replay("google_gson-2134", "junit4", "--original");
    for (ours, theirs) in samples(&place).iter().zip(&recorded) {
        for field in [
            "n",
            "host",
            "added_imports",
            "buggy",
            "fixed",
            "failure_message",
        ] {
            assert_eq!(ours[field], theirs[field], "{ours}");
        }
    }
    assert_eq!(
        place.json("out/ranking.jsonl")["order"],
        expected[RUN]["bugs"]["google_gson-2134"]["order"]
    );
}

/// The recorded outcomes are no guide here: they fit a tree that lacks one more line than the fix added.
#[test]
#[ignore = "needs a JDK and the reference data"]
fn a_junit_5_bug_is_reproduced_though_its_test_suite_does_not_compile() {
    let (place, recorded) = replay("jhy_jsoup-1763", "jsoup", "");
    assert_eq!(column(&samples(&place), "host"), column(&recorded, "host"));
    let ranking = place.json("out/ranking.jsonl");
    assert!(
        ranking["selected"] == true && ranking["first_brt_rank"].is_u64(),
        "{ranking}"
    );
}

#[test]
#[ignore = "needs a JDK and the reference data"]
fn with_repairs_more_compile_and_a_reproducing_test_is_first() {
    let (place, recorded) = replay("google_gson-2134", "junit4", "");
    assert_eq!(place.json("out/ranking.jsonl")["first_brt_rank"], 1);
    let ours = samples(&place);
    let changed: Vec<_> = ours
        .iter()
        .zip(&recorded)
        .filter(|(ours, theirs)| ours["buggy"] != theirs["buggy"])
        .collect();
    assert!(
        !changed.is_empty()
            && changed
                .iter()
                .all(|(_, theirs)| theirs["buggy"] == "compile_error")
    );
}

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
#[ignore = "needs a JDK and llama.cpp"]
fn a_real_models_candidates_all_get_an_outcome() {
    let folder = PathBuf::from(
        std::env::var("BUGSMITH_LLAMA").expect("set BUGSMITH_LLAMA; see docs/complete.md"),
    );
    let (folder, place) = (folder.canonicalize().expect("BUGSMITH_LLAMA"), example());
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut command = place.program(folder.join("env/bin/llama-server"));
    command
        .arg("-m")
        .arg(folder.join("model.gguf"))
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.args(format!("--host 127.0.0.1 --port {port} -c 1024 -np 1 -t 1 --offline").split(' '));
    let mut server = Killed(command.spawn().expect("run scripts/setup_llama.sh"));
    wait_for("llama.cpp", || {
        assert!(server.0.try_wait().unwrap().is_none());
        let (mut stream, mut reply) =
            (TcpStream::connect(("127.0.0.1", port)).ok()?, String::new());
        stream.write_all(b"GET /health HTTP/1.0\r\n\r\n").ok()?;
        stream.read_to_string(&mut reply).ok()?;
        reply.contains(" 200 ").then_some(())
    });
    let run = place.ok(&format!(
        "reproduce run --report report.md --project project --classpath {} --out out \
         --endpoint http://127.0.0.1:{port} --model small -n 4 --max-tokens 96",
        classpath("junit4")
    ));
    // So small a model seldom writes a good test, but the prompt must lead it to write Java.
    let samples = samples(&place);
    assert!(
        samples.len() == 4 && samples.iter().any(|sample| sample["buggy"] != "unparsed"),
        "{}",
        run.stdout
    );
}
