"""What the benchmarks share: the release binary, timing, and the peers' harnesses."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
JOBS = 2
# Ours and the peer's programs run on the interpreter that runs the benchmark.
RUN = ["--jobs", str(JOBS), "--python", sys.executable]

Row = dict[str, Any]


@dataclass
class Measure:
    seconds: float
    megabytes: float
    stdout: str


def release_binary() -> str:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return str(ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "bugsmith")


def measure(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Measure:
    """Runs `command`. Memory is the peak of that process alone, without the programs that it starts."""
    with tempfile.TemporaryFile("w+") as out, ThreadPoolExecutor(1) as pool:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, cwd=ROOT, env={**os.environ, **(env or {})})
        peak = pool.submit(peak_megabytes, process.pid)
        code = process.wait()
        seconds = time.perf_counter() - start
        if code:
            sys.exit(f"{command} exited with {code}")
        out.seek(0)
        return Measure(seconds, peak.result(), out.read())


def peak_megabytes(pid: int) -> float:
    peak = 0.0
    try:
        while True:
            peak = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
            time.sleep(0.01)
    except (OSError, IndexError):
        return peak


def median(measures: Iterable[Measure]) -> Measure:
    runs = list(measures)
    return Measure(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs), runs[0].stdout)


def read_rows(path: Path) -> list[Row]:
    with path.open() as file:
        return [json.loads(line) for line in file]


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def built_programs(folder: Path, problems: Mapping[str, Row]) -> list[tuple[Row, str, bool]]:
    """Each program that a build ran for one of `problems`, with that problem and whether it passed."""
    programs = [(row, row["prompt"] + row["canonical_solution"], True) for row in problems.values()]
    rows = zip(read_rows(folder / "instances.jsonl"), read_rows(folder / "evidence.jsonl"))
    kept = {
        proof["key"]: (problems[row["task_id"]], row["buggy_prompt"] + proof["suffix"], False) for row, proof in rows
    }
    survivors = [row for row in read_rows(folder / "dropped.jsonl") if row["reason"] == "survived"]
    survivors = [row for row in survivors if row["task_id"] in problems]
    return programs + list(kept.values()) + [(problems[row["task_id"]], row["buggy_prompt"], True) for row in survivors]


def run_human_eval(programs: Sequence[tuple[Row, str]]) -> tuple[float, list[bool]]:
    """Times PyPI's `human-eval` on whole programs as its own evaluator runs them: a thread pool and a 3 s limit.

    That harness does not confine programs, so give it only ones that you trust.
    """
    from human_eval.execution import check_correctness

    def passes(pair: tuple[Row, str]) -> bool:
        return bool(check_correctness({**pair[0], "prompt": ""}, pair[1], 3.0)["passed"])

    start = time.perf_counter()
    with ThreadPoolExecutor(JOBS) as pool:
        passed = list(pool.map(passes, programs))
    return time.perf_counter() - start, passed
