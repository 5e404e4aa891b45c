//! A temporary folder in which a test writes inputs, runs the binary and reads its outputs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::data::{CASES, parse_rows, problem};
use super::run::{Exit, Run};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_bugsmith");
pub(crate) const BUILD_MUTANTS: &str = "build humaneval --input problems.jsonl --out set";
pub(crate) const BUILD_PAIRS: &str = "build fixeval --sample --out set";

/// The folder is removed when this is dropped. Every file name is relative to it.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with `problems.jsonl`, whose funnel has a site of every fate.
    ///
    /// A build makes four instances of `T/sum`, three of `T/loop` and none of `T/broken`.
    pub(crate) fn with_problems() -> Self {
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
        Self::of_problems(&problems)
    }

    /// A folder with a `problems.jsonl` of these rows.
    pub(crate) fn of_problems(problems: &[Value]) -> Self {
        let scratch = Self::new();
        scratch.write_rows("problems.jsonl", problems);
        scratch
    }

    /// A folder with a `problems.jsonl` of one [`problem`].
    pub(crate) fn of_problem(task_id: &str, solution: &str, assertion: &str) -> Self {
        Self::of_problems(&[problem(task_id, solution, assertion)])
    }

    /// A folder with the sample's pairs built into `set`.
    pub(crate) fn with_pairs() -> Self {
        let scratch = Self::new();
        scratch.run_ok(BUILD_PAIRS);
        scratch
    }

    /// A folder with the problems of [`Self::with_problems`], built into the data set `set`.
    pub(crate) fn with_mutants() -> Self {
        let scratch = Self::with_problems();
        scratch.run_ok(BUILD_MUTANTS);
        scratch
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A command that runs `program` here, with a cache and a temporary folder of its own.
    pub(crate) fn program(&self, program: impl AsRef<Path>) -> Command {
        fs::create_dir_all(self.path("tmp")).unwrap();
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.0.path())
            .env("BUGSMITH_CACHE_DIR", self.path("cache"))
            .env("TMPDIR", self.path("tmp"));
        command
    }

    /// A command that runs bugsmith here. `arguments` are split at spaces.
    pub(crate) fn bugsmith(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs bugsmith.
    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.bugsmith(arguments))
    }

    /// Runs bugsmith with 2 GiB of address space.
    pub(crate) fn run_capped(&self, arguments: &str) -> Run {
        let mut command = self.program("sh");
        command.args(["-c", "ulimit -v 2097152 && exec \"$@\"", "sh", BINARY]);
        Run::of(command.args(arguments.split_whitespace()))
    }

    /// Runs bugsmith, which must succeed.
    #[track_caller]
    pub(crate) fn run_ok(&self, arguments: &str) -> Run {
        self.run(arguments).expect_exit(Exit::Done)
    }

    /// Runs another program than bugsmith.
    pub(crate) fn run_program(&self, program: &str, arguments: &[&str]) -> Run {
        Run::of(self.program(program).args(arguments))
    }

    /// Runs another program than bugsmith, which must succeed.
    #[track_caller]
    pub(crate) fn run_program_ok(&self, program: &str, arguments: &[&str]) -> Run {
        self.run_program(program, arguments).expect_exit(Exit::Done)
    }

    /// Runs `command` in so many shards, and merges them into `merged`, the last one first.
    #[track_caller]
    pub(crate) fn run_in_shards(&self, command: &str, shards: u32) {
        let mut folders = String::new();
        for shard in (0..shards).rev() {
            self.run_ok(&format!(
                "{command} --shard {shard}/{shards} --out parts/{shard}"
            ));
            folders += &format!("parts/{shard} ");
        }
        self.run_ok(&format!("merge {folders} --out merged"));
    }

    /// Writes a file, and makes the folders above it.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Copies a file of [`CASES`] here, without its folder.
    pub(crate) fn copy_case(&self, name: &str) {
        let from = Path::new(CASES).join(name);
        let to = self.0.path().join(from.file_name().unwrap());
        fs::copy(from, to).unwrap();
    }

    /// Writes a JSONL file.
    pub(crate) fn write_rows(&self, name: &str, rows: &[Value]) {
        let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
        self.write(name, lines);
    }

    /// Replaces every `from` in a file by `to`.
    pub(crate) fn replace_in(&self, name: &str, from: &str, to: &str) {
        self.write(name, self.read(name).replace(from, to));
    }

    #[track_caller]
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Reads a JSON file.
    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Reads a JSONL file.
    pub(crate) fn rows(&self, name: &str) -> Vec<Value> {
        parse_rows(&self.read(name))
    }

    /// The text of each file directly in a folder, by name. A subfolder has an empty text.
    pub(crate) fn files(&self, folder: &str) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            let entry = entry.unwrap();
            let name = entry.file_name().into_string().unwrap();
            let text = fs::read_to_string(entry.path()).unwrap_or_default();
            files.insert(name, text);
        }
        files
    }
}
