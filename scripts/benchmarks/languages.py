"""Java, JavaScript and C++, beside a peer that compiles and runs each program afresh, as BigCode's harness does."""

from __future__ import annotations

import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .common import (
    JOBS,
    SANDBOX_OPTIONS,
    BenchmarkError,
    Row,
    Setting,
    instances_with_evidence,
    most_megabytes,
    note,
    read_compressed_rows,
    read_rows,
    reference_file,
    run_command,
    seconds_of,
    write_rows,
)
from .table import Result

TITLES = {"java": "Java", "js": "JavaScript", "cpp": "C++"}
PEER = "Each afresh"
# BigCode's limit for Java and JavaScript. It gives C++ 60 s, which would only flatter us.
PEER_SECONDS = 10
# BigCode's harness puts these before each program.
HEADERS = """stdlib.h algorithm cmath math.h numeric stdio.h vector set map queue stack list deque string climits
cstring iostream sstream fstream"""
JAVATUPLES = "/usr/share/java/javatuples.jar"
# The numbers of `seededRandom` in our harness. With others, a test may draw no input that shows a mutant's bug.
SEEDED_RANDOM = """let state = 1;
Math.random = () => {
  state = (state * 48271) % 2147483647;
  return ((state * 16807) % 2147483647) / 2147483647;
};
"""


@dataclass
class PeerRun:
    seconds: float
    passes: list[bool]
    timeouts: int


def commands(language: str, program: str, folder: Path) -> list[list[str]]:
    """Writes the program, and returns what compiles and runs it."""
    if language == "js":
        (folder / "test.js").write_text(program)
        (folder / "seed.js").write_text(SEEDED_RANDOM)
        return [["node", "--require", "./seed.js", "test.js"]]
    if language == "java":
        name = "Problem" if "class Problem" in program else "Main"
        (folder / f"{name}.java").write_text(program)
        return [["javac", "-cp", JAVATUPLES, f"{name}.java"], ["java", "-ea", "-cp", f".:{JAVATUPLES}", name]]
    headers = "" if "bits/stdc++.h" in program else "".join(f"#include <{name}>\n" for name in HEADERS.split())
    (folder / "test.cpp").write_text(headers + program)
    return [["g++", "-std=c++17", "test.cpp", *(["-lcrypto"] if "openssl" in program else [])], ["./a.out"]]


def passes_afresh(language: str, program: str) -> bool | None:
    """It is None for a program that does not end in time."""
    with tempfile.TemporaryDirectory() as folder:
        for command in commands(language, program, Path(folder)):
            # An endless program must not take the machine's memory.
            limited = ["prlimit", f"--data={4 << 30}", *command]
            try:
                run = subprocess.run(limited, cwd=folder, capture_output=True, timeout=PEER_SECONDS)
            except subprocess.TimeoutExpired:
                return None
            if run.returncode != 0 or (language == "js" and b"Assertion failed" in run.stderr):
                return False
    return True


def run_peer(language: str, programs: list[str]) -> PeerRun:
    start = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        verdicts = list(pool.map(lambda program: passes_afresh(language, program), programs))
    return PeerRun(time.perf_counter() - start, [bool(verdict) for verdict in verdicts], verdicts.count(None))


def pack_file(language: str) -> Path:
    return reference_file(f"problems/humanevalpack/{language}.jsonl.gz")


def build(language: str, setting: Setting) -> list[Result]:
    """The peer runs the references and the mutants that the build runs."""
    out = setting.scratch / "set"
    command = [setting.binary, "build", "humaneval", "--input", str(pack_file(language)), "--out", str(out)]
    command += ["--no-cache", *SANDBOX_OPTIONS]
    run_command(command)

    problems = read_compressed_rows(pack_file(language))
    tests = {problem["task_id"]: problem["test"] for problem in problems}
    kept: dict[str, Row] = {}
    for instance, evidence in instances_with_evidence(out):
        kept[instance["buggy_prompt"] + evidence["suffix"] + "\n" + tests[instance["task_id"]]] = evidence
    dropped = [row for row in read_rows(out / "dropped.jsonl") if row["reason"] not in ("last_line", "reference_fails")]
    programs = [*kept, *(row["buggy_prompt"] + "\n" + tests[row["task_id"]] for row in dropped)]
    programs += [row["prompt"] + row["canonical_solution"] + "\n" + row["test"] for row in problems]

    theirs, ours = setting.take_turns(lambda: run_peer(language, programs), lambda: run_command(command))
    passing = [evidence for evidence, passes in zip(kept.values(), theirs[0].passes) if passes]
    wrong = [row for row in passing if not row["failing_test"].get("message", "").startswith("stopped by")]
    note(f"{language}: of {len(kept)} kept mutants, {len(passing) - len(wrong)} fail only by a sanitizer")
    if wrong:
        raise BenchmarkError(f"the peer passes {[row['instance_id'] for row in wrong]}")
    work = f"HumanEvalPack in {TITLES[language]}, `paper`, {len(programs):,} programs, {theirs[0].timeouts} endless"
    return [Result(work, seconds_of(ours), PEER, seconds_of(theirs), most_megabytes(ours))]


def score(language: str, setting: Setting) -> list[Result]:
    """Replays MultiPL-E's real samples. The peer runs each distinct program once, as bugsmith does."""
    problems, samples, out = (setting.scratch / name for name in ("problems.jsonl", "samples.jsonl", "scores"))
    for path, name in ((problems, "multiple_problems"), (samples, "multiple_samples")):
        rows = read_compressed_rows(reference_file(f"languages/{name}.jsonl.gz"))
        write_rows(path, (row for row in rows if row["language"] == language))
    programs = list(dict.fromkeys(row["program"] for row in read_rows(samples)))
    command = [setting.binary, "score", str(samples), "--dataset", str(problems), "--out", str(out), "-k", "1"]
    command += ["--no-cache", *SANDBOX_OPTIONS]

    theirs, ours = setting.take_turns(lambda: run_peer(language, programs), lambda: run_command(command))
    peer_passes = dict(zip(programs, theirs[0].passes))
    for result in read_rows(out / "results.jsonl"):
        if result["passed"] != peer_passes[result["program"]]:
            note(f"{language}: the peer differs on {result['task_id']}: {result['failing_test']}")
    work = f"Scoring {len(programs)} real samples of MultiPL-E in {TITLES[language]}, {theirs[0].timeouts} endless"
    return [Result(work, seconds_of(ours), PEER, seconds_of(theirs), most_megabytes(ours))]
