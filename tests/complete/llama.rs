//! `bugsmith complete` against llama.cpp's server, in the folder that `scripts/setup_llama.sh` fills.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Child;

use serde_json::{Value, json};

use super::command;
use crate::support::{Place, Run, column, wait_for};

const STATEMENT: &str = "def total(numbers):\n    \"\"\"Return the sum of the numbers.\"\"\"";
const CLEAN: &str = "\n    result = 0\n    for number in numbers:\n        result += number";

struct Llama {
    server: Child,
    port: u16,
    place: Place,
}

impl Llama {
    /// Two slots of 256 tokens, on one thread.
    fn start() -> Self {
        let folder = PathBuf::from(
            std::env::var("BUGSMITH_LLAMA").expect("set BUGSMITH_LLAMA; see docs/complete.md"),
        );
        let (folder, place) = (folder.canonicalize().expect("BUGSMITH_LLAMA"), Place::new());
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let log = File::create(place.path("server.log")).unwrap();
        let mut command = place.program(folder.join("env/bin/llama-server"));
        command
            .arg("-m")
            .arg(folder.join("model.gguf"))
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        command
            .args(format!("--host 127.0.0.1 --port {port} -c 512 -np 2 -t 1 --offline").split(' '));
        let mut llama = Self {
            server: command.spawn().expect("run scripts/setup_llama.sh"),
            port,
            place,
        };
        wait_for("llama.cpp", || {
            assert!(
                llama.server.try_wait().unwrap().is_none(),
                "{}",
                llama.place.read("server.log")
            );
            let (mut stream, mut reply) =
                (TcpStream::connect(("127.0.0.1", port)).ok()?, String::new());
            stream.write_all(b"GET /health HTTP/1.0\r\n\r\n").ok()?;
            stream.read_to_string(&mut reply).ok()?;
            reply.contains(" 200 ").then_some(())
        });
        llama
    }

    /// Completes one instance, with `padding` before its statement.
    fn complete(&self, padding: &str, arguments: &str) -> (Run, Vec<Value>) {
        let (statement, buggy) = (format!("{padding}{STATEMENT}"), CLEAN.replace("+=", "-="));
        let instance = json!({
            "task_id": "T/0", "instance_id": "i0", "prompt": statement, "entry_point": "total", "test": "",
            "canonical_solution": format!("{CLEAN}\n    return result"),
            "clean_prompt": format!("{statement}{CLEAN}"), "buggy_prompt": format!("{statement}{buggy}"),
        });
        self.place.write_rows("set.jsonl", &[instance]);
        self.place.write("out.jsonl", "");
        let run = Run::of(&mut command(
            &self.place,
            &format!("http://127.0.0.1:{}", self.port),
            arguments,
        ));
        (run, self.place.rows("out.jsonl"))
    }
}

impl Drop for Llama {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

#[test]
#[ignore = "needs llama.cpp"]
fn all_four_methods_work_on_a_real_model() {
    let arguments = "--method naive,removal,complete-rewrite,rewrite-complete --temperature 0 --max-tokens 40 --threshold 0.8";
    let (run, rows) = Llama::start().complete("", arguments);
    run.expect(0, "one request a position")
        .expect(0, "cutting before the line");
    let sample = |mode: &str, method: &str| {
        rows.iter()
            .find(|row| row["mode"] == mode && row["method"] == method)
            .unwrap()
    };
    let solution = |mode, method| {
        sample(mode, method)["solution"]
            .as_str()
            .unwrap()
            .trim_end()
    };

    let right = format!("{STATEMENT}{CLEAN}\n    return result");
    assert_eq!(solution("clean", "naive"), right);
    assert_eq!(solution("buggy", "naive"), right.replace("+=", "-="));
    assert!(
        solution("buggy", "removal").contains("return")
            && !solution("buggy", "removal").contains("-=")
    );
    assert_eq!(sample("clean", "complete-rewrite")["repair"], "unchanged");

    let rewritten = sample("buggy", "rewrite-complete");
    assert_eq!(
        (&rewritten["gap"]["line"], &rewritten["rewrite"]["action"]),
        (&json!(5), &json!("cut")),
        "{rewritten}"
    );
    assert_eq!(rewritten["settings"]["scoring"], "positions");
    assert_eq!(solution("buggy", "rewrite-complete"), right);
    assert_eq!(
        sample("clean", "rewrite-complete")["rewrite"]["action"],
        "none"
    );
}

#[test]
#[ignore = "needs llama.cpp"]
fn a_real_servers_limits_are_found() {
    let llama = Llama::start();
    let (run, rows) = llama.complete(
        "",
        "--mode clean --method removal -n 5 --temperature 2 --top-k 500 --max-tokens 8",
    );
    run.expect(0, "2 at a time");
    assert_eq!(
        column(&rows, "completion")
            .into_iter()
            .collect::<BTreeSet<_>>()
            .len(),
        5,
        "{rows:?}"
    );
    assert_eq!(rows[0].get("not_applied"), None);

    let (run, rows) = llama.complete(&"# 1 2 3 4 5\n".repeat(30), "--mode clean --temperature 0");
    run.expect(0, "1  could not be made");
    assert!(rows[0]["error"].is_string());

    let (run, rows) = llama.complete(&"# 1 2 3 4 5\n".repeat(18), "--mode clean --temperature 0");
    run.expect(0, "with the context full");
    assert_eq!(rows[0]["finish_reason"], "context");

    let (run, rows) = llama.complete("", "--mode clean --api chat --temperature 0 --max-tokens 8");
    run.expect(0, "1  sample of");
    assert_ne!(rows[0]["completion"], "");
}
