//! A scratch folder in which to run the binary, and small inputs for it.

pub(crate) mod mock_server;
pub(crate) mod review_server;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_bugsmith");

pub(crate) struct Place(TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts the exit code, and that either stream holds `text`.
    #[track_caller]
    pub(crate) fn expect(self, code: i32, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(
            self.code == code && found,
            "wanted {code} and {text:?}, got {}:\n{}\n{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }
}

impl Place {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `problems.jsonl`, whose funnel has a site of every fate.
    pub(crate) fn with_problems() -> Self {
        let place = Self::new();
        let problems = [
            problem(
                "T/sum",
                "    total = n + 1 + 2\n\n    total *= 1\n    return total - 0\n",
                "candidate(5) == 8",
            ),
            problem(
                "T/loop",
                "    while n > 0:\n        n -= 1\n    return n\n",
                "candidate(3) == 0",
            ),
            problem(
                "T/broken",
                "    n += 1\n    return n\n",
                "candidate(1) == 3",
            ),
        ];
        place.write_rows("problems.jsonl", &problems);
        place
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `program`, to be run here with a cache and a temporary folder of its own.
    pub(crate) fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        fs::create_dir_all(self.path("tmp")).unwrap();
        command
            .current_dir(self.0.path())
            .env("BUGSMITH_CACHE_DIR", self.path("cache"))
            .env("TMPDIR", self.path("tmp"));
        command
    }

    /// `arguments` are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> Run {
        self.run(arguments).expect(0, "")
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn write_rows(&self, name: &str, rows: &[Value]) {
        self.write(
            name,
            rows.iter()
                .map(|row| format!("{row}\n"))
                .collect::<String>(),
        );
    }

    #[track_caller]
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub(crate) fn rows(&self, name: &str) -> Vec<Value> {
        self.read(name)
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The text of each file directly in a folder, by name.
    pub(crate) fn files(&self, folder: &str) -> BTreeMap<String, String> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        entries
            .map(|entry| {
                (
                    entry.file_name().into_string().unwrap(),
                    fs::read_to_string(entry.path()).unwrap_or_default(),
                )
            })
            .collect()
    }
}

pub(crate) fn problem(task_id: &str, solution: &str, assertion: &str) -> Value {
    json!({
        "task_id": task_id,
        "prompt": "def f(n):\n    \"\"\"Do it.\"\"\"\n",
        "entry_point": "f",
        "canonical_solution": solution,
        "test": format!("def check(candidate):\n    assert {assertion}\n"),
    })
}

/// One field of each row, as text.
pub(crate) fn column<'a>(rows: &'a [Value], field: &str) -> Vec<&'a str> {
    rows.iter()
        .map(|row| row[field].as_str().unwrap())
        .collect()
}

/// The path of a file of the reference data.
pub(crate) fn reference(name: &str) -> String {
    let folder = std::env::var("BUGSMITH_REFERENCE_DATA")
        .expect("set BUGSMITH_REFERENCE_DATA; see docs/development.md");
    Path::new(&folder)
        .join(name)
        .canonicalize()
        .expect(name)
        .to_str()
        .unwrap()
        .to_owned()
}

#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "gave up waiting for {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}
