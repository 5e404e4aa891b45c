"""What the benchmarks share: the binary, the inputs, timing and JSONL files."""

from __future__ import annotations

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
JOBS = 2
# Our programs and the peer's run on the interpreter that runs the benchmark.
SANDBOX_OPTIONS = ["--jobs", str(JOBS), "--python", sys.executable]

MIN_RUNS = 3
MAX_RUNS = 9
# Work is timed more than MIN_RUNS times only until it has taken so long.
ENOUGH_SECONDS = 20
MEMORY_POLL_SECONDS = 0.01
HUMANEVAL = "humaneval/HumanEval.jsonl.gz"
CODENET = "fixeval/codenet_subset.tar.gz"
SAMPLES = "problems/samples/text-davinci-002.results.jsonl.gz"
NEVER_ENDING_VERDICTS = ("timeout", "memory_limit", "output_limit")

Row = dict[str, Any]
Command = Sequence["str | Path"]


def release_binary() -> str:
    """The binary that BUGSMITH_BINARY names, or else a fresh release build of this tree."""
    chosen = os.environ.get("BUGSMITH_BINARY")
    if chosen:
        return str(Path(chosen).resolve())
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return str(ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "bugsmith")


class BenchmarkError(Exception):
    """A benchmark cannot run, or has found a wrong result."""


@dataclass
class Setting:
    binary: str
    # An earlier bugsmith, if one is to be the peer.
    earlier: str | None
    scratch: Path
    runs: int | None = None

    def take_turns(self, *sides: Callable[[], Any]) -> list[list[Any]]:
        """The runs of each side, which have `seconds`. They take turns, since the machine's speed drifts."""
        series: list[list[Any]] = [[] for _ in sides]
        for _ in range(self.runs or MAX_RUNS):
            for run_once, runs in zip(sides, series):
                if self.runs or len(runs) < MIN_RUNS or sum(seconds_of(runs)) < ENOUGH_SECONDS:
                    runs.append(run_once())
        return series


def seconds_of(runs: Iterable[Any]) -> list[float]:
    return [run.seconds for run in runs]


def reference_file(name: str) -> Path:
    if "BUGSMITH_REFERENCE_DATA" not in os.environ:
        raise BenchmarkError(f"set BUGSMITH_REFERENCE_DATA to a folder that has {name}")
    return Path(os.environ["BUGSMITH_REFERENCE_DATA"], name).resolve(strict=True)


def note(text: str) -> None:
    """Standard output is for the table."""
    print(text, file=sys.stderr)


@dataclass
class CommandRun:
    seconds: float
    # The peak memory of the command's own process, without the programs that it starts.
    megabytes: float


def run_command(command: Command, env: Mapping[str, str] | None = None) -> CommandRun:
    """Runs and measures `command`, with `env` added to the environment."""
    environment = {**os.environ, **(env or {})}
    with tempfile.TemporaryFile() as stdout, ThreadPoolExecutor(1) as pool:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=stdout, cwd=ROOT, env=environment)
        peak = pool.submit(watch_peak_megabytes, process.pid)
        code = process.wait()
        seconds = time.perf_counter() - start
    if code != 0:
        raise BenchmarkError(f"{command} exited with {code}")
    return CommandRun(seconds, peak.result())


def most_megabytes(runs: Iterable[CommandRun]) -> float:
    return max(run.megabytes for run in runs)


def peak_megabytes(pid: int) -> float:
    """The most memory that a living process has held so far."""
    status = Path(f"/proc/{pid}/status").read_text()
    kibibytes = int(status.split("VmHWM:")[1].split()[0])
    return kibibytes * 1024 / 1e6


def watch_peak_megabytes(pid: int) -> float:
    """Reads a process's peak memory until the process ends, and returns the last reading."""
    peak = 0.0
    try:
        while True:
            peak = peak_megabytes(pid)
            time.sleep(MEMORY_POLL_SECONDS)
    except (OSError, IndexError):
        return peak


def read_rows(path: Path) -> list[Row]:
    with path.open() as file:
        return [json.loads(line) for line in file]


def read_compressed_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt") as file:
        return [json.loads(line) for line in file]


def read_samples(path: Path) -> list[Row]:
    """A completion in the file may be a text, or a server's whole reply."""
    samples = read_compressed_rows(path)
    for sample in samples:
        if isinstance(sample["completion"], dict):
            sample["completion"] = sample["completion"]["choices"][0]["text"]
    return samples


def distinct_copies(samples: list[Row], count: int) -> Iterator[Row]:
    """Repeats the samples with a numbered comment at the end, so that each one has to be run."""
    for index in range(count):
        sample = samples[index % len(samples)]
        yield {**sample, "completion": f"{sample['completion']}\n# {index}"}


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w") as file:
        for row in rows:
            file.write(json.dumps(row) + "\n")


def instances_with_evidence(folder: Path) -> Iterable[tuple[Row, Row]]:
    return zip(read_rows(folder / "instances.jsonl"), read_rows(folder / "evidence.jsonl"))


def surviving_mutants(folder: Path) -> list[Row]:
    return [row for row in read_rows(folder / "dropped.jsonl") if row["reason"] == "survived"]
