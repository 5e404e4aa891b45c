#!/usr/bin/env python3
"""Benchmarks `build fixeval`: bench_fixeval.py paper|wide|scale CODENET_SUBSET.tar.gz [TESTS]

paper, wide  the cold build of that recipe, beside a plain script that starts an interpreter for each of the same runs
scale        reading, pairing and the distance filter, on the corpus grown 1, 10 and 100 times
"""

from __future__ import annotations

import csv
import io
import json
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchlib import JOBS, RUN, Row, measure, median, read_rows, release_binary

CODENET_ROWS = 13_916_868
LARGEST = 100


def close(expected: str, actual: str) -> bool:
    try:
        return "." in expected and abs(float(expected) - float(actual)) <= 1e-6 * max(1, abs(float(expected)))
    except ValueError:
        return False


def plain_script(
    programs: set[tuple[str, str]], tests: dict[str, list[Row]], limits: dict[str, float]
) -> tuple[float, list[float]]:
    """Runs each program on its tests until one fails, and returns the seconds of all and of each.

    Nothing is confined, so give it only a corpus that you trust.
    """

    def judge(entry: tuple[str, str]) -> None:
        task, program = entry
        for test in tests[task]:
            try:
                command = [sys.executable, "-c", program]
                run = subprocess.run(
                    command, input=test["input"], capture_output=True, text=True, timeout=limits[task], cwd=scratch
                )
            except subprocess.TimeoutExpired:
                return
            expected, actual = test["output"].split(), run.stdout.split()
            if run.returncode or len(expected) != len(actual):
                return
            if not all(one == other or close(one, other) for one, other in zip(expected, actual)):
                return

    def timed(entry: tuple[str, str]) -> float:
        start = time.perf_counter()
        judge(entry)
        return time.perf_counter() - start

    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(JOBS) as pool:
        each = list(pool.map(timed, sorted(programs)))
    return time.perf_counter() - start, each


def programs_run(folder: Path) -> set[tuple[str, str]]:
    """The distinct programs that a build ran, read back from its rows."""
    # A pair that got this far had so many of its accepted program, rejected program, splice and clean prefix run.
    depth = {"accepted_fails": 1, "rejected_passes": 2, "splice_syntax_error": 2, "splice_passes": 3}
    rows = [row for row in read_rows(folder / "dropped.jsonl") if "tests" in row and row["reason"] != "syntax_error"]
    for instance, proof in zip(read_rows(folder / "instances.jsonl"), read_rows(folder / "evidence.jsonl")):
        prefixes = {side: instance[side][len(instance["prompt"]) :] for side in ("clean_prompt", "buggy_prompt")}
        rows.append({**proof, **prefixes, "reason": "kept"})
    programs: set[tuple[str, str]] = set()
    for row in rows:
        clean, buggy = row["clean_prompt"], row["buggy_prompt"]
        texts = [clean + row["suffix"], buggy + row["rejected_suffix"], buggy + row["suffix"], clean]
        programs.update((row["task_id"], text) for text in texts[: depth.get(row["reason"], 4)])
    return programs


def speed(bugsmith: str, recipe: str, inputs: list[str], out: Path) -> None:
    build = [bugsmith, "build", "fixeval", *inputs, "--recipe", recipe, "--out", str(out), "--no-cache", *RUN]
    ours = median(measure(build) for _ in range(3 if recipe == "paper" else 1))
    tests = defaultdict(list)
    for test in read_rows(out / "tests.jsonl"):
        tests[test["task_id"]].append(test)
    limits = {row["task_id"]: row["time_limit_ms"] / 1000 for row in read_rows(out / "problems.jsonl")}
    programs = programs_run(out)
    plain, each = plain_script(programs, tests, limits)
    print(f"{len(programs)} programs: plain script {plain:.1f} s, bugsmith {ours.seconds:.2f} s")
    print(f"{plain / ours.seconds:.1f} times as fast; the slowest program alone takes the script {max(each):.1f} s")


def grow(files: dict[str, bytes], times: int, path: Path) -> None:
    """Writes `times` copies of each submission, each a distinct program, with metadata in CodeNet's proportion."""
    tables = [name for name in files if "/metadata/p0" in name]
    with tarfile.open(path, "w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:

        def add(name: str, content: bytes) -> None:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))

        for name, content in files.items():
            if name.endswith(".py"):
                for copy in range(times):
                    add(name.replace("/s00", f"/s{copy:02}"), f"copy = {copy}\n".encode() + content)
            elif name in tables:
                header, *rows = content.decode().splitlines()
                lines = [header]
                for submission, problem, user, *rest in csv.reader(rows):
                    for copy in range(times):
                        lines.append(",".join([f"s{copy:02}{submission[3:]}", problem, f"{user}{copy}", *rest]))
                # Nearly a quarter of CodeNet's rows are Python's. These are lone acceptances, which make no pair.
                for row in range(CODENET_ROWS * times // LARGEST // len(tables) + 1 - len(rows) * times):
                    language = "Python,Python (3.8.2),py" if row % 4 == 0 else "C++,C++14 (GCC 5.4.1),cpp"
                    lines.append(f"t{row:09},{problem},v{row:09},{1500000000 + row},{language},Accepted,17,2940,412,")
                add(name, "\n".join([*lines, ""]).encode())
            else:
                add(name, content)


def scale(bugsmith: str, codenet: str, scratch: Path) -> None:
    with tarfile.open(codenet) as archive:
        files = {entry.name: file.read() for entry in archive if (file := archive.extractfile(entry))}
    for times in (1, 10, LARGEST):
        grown, out = scratch / "grown.tar.gz", scratch / "set"
        grow(files, times, grown)
        # No distance is both above 0 and under 1, so every pair is cut and measured, and none is run.
        options = ["--recipe", "wide", "--max-distance", "1", "--out", str(out), *RUN]
        run = measure([bugsmith, "build", "fixeval", "--codenet", str(grown), *options])
        pairs = json.loads((out / "manifest.json").read_text())["funnel"]["candidates"]
        print(
            f"{times:3} times  {CODENET_ROWS * times // LARGEST:>10,} rows  {pairs:>7,} pairs  {run.seconds:5.2f} s  "
            f"{pairs / run.seconds:>6,.0f} pairs/s  {run.megabytes:.0f} MB"
        )


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in ("paper", "wide", "scale"):
        sys.exit(__doc__)
    codenet, *tests = (str(Path(path).resolve()) for path in sys.argv[2:])
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] != "scale":
            inputs = ["--codenet", codenet, *(["--tests", *tests] if tests else [])]
            speed(release_binary(), sys.argv[1], inputs, Path(scratch, "set"))
        else:
            scale(release_binary(), codenet, Path(scratch))


if __name__ == "__main__":
    main()
