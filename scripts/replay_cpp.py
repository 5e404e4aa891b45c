#!/usr/bin/env python3
"""Runs 400 C++ contest programs on the tests of a set of pairs, beside the verdicts that were recorded for them.

Usage: replay_cpp.py BUILT_FOLDER codenet_cpp_samples.jsonl.gz OUT_FOLDER

The set may be in any language, since only its tests are used. Of the programs whose problem has a row there, it takes
those with the lowest hashes. OUT_FOLDER gets the results.
"""

from __future__ import annotations

import hashlib
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.common import (
    SANDBOX_OPTIONS,
    Row,
    read_compressed_rows,
    read_rows,
    release_binary,
    run_command,
    write_rows,
)

PROGRAMS = 400


def choose(programs: list[Row], problems: set[str]) -> list[Row]:
    tested = [row for row in programs if row["problem_id"] in problems]
    tested.sort(key=lambda row: hashlib.sha256(f"{row['problem_id']}/{row['sample']}".encode()).digest())
    return tested[:PROGRAMS]


def row_in_cpp(problem: str) -> Row:
    """A row with no code, which only names the problem's tests."""
    row = {"prompt": "", "entry_point": "", "canonical_solution": "...", "clean_prompt": "", "buggy_prompt": ""}
    return {**row, "task_id": problem, "instance_id": problem, "test": f"// bugsmith: cpp\ntests.jsonl#{problem}"}


def score(programs: list[Row], built: Path, out: Path) -> list[Row]:
    samples = []
    for row in programs:
        sample = {"instance_id": row["problem_id"], "mode": "clean", "solution": row["program"]}
        samples.append({**sample, "recorded": row["verdict"], "number": row["sample"]})

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for file in ("tests.jsonl", "problems.jsonl", "manifest.json"):
            shutil.copy(built / file, scratch)
        write_rows(scratch / "instances.jsonl", map(row_in_cpp, sorted({row["problem_id"] for row in programs})))
        write_rows(scratch / "samples.jsonl", samples)
        options = ["--dataset", str(scratch / "instances.jsonl"), "-k", "1", "--out", str(out), *SANDBOX_OPTIONS]
        run_command([release_binary(), "score", scratch / "samples.jsonl", *options])
    return read_rows(out / "results.jsonl")


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    built, recorded, out = map(Path, sys.argv[1:])
    problems = {row["task_id"] for row in read_rows(built / "instances.jsonl")}
    results = score(choose(read_compressed_rows(recorded), problems), built, out)

    counts = Counter((result["recorded"], result["verdict"]) for result in results)
    for (theirs, ours), count in sorted(counts.items()):
        print(f"{count:4}  recorded as {theirs:3}  {ours}")


if __name__ == "__main__":
    main()
