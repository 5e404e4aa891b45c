#!/usr/bin/env python3
"""Benchmarks `build fixeval`.

Usage: bench_fixeval.py paper|wide|scale CODENET_SUBSET.tar.gz [TESTS]

paper, wide  the cold build of that recipe, beside a plain script that starts an interpreter for
             each of the same runs
scale        reading, pairing and the distance filter, on the corpus grown 1, 10 and 100 times
"""

from __future__ import annotations

import csv
import io
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchlib import (
    JOBS,
    SANDBOX_OPTIONS,
    CommandRun,
    Row,
    describe_times,
    instances_with_evidence,
    most_megabytes,
    read_rows,
    release_binary,
    repeat,
    run_command,
)

TOLERANCE = 1e-6

# A build runs a pair's accepted program, its rejected program, its splice and its clean prefix, in
# that order. A pair that was dropped for one of these reasons had only so many of them run.
PROGRAMS_RUN_BY_REASON = {
    "accepted_fails": 1,
    "rejected_passes": 2,
    "splice_syntax_error": 2,
    "splice_passes": 3,
    "misaligned_cut": 3,
    "misaligned_names": 3,
}
# Where no run decides, the row's message starts with the name of the last program that was run.
UNDECIDED_REASONS = ("too_close_to_call", "unrepeatable")
PROGRAMS_RUN_BY_NAME = {"accepted": 1, "rejected": 2, "splice": 3}

# The corpus that is grown the most gets as many rows of metadata as the whole of CodeNet has.
CODENET_ROWS = 13_916_868
MOST_COPIES = 100


@dataclass(frozen=True, order=True)
class Program:
    task_id: str
    source: str


@dataclass
class Problem:
    tests: list[Row]
    limit_seconds: float


@dataclass
class PlainRun:
    seconds: float
    slowest_program_seconds: float


def compare_with_plain_script(bugsmith: str, recipe: str, inputs: list[str], out: Path) -> None:
    build = [bugsmith, "build", "fixeval", *inputs, "--recipe", recipe]
    build += ["--out", str(out), "--no-cache", *SANDBOX_OPTIONS]
    ours = repeat(lambda: run_command(build))

    programs = sorted(programs_run(out))
    problems = read_problems(out)
    plain = repeat(lambda: run_plain_script(programs, problems))

    slowest = [run.slowest_program_seconds for run in plain.runs]
    print(f"programs      {len(programs)}")
    print(f"plain script  {plain.describe(1)}")
    print(f"bugsmith      {ours.describe()}, {plain.seconds / ours.seconds:.1f} times as fast")
    print(f"the slowest program alone takes the script {describe_times(slowest, 's', 1)}")


def read_problems(folder: Path) -> dict[str, Problem]:
    tests = defaultdict(list)
    for test in read_rows(folder / "tests.jsonl"):
        tests[test["task_id"]].append(test)

    problems = {}
    for row in read_rows(folder / "problems.jsonl"):
        problems[row["task_id"]] = Problem(tests[row["task_id"]], row["time_limit_ms"] / 1000)
    return problems


def programs_run(folder: Path) -> set[Program]:
    """The distinct programs that a build ran, read back from its rows."""
    programs: set[Program] = set()

    for row in read_rows(folder / "dropped.jsonl"):
        if "tests" not in row or row["reason"] == "syntax_error":
            continue
        of_pair = programs_of_pair(row, row["clean_prompt"], row["buggy_prompt"])
        count = PROGRAMS_RUN_BY_REASON.get(row["reason"], len(of_pair))
        if row["reason"] in UNDECIDED_REASONS:
            _, name, *_ = row["failing_test"]["message"].replace(":", "").split()
            count = PROGRAMS_RUN_BY_NAME[name]
        programs.update(of_pair[:count])

    for instance, evidence in instances_with_evidence(folder):
        # An instance's prefixes start with the statement, which is not run.
        statement_length = len(instance["prompt"])
        clean = instance["clean_prompt"][statement_length:]
        buggy = instance["buggy_prompt"][statement_length:]
        programs.update(programs_of_pair(evidence, clean, buggy))
    return programs


def programs_of_pair(row: Row, clean_prefix: str, buggy_prefix: str) -> list[Program]:
    """A pair's four programs, in the order in which a build runs them."""
    accepted = clean_prefix + row["suffix"]
    rejected = buggy_prefix + row["rejected_suffix"]
    splice = buggy_prefix + row["suffix"]
    sources = [accepted, rejected, splice, clean_prefix]
    return [Program(row["task_id"], source) for source in sources]


def run_plain_script(programs: list[Program], problems: dict[str, Problem]) -> PlainRun:
    """Nothing is confined here, so give it only a corpus that you trust."""
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(JOBS) as pool:
        times = list(pool.map(partial(time_program, problems, scratch), programs))
    return PlainRun(time.perf_counter() - start, max(times))


def time_program(problems: dict[str, Problem], folder: str, program: Program) -> float:
    """Runs a program on its tests until one fails, and returns the seconds that this took."""
    start = time.perf_counter()
    problem = problems[program.task_id]
    for test in problem.tests:
        if not passes(program, test, problem.limit_seconds, folder):
            break
    return time.perf_counter() - start


