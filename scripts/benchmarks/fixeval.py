"""`build fixeval`: beside a script that starts an interpreter for each run, and on a corpus that is grown."""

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

from .builds import build
from .common import (
    CODENET,
    JOBS,
    SANDBOX_OPTIONS,
    CommandRun,
    Row,
    Setting,
    instances_with_evidence,
    most_megabytes,
    read_rows,
    reference_file,
    run_command,
    seconds_of,
)
from .table import Result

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


def paper(setting: Setting) -> list[Result]:
    out = setting.scratch / "set"
    run_ours = partial(build, setting.binary, ["fixeval", "--codenet", str(reference_file(CODENET))], out)
    run_ours()
    programs = sorted(programs_run(out))
    ours, theirs = setting.take_turns(run_ours, partial(run_plain_script, programs, read_problems(out)))
    work = f"buggy-FixEval, `paper`, {len(programs)} programs"
    return [Result(work, seconds_of(ours), "A Python for each run", seconds_of(theirs), most_megabytes(ours))]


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
        list(pool.map(partial(run_program, problems, scratch), programs))
    return PlainRun(time.perf_counter() - start)


def run_program(problems: dict[str, Problem], folder: str, program: Program) -> None:
    """Runs a program on its tests until one fails."""
    problem = problems[program.task_id]
    for test in problem.tests:
        if not passes(program, test, problem.limit_seconds, folder):
            break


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


def pairing(setting: Setting) -> list[Result]:
    """Times everything from reading the archive to writing, but runs no program."""
    files = read_archive(str(reference_file(CODENET)))
    grown = setting.scratch / "grown.tar.gz"
    out = setting.scratch / "set"

    results = []
    for copies in (1, 10, MOST_COPIES):
        write_grown_archive(files, copies, grown)
        [ours] = setting.take_turns(partial(build_without_running, setting.binary, grown, out))
        pairs = json.loads((out / "manifest.json").read_text())["funnel"]["candidates"]
        work = f"Finding {pairs:,} pairs in {metadata_rows(copies):,} rows of metadata"
        results.append(Result(work, seconds_of(ours), megabytes=most_megabytes(ours)))
    return results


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