def passes(program: Program, test: Row, limit_seconds: float, folder: str) -> bool:
    try:
        run = subprocess.run(
            [sys.executable, "-c", program.source],
            input=test["input"],
            capture_output=True,
            text=True,
            timeout=limit_seconds,
            cwd=folder,
        )
    except subprocess.TimeoutExpired:
        return False

    expected = test["output"].split()
    actual = run.stdout.split()
    if run.returncode != 0 or len(expected) != len(actual):
        return False
    return all(tokens_match(one, other) for one, other in zip(expected, actual))


def tokens_match(expected: str, actual: str) -> bool:
    """A token with a decimal point may be off by the tolerance, absolutely or relatively."""
    if expected == actual:
        return True
    if "." not in expected:
        return False
    try:
        return abs(float(expected) - float(actual)) <= TOLERANCE * max(1, abs(float(expected)))
    except ValueError:
        return False


def time_growing_corpus(bugsmith: str, codenet: str, scratch: Path) -> None:
    files = read_archive(codenet)
    grown = scratch / "grown.tar.gz"
    out = scratch / "set"

    for copies in (1, 10, MOST_COPIES):
        write_grown_archive(files, copies, grown)
        builds = repeat(lambda: build_without_running(bugsmith, grown, out))
        pairs = json.loads((out / "manifest.json").read_text())["funnel"]["candidates"]
        print(
            f"{copies:3} times  {metadata_rows(copies):>10,} rows  {pairs:>7,} pairs  "
            f"{builds.describe()}  {pairs / builds.seconds:>6,.0f} pairs/s  "
            f"{most_megabytes(builds):.0f} MB"
        )


def build_without_running(bugsmith: str, codenet: Path, out: Path) -> CommandRun:
    # Removing the last run's output is not part of the time.
    shutil.rmtree(out, ignore_errors=True)
    # No distance is both above 0 and under 1, so every pair is cut and measured, and none is run.
    options = ["--recipe", "wide", "--max-distance", "1", "--out", str(out), *SANDBOX_OPTIONS]
    return run_command([bugsmith, "build", "fixeval", "--codenet", codenet, *options])


def metadata_rows(copies: int) -> int:
    return CODENET_ROWS * copies // MOST_COPIES


def read_archive(path: str) -> dict[str, bytes]:
    files = {}
    with tarfile.open(path) as archive:
        for entry in archive:
            file = archive.extractfile(entry)
            if file is not None:
                files[entry.name] = file.read()
    return files


def write_grown_archive(files: dict[str, bytes], copies: int, path: Path) -> None:
    """Copies each submission as a distinct program, with metadata in CodeNet's proportion."""
    tables = [name for name in files if "/metadata/p0" in name]
    rows_in_each_table = metadata_rows(copies) // len(tables) + 1

    with tarfile.open(path, "w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:
        for name, content in files.items():
            if name.endswith(".py"):
                for copy in range(copies):
                    # The first two digits of a submission's id become the number of the copy.
                    copy_name = name.replace("/s00", f"/s{copy:02}")
                    add_file(archive, copy_name, f"copy = {copy}\n".encode() + content)
            elif name in tables:
                table = grow_table(Path(name).stem, content.decode(), copies, rows_in_each_table)
                add_file(archive, name, table.encode())
            else:
                add_file(archive, name, content)


def add_file(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = len(content)
    archive.addfile(entry, io.BytesIO(content))


def grow_table(problem: str, table: str, copies: int, wanted_rows: int) -> str:
    """Gives each copy of a submission a row and a user of its own, and fills up with other rows."""
    header, *rows = table.splitlines()
    lines = [header]
    for submission, _, user, *rest in csv.reader(rows):
        for copy in range(copies):
            lines.append(",".join([f"s{copy:02}{submission[3:]}", problem, f"{user}{copy}", *rest]))

    for number in range(wanted_rows - len(rows) * copies):
        lines.append(filler_row(number, problem))
    return "\n".join(lines) + "\n"


def filler_row(number: int, problem: str) -> str:
    """A user's only submission, which is accepted and so makes no pair."""
    # Nearly a quarter of CodeNet's rows are Python's.
    language = "Python,Python (3.8.2),py" if number % 4 == 0 else "C++,C++14 (GCC 5.4.1),cpp"
    date = 1_500_000_000 + number
    return f"t{number:09},{problem},v{number:09},{date},{language},Accepted,17,2940,412,"


def main() -> None:
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in ("paper", "wide", "scale"):
        sys.exit(__doc__)
    benchmark = sys.argv[1]
    codenet = str(Path(sys.argv[2]).resolve())
    inputs = ["--codenet", codenet]
    if len(sys.argv) == 4:
        inputs += ["--tests", str(Path(sys.argv[3]).resolve())]
    bugsmith = release_binary()

    with tempfile.TemporaryDirectory() as scratch:
        if benchmark == "scale":
            time_growing_corpus(bugsmith, codenet, Path(scratch))
        else:
            compare_with_plain_script(bugsmith, benchmark, inputs, Path(scratch, "set"))


if __name__ == "__main__":
    main()
